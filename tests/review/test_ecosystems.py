"""The core knows no ecosystem: one more is a folder, and none loads unless it is concerned."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import bot.ecosystems
from bot.model import Answer, Effect, Fix, Problem, Resource, Rule, Severity
from bot.review import pipeline
from bot.review.packs import load_rules
from tests.support.charts import chart
from tests.support.pulumi import project
from tests.support.reviews import edited
from tests.support.samples import DEPLOYMENT, SETTINGS

BOT = Path(bot.__file__).parent
DANGLING = Rule("dangling-alias", "An alias leads nowhere.", Severity.ERROR, Effect.BREAKS)
ZONES = {
    "dns/prod/hosts.zone": "web A 192.0.2.1\n",
    "dns/staging/hosts.zone": "next A 192.0.2.2\n",
    "dns/prod/aliases.zone": "www CNAME web\nold CNAME web\n",
}


@DANGLING.condition(Resource, "CNAME")
def leads_nowhere(alias, side):
    value, environment = alias.at("value"), side.environment_of(alias)
    if environment.has("A", value.text) is Answer.NO:
        nearest = environment.find("A").nearest.name
        yield Problem(value, "It leads nowhere.", value.text, Fix("Mend it", value.set(nearest)))


@pytest.fixture
def with_dns(monkeypatch):
    folders = [*bot.ecosystems.__path__, str(Path(__file__).parent / "toy_ecosystem")]
    monkeypatch.setattr(bot.ecosystems, "__path__", folders)
    monkeypatch.setattr(bot.ecosystems.__spec__, "submodule_search_locations", folders)
    monkeypatch.setattr(pipeline, "load_rules", lambda: load_rules() | {DANGLING.id: DANGLING})


def test_a_new_ecosystem_gets_a_plan_an_environment_findings_and_fixes(with_dns, change):
    pull = change(ZONES, {"dns/prod/aliases.zone": "www CNAME next\nshop CNAME web\n"})
    report = pull.review()

    assert [(entry.action, entry.resource, entry.fields) for entry in report.plan] == [
        ("delete", "CNAME old", ()),
        ("update", "CNAME www", ("value",)),
        ("create", "CNAME shop", ()),
    ]
    (finding,) = report.findings
    assert pull.line_of(finding) == "dns/prod/aliases.zone: www CNAME next"
    assert pull.assert_fix_clears(finding, report) == {
        "dns/prod/aliases.zone": "www CNAME web\nshop CNAME web\n"
    }


def test_a_new_ecosystem_shares_a_review_with_the_others(with_dns, report):
    files = ZONES | {"app.yaml": DEPLOYMENT}
    result = report(files, edited(files, "tier: web", "tier: edge", "old C", "; note\nold C"))

    assert [finding.rule for finding in result.findings] == ["immutable-field"]
    assert result.unchanged == ("dns/prod/aliases.zone",)


def loaded_by(pull):
    script = """
import atexit, json, sys
atexit.register(lambda: print(json.dumps(list(sys.modules)), file=sys.stderr))
from bot.cli.main import main
main()
"""
    command = [sys.executable, "-c", script, "review", "--base", "main", "--head", "change"]
    run = subprocess.run(command, cwd=pull.repo.folder, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    modules = json.loads(run.stderr.splitlines()[-1])
    found = (re.match(r"bot\.ecosystems\.(\w+)|(wedgewatch_rules)", name) for name in modules)
    return {match[match.lastindex] for match in found if match}


def test_a_change_to_the_docs_imports_no_ecosystem_and_no_rule(change):
    files = chart() | project("python", "import pulumi\n") | {"kustomization.yaml": "{}\n"}
    files[SETTINGS] = "rules: {immutable-field: warning}\n"
    docs = dict.fromkeys(["README.md", "docs/guide.md", "docs/flow.png", "chart/README.md"], "Hi\n")

    assert loaded_by(change(files, docs)) == set()


def test_a_change_to_a_manifest_imports_no_reader_of_programs(change):
    pull = change({"app.yaml": DEPLOYMENT}, {"app.yaml": DEPLOYMENT.replace("main:1", "main:2")})

    assert loaded_by(pull) == {"kubernetes", "other_tools", "wedgewatch_rules"}


@pytest.mark.parametrize("page", ["index.md", "README.md"])
def test_prose_that_a_generator_takes_is_planned(report, page):
    files = {
        "site/kustomization.yaml": f"configMapGenerator: [{{name: pages, files: [{page}]}}]\n",
        f"site/{page}": "Hello\n",
    }
    plan = report(files, {f"site/{page}": "Goodbye\n"}).plan

    assert [entry.action for entry in plan] == ["delete", "create"]


def test_no_file_of_the_core_names_an_ecosystem():
    names = re.compile(
        r"(?i)kubernetes|kubectl|helm|kustomiz|argo.?cd|flux|pulumi|operators?'? code"
    )
    # These hold the user's own terms: the rule API's exports, and the keys of the settings.
    contract = {"__init__.py", "settings.py", "team_settings.py"}
    core = [
        *(path for part in ("review", "files", "git") for path in (BOT / part).rglob("*.py")),
        *(path for path in (BOT / "model").glob("*.py") if path.name not in contract),
    ]
    named = {
        str(path.relative_to(BOT)): found
        for path in core
        if (found := names.findall(path.read_text()))
    }

    assert named == {}
