"""Real helm is the oracle for what `.helmignore` leaves out."""

import pytest

from bot.ecosystems.kubernetes.helm.ignoring import without_ignored
from bot.tools.options import RenderOptions
from bot.tools.toolbox import Toolbox

PATHS = ["ci/a.yaml", "files/ci/b.txt", "files/x/ci", "notes.txt", "files/a.tgz", "hack/x/c.md"]
CHART = {
    "Chart.yaml": b"apiVersion: v2\nname: a\nversion: 1.0.0\n",
    "templates/.hidden.yaml": b"{{ fail 1 }}",
    "templates/list.yaml": b"paths: '{{ range $path, $_ := .Files }} {{ $path }} {{ end }}'",
} | dict.fromkeys(PATHS, b"")


@pytest.mark.parametrize(
    "pattern", ["ci/", "ci", "/ci", "*.txt", "/*.txt", "files/*.tgz", "x/c.md", "files/ci/", "# ci"]
)
def test_it_agrees_with_helm(pattern):
    files = CHART | {".helmignore": f"{pattern}\r\n".encode()}
    handed = {f"chart/{path}": data for path, data in files.items()}
    answer = Toolbox(RenderOptions()).run("helm", ["template", "./chart"], handed)
    kept = without_ignored(files)

    assert answer.succeeded
    assert [it for it in PATHS if it in kept] == [it for it in PATHS if f" {it} " in answer.text]
    assert "templates/.hidden.yaml" not in kept


@pytest.mark.parametrize("pattern", ["!keep.txt", "**/a", "[a-c].txt"])
def test_other_patterns_are_left_to_helm(pattern):
    assert without_ignored(CHART | {".helmignore": pattern.encode()}) is None
