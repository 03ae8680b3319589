import pytest

from tests.support.samples import BARE_MEMBER, FIXED_POOL, MEMBER, POOL, SETTINGS

BASE = {"iam/a.yaml": MEMBER, "gke/pool.yaml": POOL}
ERROR, WARNING, BROKEN = {"iam/a.yaml": BARE_MEMBER}, {"gke/pool.yaml": FIXED_POOL}, {"b.yaml": "["}


@pytest.mark.parametrize(
    ("settings", "head", "conclusion"),
    [
        ("", ERROR, "failure"),
        ("", WARNING, "success"),
        ("", BROKEN, "neutral"),
        ("fail-on: warning", WARNING, "failure"),
        ("fail-on: never", ERROR, "success"),
        ("fail-on-unchecked: true", BROKEN, "failure"),
        ("skip: [iam/]", ERROR, "success"),
        ("skip: ['*.yaml', '!iam/*']", ERROR, "failure"),
        ("rules: {kcc-iam-ref-api-version: off}", ERROR, "success"),
        ("rules: {kcc-field-removal-ignored: error}", WARNING, "failure"),
        ("targets: [{path: iam, applier: flux, force: true}]", ERROR, "success"),
    ],
)
def test_the_gate(report, settings, head, conclusion):
    assert report(BASE | {SETTINGS: settings}, head).conclusion == conclusion


def test_a_change_cannot_loosen_its_own_gate(report):
    assert report(BASE, ERROR | {SETTINGS: "fail-on: never"}).conclusion == "failure"


def test_a_named_target_is_reviewed_whatever_it_is_called(report):
    base = {"examples/a.yaml": MEMBER, SETTINGS: "targets: [{path: examples}]"}
    assert report(base, {"examples/a.yaml": BARE_MEMBER}).conclusion == "failure"


@pytest.mark.parametrize(
    "broken", ["fail-on: [", "- a", "failon: never", "skip: 3", "targets: [{}]"]
)
def test_a_broken_file_gives_the_defaults_and_its_repair_can_merge(report, broken):
    base = BASE | {SETTINGS: broken}
    result = report(base, ERROR)

    assert (result.conclusion, len(result.warnings)) == ("failure", 1)
    assert report(base, {SETTINGS: "fail-on: never"}).conclusion == "success"


def test_the_teams_steps_follow_paths_and_come_in_order(report):
    settings = """rollout-steps:
      - {paths: [gke/], text: Watch the pools., command: make watch}
      - {paths: [iam/], text: Ask security.}
      - {paths: ['*.yaml'], text: Announce it., when: before-merge}
    """
    steps = report(BASE | {SETTINGS: settings}, WARNING).steps
    assert [(it.when, it.text, it.command) for it in steps] == [
        ("before-merge", "Announce it.", None),
        ("after-apply", "Watch the pools.", "make watch"),
    ]


def test_a_chart_released_later_is_named_in_the_rollout_note(report):
    chart = {"c/Chart.yaml": "name: c\nversion: 1.2.3\n", SETTINGS: "chart-bump: at-release"}
    added = {"c/values.yaml": "tls: true\n", "c/templates/NOTES.txt": "{{ .Values.tls }}\n"}
    result = report(chart, added)

    assert not result.findings
    assert [(it.to_version, it.policy, it.done) for it in result.charts] == [
        ("1.3.0", "at-release", False)
    ]
