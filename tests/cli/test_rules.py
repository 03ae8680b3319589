import json
import re
from pathlib import Path

import pytest

from bot import __version__
from bot.review.packs import load_rules


def test_version(wedgewatch):
    assert wedgewatch("--version").stdout == f"wedgewatch {__version__}\n"


def test_rules_lists_each_rule(wedgewatch):
    assert [line.split()[0] for line in wedgewatch("rules").stdout.splitlines()] == [*load_rules()]


def test_explain_shows_the_page_or_the_nearest_name(wedgewatch):
    assert "What to do" in wedgewatch("explain", "perpetual-diff").stdout
    mistyped = wedgewatch("explain", "perpetual")
    assert (mistyped.returncode, "'perpetual-diff'" in mistyped.stderr) == (2, True)


@pytest.fixture
def install_pack(tmp_path):
    def install(source):
        metadata = tmp_path / "site" / "acme_rules-1.0.dist-info"
        metadata.mkdir(parents=True)
        (metadata / "METADATA").write_text("Name: acme-rules\nVersion: 1.0\n")
        (metadata / "entry_points.txt").write_text("[wedgewatch.rules]\nacme = acme_rules\n")
        (metadata.parent / "acme_rules.py").write_text(source)
        return {"PYTHONPATH": str(metadata.parent)}

    return install


def test_the_manuals_example_works_as_a_private_pack(wedgewatch, change, install_pack):
    manual = (Path(__file__).parents[2] / "docs" / "writing-a-rule.md").read_text()
    pack = install_pack(re.search(r"````python\n(.*?)````", manual, re.DOTALL)[1])
    volume = "apiVersion: v1\nkind: PersistentVolume\nmetadata: {name: db}\n"
    policy = "spec:\n  persistentVolumeReclaimPolicy: "
    pull = change({"a.yaml": f"{volume}{policy}Retain\n"}, {"a.yaml": f"{volume}{policy}Delete\n"})
    run = wedgewatch("review", "--head=change", "--format=json", cwd=pull.repo.folder, **pack)

    (finding,) = json.loads(run.stdout)["findings"]
    assert finding["rule"] == "volume-not-retained"
    assert finding["fix"]["edits"][0]["text"] == "  persistentVolumeReclaimPolicy: Retain\n"


def test_a_pack_that_does_not_load_stops_the_review(wedgewatch, change, install_pack):
    pull, pack = change({}, {"a.txt": ""}), install_pack("import missing_module")
    run = wedgewatch("review", "--head=change", cwd=pull.repo.folder, **pack)
    assert (run.returncode, "'acme' does not load" in run.stderr) == (2, True)


@pytest.mark.parametrize(("package", "status"), [("rules", 1), ("wedgewatch_rules", 2)])
def test_no_other_package_hides_the_built_in_rules(wedgewatch, change, tmp_path, package, status):
    (tmp_path / "site" / package).mkdir(parents=True)
    (tmp_path / "site" / package / "__init__.py").touch()
    service = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec: {clusterIP: 10.0.0.%d}\n"
    pull = change({"a.yaml": service % 1}, {"a.yaml": service % 2})
    site = str(tmp_path / "site")
    run = wedgewatch("review", "--head=change", cwd=pull.repo.folder, PYTHONPATH=site)
    assert (run.returncode, "holds no rule" in run.stderr) == (status, status == 2)


def test_explain_knows_the_teams_own_rules(invoke, checkout):
    settings = (
        "team-rules:\n  - id: needs-owner\n    kinds: [Service]\n"
        "    validations: [{expression: 'has(object.metadata.labels)', message: Label it.}]\n"
    )
    repo = checkout({".github/wedgewatch.yaml": settings}, {"README.md": ""})
    assert "**needs-owner**" in invoke("explain", "needs-owner", cwd=repo.folder).stdout
