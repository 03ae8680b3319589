"""A chart that a program installs is rendered with its values."""

from tests.support.charts import NO_BUMPS, chart
from tests.support.pulumi import project
from tests.support.reviews import edited


def release(inputs, kind="v3.Release", **others):
    code = 'import * as k8s from "@pulumi/kubernetes";\n'
    code += f'new k8s.helm.{kind}("shop", {{\n{inputs}\n}});\n'
    return project("nodejs", code, others) | NO_BUMPS


LOCAL = release('chart: "./chart",\nvalues: { tier: "live" },') | chart()


def test_a_value_that_the_server_refuses_blocks_on_its_line(report):
    result = report(LOCAL, edited(LOCAL, '"live"', '"edge"'))

    assert [(it.rule, it.severity, it.path, it.line) for it in result.findings] == [
        ("immutable-field", "error", "index.ts", 6)
    ]
    assert result.unchecked == ()


def test_a_value_that_the_chart_never_reads(report):
    (finding,) = report(LOCAL, edited(LOCAL, '"live" }', '"live", regoin: "east" }')).findings
    assert (finding.rule, finding.path, finding.line) == ("value-never-read", "index.ts", 6)


def test_beside_an_unknown_value_it_only_warns(report):
    files = LOCAL | edited(LOCAL, '"live" }', '"live", more: process.env.MORE }')
    (finding,) = report(files, edited(files, '"live"', '"edge"')).findings
    assert (finding.rule, finding.severity) == ("immutable-field", "warning")


def test_a_values_file_counts(report):
    given = 'chart: "./chart", valueYamlFiles: [new pulumi.asset.FileAsset("live.yaml")],'
    files = release(given) | chart() | {"live.yaml": "tier: live\n"}
    (finding,) = report(files, {"live.yaml": "tier: edge\n"}).findings
    assert (finding.rule, finding.path) == ("immutable-field", "live.yaml")


def test_another_version_of_a_remote_chart_is_compared(change, charts):
    files = release(
        f'chart: "shop", repositoryOpts: {{ repo: "{charts.url}" }},\nversion: "1.0.0",'
    )
    result = change(files, edited(files, '"1.0.0"', '"2.0.0"')).review(chart_hosts=(charts.host,))

    assert ("immutable-field", "index.ts", 6) in [
        (it.rule, it.path, it.line) for it in result.findings
    ]


def test_a_chart_that_cannot_be_worked_out_is_unchecked_on_the_edited_line(report):
    files = release('chart: process.env.CHART,\nvalues: { tier: "live" },')
    gaps = report(files, edited(files, '"live"', '"edge"')).unchecked
    assert "index.ts:6" in [gap.place for gap in gaps if "which chart" in gap.reason]


def test_a_rule_may_ask_the_environment_beside_a_release(report):
    widget = "apiVersion: acme.io/v1\nkind: Widget\nmetadata: {name: a}\nspec: {size: 1}\n"
    files = LOCAL | {"chart/templates/widget.yaml": widget.replace("1}", "{{ .Values.tier }} }")}
    result = report(files, edited(files, '"live"', '"edge"'))
    assert ([it.rule for it in result.findings], result.unchecked) == (["immutable-field"], ())
