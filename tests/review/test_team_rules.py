"""Rules that a team states in its settings, in CEL."""

import re
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest
import yaml
from markdown_it import MarkdownIt

from bot.model.kubernetes.cel.reads import Depth
from bot.output.markdown import render_manuals, render_markdown
from bot.team_rules import cel_process
from bot.team_rules.cel_process import CelProcess
from bot.team_rules.expressions import Expression
from tests.support.reviews import edited
from tests.support.samples import CONFIG_MAP, DEPLOYMENT, SECRET, SECRET_VALUE, SETTINGS

TOPIC = """\
apiVersion: kafka.example.com/v1
kind: Topic
metadata:
  name: orders
  labels: {team: shop}
spec:
  partitions: 6
  retention: 10Gi
  readers:
    - name: billing
      lag: 1
    - name: search
      lag: 2
"""
FILES = {"kafka/topic.yaml": TOPIC}
FEW = "object.spec.partitions <= 12"
GROWS = "object.spec.partitions >= oldObject.spec.partitions"
FROZEN = (
    "object.spec.readers == oldObject.spec.readers"
    " || size(object.spec.readers) > size(oldObject.spec.readers)"
)
MANY, FEWER = edited(FILES, "s: 6", "s: 40"), edited(FILES, "s: 6", "s: 3")
RELABELLED = edited(FILES, "shop", "mall")
NO_LIMIT = 3600


@pytest.fixture(scope="module")
def lasting_process():
    with closing(CelProcess()) as it:
        yield SimpleNamespace(evaluate=it.evaluate, close=lambda: None)


@pytest.fixture(autouse=True)
def _one_process(monkeypatch, lasting_process):
    """Starting one for each review would take most of these tests' time."""
    monkeypatch.setattr(cel_process, "CelProcess", lambda: lasting_process)
    monkeypatch.setattr(cel_process, "CPU_SECONDS", NO_LIMIT)


def settings(expression=FEW, validation=None, more=None, **rule):
    validations = [{"expression": expression, **(validation or {})}]
    stated = {"id": "our-rule", "kinds": ["Topic"], "validations": validations, **rule}
    return {SETTINGS: yaml.safe_dump({"team-rules": [stated], **(more or {})}, sort_keys=False)}


def outcome(report):
    assert not report.warnings
    return "finding" if report.findings else "unchecked" if report.unchecked else "nothing"


def test_a_finding_has_the_rules_words_and_points_at_the_edit(change):
    message = {"message": "Kafka cannot drop partitions"}
    pull = change(FILES | settings(GROWS, message, severity="error", effect="loops"), FEWER)
    report = pull.review()
    (finding,) = report.findings

    assert (finding.rule, finding.severity, finding.effect) == ("our-rule", "error", "loops")
    assert finding.message == "`Topic orders`: Kafka cannot drop partitions."
    assert pull.line_of(finding) == "kafka/topic.yaml: partitions: 3"
    assert (finding.field, report.conclusion) == ("spec.partitions", "failure")


@pytest.mark.parametrize(
    ("expression", "base", "head", "expected"),
    [
        (FEW, FILES, MANY, "finding"),
        (FEW, {}, MANY, "finding"),
        (FEW, FILES, FEWER, "nothing"),
        (FEW, MANY, edited(MANY, "shop", "mall"), "nothing"),
        (FEW, MANY, edited(MANY, "40", "30"), "nothing"),
        (FEW, MANY, {"kafka/topic.yaml": None, "b.yaml": MANY["kafka/topic.yaml"]}, "nothing"),
        (FEW, MANY, {"kafka/topic.yaml": None}, "nothing"),
        (GROWS, FILES, MANY, "nothing"),
        (GROWS, {}, FILES, "nothing"),
        ("oldObject != null || object.spec.retention.size == 1", {}, FILES, "unchecked"),
        ("object.spec.partitions > oldObject.spec.partitions", FILES, FEWER, "finding"),
        (f"{GROWS} && {FEW}", MANY, edited(MANY, "shop", "mall"), "nothing"),
        (FROZEN, FILES, edited(FILES, "lag: 2", "lag: 9"), "finding"),
        (FROZEN, FILES, RELABELLED, "nothing"),
        ("oldObject != null", {}, FILES, "finding"),
        ("has(object.spec.retention)", FILES, edited(FILES, "10Gi", "null"), "finding"),
        ("request.operation != 'CREATE' || request.name != 'orders'", {}, FILES, "finding"),
        ("request.userInfo.username == 'ci'", {}, FILES, "unchecked"),
        ("quantity(object.spec.retention).isLessThan(quantity('1G'))", {}, FILES, "finding"),
        ("object.spec.nothing == 1", FILES, MANY, "unchecked"),
        ("object.spec.partitions", FILES, MANY, "unchecked"),
    ],
)
def test_only_what_the_change_brings_about_is_reported(report, expression, base, head, expected):
    assert outcome(report(base | settings(expression), head)) == expected


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ({"kinds": ["Topic.kafka.example.com"]}, "finding"),
        ({"kinds": ["Queue", "*.*.example.com"]}, "finding"),
        ({"kinds": ["Topic.example.com", "Topic.", "Top"]}, "nothing"),
        ({"operations": ["CREATE", "DELETE"]}, "nothing"),
        ({"matchConditions": [{"name": "a", "expression": "object.kind == 'Topic'"}]}, "finding"),
        ({"matchConditions": [{"name": "a", "expression": "object.no == 1"}]}, "unchecked"),
        (
            {"matchConditions": [{"name": "a", "expression": it} for it in ("object.no", "false")]},
            "nothing",
        ),
        ({"more": {"rules": {"our-rule": "off"}}}, "nothing"),
    ],
)
def test_matching(report, rule, expected):
    assert outcome(report(FILES | settings(**rule), MANY)) == expected


@pytest.mark.parametrize(("prune", "expected"), [(True, [("kafka/topic.yaml", True)]), (False, [])])
def test_a_deletion_is_judged_where_the_applier_prunes(report, prune, expected):
    targets = {"targets": [{"path": "kafka", "prune": prune}]}
    rule = settings(
        "object != null || oldObject.spec.partitions < 2", None, targets, operations=["DELETE"]
    )
    findings = report(FILES | rule, {"kafka/topic.yaml": None}).findings
    assert [(it.path, it.in_base) for it in findings] == expected


def test_a_new_overlay_is_not_blamed_for_its_base(report):
    base = MANY | {"kafka/kustomization.yaml": "resources: [topic.yaml]\n"}
    base["overlays/a/kustomization.yaml"] = "resources: [../../kafka]\n"
    overlay = {"overlays/b/kustomization.yaml": "resources: [../../kafka]\n"}
    assert outcome(report(base | settings(), overlay)) == "nothing"


def test_variables_build_on_each_other_and_are_lazy(report):
    variables = [
        {"name": "spec", "expression": "object.?spec // may be missing"},
        {"name": "count", "expression": "variables.spec.partitions.orValue(1)"},
        {"name": "broken", "expression": "object.no.such.field"},
    ]
    message = {"messageExpression": "'variables.count is ' + string(variables.count)"}
    rule = settings(
        "variables.count > 0 ? variables.count < 9 : variables.broken", message, variables=variables
    )
    (finding,) = report(FILES | rule, MANY).findings
    assert finding.message == "`Topic orders`: `variables.count is 40`."
    assert finding.field == "spec.partitions"


@pytest.mark.parametrize("expression", ["object.no", "' '", "object.spec.partitions"])
def test_the_message_stands_in_for_an_expression_that_gives_none(report, expression):
    rule = settings(FEW, {"message": "Too many.", "messageExpression": expression})
    assert report(FILES | rule, MANY).findings[0].message == "`Topic orders`: Too many."


@pytest.mark.parametrize(
    ("path", "field", "line"),
    [
        (None, "spec.readers[search].lag", "lag: 9"),
        ("spec.readers[*].lag", "spec.readers[search].lag", "lag: 9"),
        (".spec.readers", "spec.readers", "lag: 9"),
        ("spec.readers[billing].lag", "spec.readers[billing].lag", "lag: 1"),
        ("metadata.labels['team']", "metadata.labels.team", "labels: {team: shop}"),
    ],
)
def test_the_field_to_point_at(change, path, field, line):
    rule = settings("object.spec.readers.all(it, it.lag < 5)", {"fieldPath": path})
    pull = change(FILES | rule, edited(FILES, "lag: 2", "lag: 9"))
    (finding,) = pull.review().findings
    assert (finding.field, pull.line_of(finding)) == (field, f"kafka/topic.yaml: {line}")


PROGRAM = {
    "Pulumi.yaml": "name: shop\nruntime: python\n",
    "Pulumi.prod.yaml": "config: {}\n",
    "__main__.py": """\
import os
import pulumi_kubernetes as k8s

data = {"known": "yes", "computed": os.environ["X"]}
if os.environ.get("Y"):
    data["perhaps"] = "yes"
k8s.core.v1.ConfigMap("notes", metadata={"name": "notes"}, data=data)
""",
}


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("object.data.known == 'no'", "finding"),
        ("!has(object.data.computed)", "finding"),
        ("'other' in object.data", "finding"),
        ("object.data.computed == 'no'", "unchecked"),
        ("object.data.?computed.orValue('') != ''", "unchecked"),
        ("has(object.data.perhaps)", "unchecked"),
        ("object.data.size() > 2", "unchecked"),
        ("object.data.all(key, object.data[key] != '')", "unchecked"),
        ("[object][0].data.computed != ''", "unchecked"),
        ("object.metadata.namespace == 'shop'", "unchecked"),
    ],
)
def test_what_a_program_computes_gives_no_finding(report, expression, expected):
    result = report(settings(expression, kinds=["ConfigMap"]), PROGRAM)
    assert outcome(result) == expected
    assert result.needs_attention == (expected == "finding")


@pytest.mark.parametrize("value", ["${RETENTION}", "ENC[AES256_GCM,data:x]"])
def test_what_is_filled_in_later_gives_no_finding(report, value):
    rule, head = settings("object.spec.retention.endsWith('Gi')"), edited(FILES, "10Gi", value)
    assert outcome(report(FILES | rule, head)) == "unchecked"
    assert outcome(report(head | rule, edited(head, "shop", "mall"))) == "nothing"


def test_a_charts_stand_in_for_its_release_name_gives_no_finding(report):
    template = CONFIG_MAP.replace("notes", "'{{ .Release.Name }}'")
    rule = settings("object.metadata.name.startsWith('shop')", kinds=["ConfigMap"])
    files = {
        "c/Chart.yaml": "apiVersion: v2\nname: c\nversion: 1.0.0\n",
        "c/templates/a.yaml": template,
    }
    assert outcome(report(rule, files)) == "unchecked"


ENDLESS = "lists.range(1000000).distinct().size() > 0"


@pytest.mark.parametrize(
    "expression",
    [
        "lists.range(200).all(a, lists.range(200).all(b, true))",
        ENDLESS,
        "['aaaaaaaaaa']" + ".map(x, x+x+x+x+x+x+x+x+x+x)" * 10 + "[0] != ''",
    ],
    ids=["iterations", "time", "memory"],
)
def test_a_runaway_leaves_objects_unchecked_and_other_rules_working(
    report, monkeypatch, expression
):
    class Impatient(CelProcess):
        """Only what takes hours has a limit within reach, so no speed decides the result."""

        def evaluate(self, source, values):
            monkeypatch.setattr(cel_process, "CPU_SECONDS", 0.05 if source == ENDLESS else NO_LIMIT)
            return super().evaluate(source, values)

    monkeypatch.setattr(cel_process, "CelProcess", Impatient)
    rule = settings(validations=[{"expression": expression}, {"expression": FEW}])
    result = report(rule, MANY | {"b.yaml": TOPIC.replace("orders", "refunds")})

    assert [it.path for it in result.unchecked] == ["b.yaml", "kafka/topic.yaml"]
    assert [it.field for it in result.findings] == ["spec.partitions"]


def test_severities_and_suppressions_apply(report):
    base = FILES | settings(more={"rules": {"our-rule": "notice"}})
    assert [it.severity for it in report(base, MANY).findings] == ["notice"]
    result = report(base, edited(MANY, "s: 40", "s: 40  # wedgewatch: ignore[our-rule] agreed"))
    assert (result.findings, [it.reason for it in result.suppressed]) == ((), ["agreed"])


def test_a_rule_counts_only_once_it_is_merged(report):
    assert outcome(report(FILES, MANY | settings())) == "nothing"
    assert outcome(report(FILES | settings(), MANY | {SETTINGS: None})) == "finding"


def test_the_fingerprint_follows_the_offending_value(report):
    heads = [MANY, edited(MANY, "shop", "mall"), edited(MANY, "40", "400")]
    one, same, other = (report(FILES | settings(), it).findings[0].fingerprint for it in heads)
    assert one == same != other


@pytest.mark.parametrize(
    ("validation", "expected"),
    [
        ({"messageExpression": "object.stringData.key"}, "finding"),
        ({"messageExpression": "'%s'.format([object])"}, "finding"),
        ({"messageExpression": "variables.all.stringData.key"}, "finding"),
        ({"expression": "{'a': true}[object.stringData.key]"}, "unchecked"),
    ],
)
def test_a_secrets_values_are_never_shown(report, validation, expected):
    variables = [{"name": "all", "expression": "object"}]
    rule = settings(
        "object.stringData.key == ''", validation, kinds=["Secret"], variables=variables
    )
    result = report(rule, {"a.yaml": SECRET})
    assert outcome(result) == expected
    assert SECRET_VALUE not in repr(result)


def test_the_teams_words_and_the_objects_stay_text(report):
    markup = "<img src=x> @someone [a](https://example.com) \x1b[2J\n# title"
    validations = [
        {"expression": FEW, "message": markup},
        {"expression": "object.spec.retention == ''", "messageExpression": "object.spec.retention"},
    ]
    head = edited(MANY, "10Gi", "'` <b> @someone'")
    result = report(settings(validations=validations), head)
    page = render_markdown(result) + render_manuals(result.manuals)
    shown = MarkdownIt().render(page)

    assert len(result.findings) == 2
    assert "\x1b" not in page
    assert not any(it in shown for it in ("<img", "<b>", "<h1", "href"))
    assert "@someone" not in re.sub("(?s)<code[ >].*?</code>", "", shown)


RULE = """\
team-rules:
  - id: our-rule
    kinds: [Topic]
    variables:
      - name: count
        expression: object.spec.partitions
    validations:
      - expression: variables.count < 9
        messageExpression: string(variables.count)
"""


@pytest.mark.parametrize(
    ("old", "new", "line", "says"),
    [
        ("< 9", "<", 8, "does not compile: `Syntax error"),
        ("count < 9", "count) || (true", 8, "does not compile"),
        ("count < 9", "size < 9", 8, "undeclared reference to 'variables.size'`"),
        ("< 9", "< 9 ? 1 : 2", 8, "not valid YAML"),
        ("variables.count < 9", "size(object)", 8, "gives `int`, and must give `bool`"),
        ("string(", "int(", 9, "must give `string`"),
        ("object.spec", "params.spec", 6, "undeclared reference to 'params"),
        ("object.spec.partitions", "variables.count", 6, "undeclared reference"),
        ("name: count", "name: a-b", 5, "not a CEL identifier"),
        ("messageExpression", "message-expression", 9, "The nearest is `messageExpression`"),
        ("our-rule", "immutable-field", 2, "Another rule has the id"),
        ("our-rule", "<b>", 2, "lower-case words"),
        ("our-rule", '"a\\n"', 2, "lower-case words"),
        ("[Topic]", "[topics]", 3, "a kind such as"),
        ("[Topic]", "[Topic]\n    operations: [PATCH]", 4, "`CREATE`"),
    ],
)
def test_a_mistake_names_its_line(report, old, new, line, says):
    (finding,) = report({SETTINGS: RULE}, edited({SETTINGS: RULE}, old, new)).findings
    assert (finding.rule, finding.line) == ("invalid-settings", line)
    assert says in finding.message


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("object.a['b.c'] == 1.5", {"object/a/b.c": Depth.WHOLE}),
        ("oldObject == null", {"oldObject": Depth.PRESENCE}),
        ("object.a.all(x, x.b)", {"object/a": Depth.KEYS, "object/a/*/b": Depth.WHOLE}),
        ("[dyn(1)].all(object, object.a)", {}),
        ("{'k': object.a}.k.b", {"object/a": Depth.WHOLE}),
        (
            "(object.a ? object.b : object.c).d",
            dict.fromkeys(["object/a", "object/b/d", "object/c/d"], Depth.WHOLE),
        ),
    ],
)
def test_what_an_expression_reads(source, expected):
    assert {"/".join(it.steps): it.depth for it in Expression(source, ()).reads} == expected


@pytest.mark.parametrize(("files", "is_loaded"), [({}, False), (settings(), True)])
def test_cel_is_loaded_only_for_team_rules(change, files, is_loaded):
    pull = change({"a.yaml": DEPLOYMENT} | files, {"a.yaml": DEPLOYMENT.replace("web", "edge")})
    command = [sys.executable, "-X", "importtime", "-c", "from bot.cli.main import main; main()"]
    command += ["review", "--base", "main", "--head", "change"]
    run = subprocess.run(command, cwd=pull.repo.folder, capture_output=True, text=True)

    assert "immutable-field" in run.stdout
    assert ("cel_expr_python" in run.stderr) == ("bot.team_rules." in run.stderr) == is_loaded
