"""The rows that a team adds to the fact tables."""

from pathlib import Path

import pytest

import wedgewatch_rules.pulumi
from tests.support.reviews import edited
from tests.support.samples import DEPLOYMENT, SETTINGS

DATABASE = {
    "db/orders.yaml": """\
apiVersion: sql.example.com/v1
kind: Database
metadata:
  name: orders
spec:
  engine: postgres
  size: 10Gi
  nodes:
    - {name: a, zone: west}
    - {name: b, zone: east}
"""
}
CRD = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: databases.sql.example.com}
spec:
  group: sql.example.com
  names: {kind: Database, plural: databases}
  versions:
    - name: v1
      schema:
        openAPIV3Schema:
          properties:
            spec:
              x-kubernetes-preserve-unknown-fields: true
              properties: {engine: {default: postgres}}
"""


def limits(row):
    return {SETTINGS: f"immutable-fields: [{{kind: Database.sql.example.com, {row}}}]"}


@pytest.mark.parametrize(
    ("row", "old", "new", "expected"),
    [
        ("paths: [spec.engine]", "postgres", "mysql", [("error", "spec.engine")]),
        ("paths: [spec.engine]", "10Gi", "5Gi", []),
        ("paths: [spec.engine]", "postgres", "${ENGINE}", [("warning", "spec.engine")]),
        ("paths: [spec.engine]", "  engine: postgres\n", "", [("warning", "spec.engine")]),
        ("paths: ['spec.nodes[*].zone']", "east", "north", [("error", "spec.nodes[b].zone")]),
        ("paths: ['spec.nodes[*].zone']", "    - {name: a, zone: west}\n", "", []),
        ("paths: ['spec.nodes[0].zone']", "west", "north", [("error", "spec.nodes[0].zone")]),
        ("paths: ['spec.nodes[a].zone']", "east", "north", []),
        ("paths: [spec.size], may: grow", "10Gi", "9Gi", [("error", "spec.size")]),
        ("paths: [spec.size], may: grow", "10Gi", "10240Mi", []),
        ("paths: [spec.tier], may: be-set", "  size:", "  tier: a\n  size:", []),
    ],
)
def test_immutable_fields(report, row, old, new, expected):
    result = report(DATABASE | limits(row), edited(DATABASE, old, new))
    assert not (result.warnings or result.unchecked)
    assert [(it.severity, it.field) for it in result.findings] == expected
    assert {it.rule for it in result.findings} <= {"immutable-field"}


def test_a_default_of_the_crd_may_be_dropped_or_spelled_out(report):
    rest = limits("paths: [spec.engine]") | {"db/crd.yaml": CRD}
    bare = edited(DATABASE, "  engine: postgres\n", "")

    assert not report(rest | DATABASE, bare).findings
    assert not report(rest | bare, DATABASE).findings
    (finding,) = report(rest | bare, edited(DATABASE, "postgres", "mysql")).findings
    assert finding.severity == "error"
    assert "goes from `postgres` to `mysql`" in finding.message


def test_a_row_that_repeats_a_built_in_limit_adds_no_finding(report):
    files = {"a.yaml": DEPLOYMENT}
    rows = {SETTINGS: "immutable-fields: [{kind: Deployment, paths: [spec.selector.matchLabels]}]"}
    assert len(report(files | rows, edited(files, "web", "edge")).findings) == 1


PROGRAM = {
    "Pulumi.yaml": "name: shop\nruntime: python\n",
    "__main__.py": f"""\
import pulumi_aws as aws

queue = aws.sqs.Queue("jobs", delay_seconds=5, policy="{"a" * 60}!")
""",
}


def diffs(row):
    start = "type: 'aws:sqs:Queue', input: delaySeconds, why: our tuner changes it"
    return {SETTINGS: f"fail-on: error\nperpetual-diffs:\n  - {{{start}, {row}}}\n"}


@pytest.mark.parametrize(
    ("row", "fixed"),
    [
        ("source: the tuner's manual", 'ignore_changes=["delaySeconds"]'),
        ("when: {delaySeconds: 5, fifoQueue: unset}, fix: omit", '"jobs", policy'),
        ("when: {policy: {matches: 'a+!'}}, fix: {rename: maxMessageSize}", "max_message_size=5"),
        ("when: {delaySeconds: 6}", None),
        ("when: {policy: {matches: 'a|b'}}", None),
        # A matcher that backtracks would never finish this one.
        ("when: {policy: {matches: '(a+)+b'}}", None),
        ("named-by: {type: 'aws:sqs:QueuePolicy', in: queueUrl}", None),
    ],
)
def test_perpetual_diffs(change, row, fixed):
    pull = change(diffs(row), PROGRAM)
    report = pull.review()

    assert not (report.warnings or report.unchecked)
    assert [it.rule for it in report.findings] == ["perpetual-diff"] * bool(fixed)
    for finding in report.findings:
        assert "because our tuner changes it." in finding.message
        assert fixed in pull.assert_fix_clears(finding, report)["__main__.py"]


def test_the_built_in_table_is_valid_as_a_teams_rows(report):
    table = Path(wedgewatch_rules.pulumi.__file__).with_name("perpetual_diffs.yaml").read_text()
    assert not report({}, {SETTINGS: f"perpetual-diffs:\n{table}"}).findings


@pytest.mark.parametrize(
    ("row", "says"),
    [
        ("when: {policy: {matches: '(a'}}", "not an RE2 pattern"),
        ("when: {policy: {matches: '(?=a)'}}", "not an RE2 pattern"),
        ("when: {policy: {match: a}}", "The nearest is `matches`"),
        ("when: {policy: {}}", "holds no test"),
        ("when: {policy: {fewer-than: few}}", "has a wrong value"),
        ("fix: drop", "`omit`"),
        ("fix: {}", "either `rename` or `append`"),
        ("fix: {rename: 'a=1, b'}", "the name of an input"),
        ("mentioned: a, alone-with: [b]", "only one of"),
    ],
)
def test_a_mistake_in_a_row_names_its_line(report, row, says):
    (finding,) = report({}, diffs(row)).findings
    assert (finding.rule, finding.line) == ("invalid-settings", 3)
    assert says in finding.message
