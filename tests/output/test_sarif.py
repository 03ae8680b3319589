import json
from dataclasses import replace
from pathlib import Path

import pytest
from jsonschema.validators import validator_for

from bot.output.sarif import render_sarif
from tests.support.samples import BARE_MEMBER, CONFIG_MAP, MEMBER, SETTINGS

SCHEMA = json.loads(
    (Path(__file__).parents[2] / "fixtures/sarif/sarif-schema-2.1.0.json").read_text()
)
CLAIM = "# The database.\napiVersion: v1\nkind: PersistentVolumeClaim\nmetadata:\n  name: db\n"


def valid_run(report):
    log, validator = json.loads(render_sarif(report)), validator_for(SCHEMA)
    validator(SCHEMA, format_checker=validator.FORMAT_CHECKER).validate(log)
    (run,) = log["runs"]
    return run


def test_a_report_with_everything(report):
    base = {"my iam/é.yaml": MEMBER, "db/a.yaml": CLAIM, SETTINGS: "skpi: []\n"}
    head = {
        "my iam/é.yaml": BARE_MEMBER,
        "db/a.yaml": None,
        "new/a.yaml": BARE_MEMBER.replace("ledger", "other"),
        "remote/kustomization.yaml": "resources: ['https://git.test/shop//app']\n",
    }
    run = valid_run(report(base, head))
    places = [(it["level"], it["locations"][0]["physicalLocation"]) for it in run["results"]]
    (invocation,) = run["invocations"]

    assert [(level, at["artifactLocation"]["uri"], at["region"]) for level, at in places] == [
        ("error", "my%20iam/%C3%A9.yaml", {"startLine": 9, "endLine": 9}),
        ("warning", "db/a.yaml", {"startLine": 1}),
        ("note", "new/a.yaml", {"startLine": 9, "endLine": 9}),
    ]
    rules = [it["id"] for it in run["tool"]["driver"]["rules"]]
    assert sorted(rules) == sorted({it["ruleId"] for it in run["results"]})
    assert "git.test" in invocation["toolExecutionNotifications"][0]["message"]["text"]
    assert "skpi" in invocation["toolConfigurationNotifications"][0]["message"]["text"]


def test_a_clean_report(report):
    assert valid_run(report({}, {"a.yaml": CONFIG_MAP}))["results"] == []


@pytest.fixture
def failing(report):
    return report({"a.yaml": MEMBER}, {"a.yaml": BARE_MEMBER})


def test_a_fix_replaces_whole_lines(failing):
    (result,) = valid_run(failing)["results"]
    (replacement,) = result["fixes"][0]["artifactChanges"][0]["replacements"]
    region, lines = replacement["deletedRegion"], BARE_MEMBER.splitlines(keepends=True)
    lines[region["startLine"] - 1 : region["endLine"] - 1] = replacement["insertedContent"]["text"]
    assert (region["endColumn"], "".join(lines)) == (1, MEMBER)


def test_a_message_holds_no_placeholder_or_link(failing):
    finding = replace(failing.findings[0], message="`{0}` and [here](https://a.test)")
    (result,) = valid_run(replace(failing, findings=(finding,)))["results"]
    assert result["message"]["text"] == "`{{0}}` and [here]\u2060(https://a.test)"
