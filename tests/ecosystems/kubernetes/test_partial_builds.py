"""A kustomization that is built without a part is unchecked once, and never an error."""

import pytest

from bot.ecosystems.kubernetes.kustomize import overlays
from tests.support.reviews import edited
from tests.support.samples import CONFIG_MAP

REMOTE = "resources: ['https://git.test/shop//base']\n"


def test_a_plug_in_is_left_out(report):
    files = {
        "app/kustomization.yaml": "generators: [maker.yaml]\n",
        "app/maker.yaml": "apiVersion: acme.test/v1\nkind: Maker\nmetadata: {name: small}\n",
    }
    for result in (
        report({"README.md": ""}, files),
        report(files, edited(files, "small", "large")),
    ):
        assert result.findings == ()
        assert [gap.reason for gap in result.unchecked] == [
            "it is built without the plug-in `Maker`"
        ]


def test_overlays_that_fail_for_want_of_one_base_are_one_entry(report):
    merging = REMOTE + "configMapGenerator: [{name: notes, behavior: merge, literals: [a=old]}]\n"
    files = {f"overlays/{name}/kustomization.yaml": merging for name in ("east", "west")}
    (entry,) = report(files, edited(files, "old", "new")).unchecked

    assert (entry.path, len(entry.targets)) == ("overlays", 2)
    assert entry.reason.startswith("it is built without `https://git.test/shop//base`")
    assert "and kustomize fails with `merging from generator: id" in entry.reason


@pytest.mark.parametrize("failing", ["shop", "store"], ids=["base", "head"])
def test_a_probe_that_fails_is_one_entry_and_no_finding(report, monkeypatch, failing):
    probe = overlays._probe
    monkeypatch.setattr(
        overlays,
        "_probe",
        lambda *given: None if given[-1][0].at("data.owner").text == failing else probe(*given),
    )
    images = "images: [{name: gone, newTag: v1}]\n"
    files = {
        "base/notes.yaml": CONFIG_MAP,
        "base/kustomization.yaml": "resources: [notes.yaml]\n" + images,
        "app/kustomization.yaml": "resources: [../base]\n" + images,
    }
    result = report(files, edited(files, "shop", "store"))
    assert (result.findings, len(result.unchecked)) == ((), 1)
