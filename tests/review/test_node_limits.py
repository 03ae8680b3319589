import json

import pytest

START = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
BODY = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("k8s/a.yaml", f"{START}a: {[1] * 200}"),
        ("k8s/a.json", json.dumps(BODY | {"a": [1] * 200})),
        ("k8s/a.yaml", f"{START}---\n" * 40),
    ],
    ids=["a document", "JSON", "a file"],
)
def test_too_many_values_are_unchecked(report, monkeypatch, path, text):
    for name in ("builder.MAX_NODES", "documents.MAX_NODES", "documents.MAX_FILE_NODES"):
        monkeypatch.setattr(f"bot.languages.yaml.{name}", 150)
    (gap,) = report({"README.md": ""}, {path: text}).unchecked

    assert (gap.path, gap.cause.id) == (path, "limit")
