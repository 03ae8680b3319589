"""Dependencies from the repository's own history, missing ones, and values files by evidence."""

import json

import pytest

from tests.support.charts import NO_BUMPS, chart
from tests.support.reviews import edited

ADDRESS = "https://acme.github.io/charts"
REFUSED = "error immutable-field at "


def parent(version):
    needs = f"dependencies:\n- {{name: shop, version: '{version}', repository: {ADDRESS}}}\n"
    return {"charts/all/Chart.yaml": f"apiVersion: v2\nname: all\nversion: 1.0.0\n{needs}"}


def published(change, before, after, evidence):
    releases = [
        chart("charts/shop", version="1.1.0"),
        chart("charts/shop", version="1.1.0", tier="edited after its release"),
        chart("charts/shop", version="2.0.0", tier="edge"),
    ]
    files = NO_BUMPS | chart("charts/shop") | parent(before) | evidence
    return change(files, parent(after), history=releases)


README = {"cr.yaml": "", "README.md": f"helm repo add acme {ADDRESS}\n"}


@pytest.mark.parametrize(
    ("after", "rules"), [("1.1.0", []), ("1.x", []), ("2.0.0", ["immutable-field"])]
)
def test_a_chart_that_the_repository_publishes_comes_from_its_history(change, after, rules):
    result = published(change, "1.0.0", after, README).review()
    assert ([finding.rule for finding in result.findings], result.unchecked) == (rules, ())


@pytest.mark.parametrize(("account", "is_ours"), [("acme", True), ("other", False)])
def test_a_namesake_from_another_account_is_not_ours(change, account, is_ours):
    pull = published(change, "1.0.0", "1.1.0", {})
    pull.repo.git("config", "remote.origin.url", f"git@github.com:{account}/charts.git")
    assert (not pull.review().unchecked) == is_ours


@pytest.mark.parametrize("template", ["NOTES.txt", "notes.yaml"])
def test_a_template_that_reads_a_missing_subchart_hides_no_other(report, template):
    files = NO_BUMPS | chart(
        more=f"dependencies: [{{name: db, version: 1.0.0, repository: {ADDRESS}}}]"
    )
    files[f"chart/templates/{template}"] = "# {{ .Values.db.service.port }}\n"
    result = report(files, edited(files, "tier: web", "tier: edge"))

    assert [finding.rule for finding in result.findings] == ["immutable-field"]
    assert sum(f"templates/{template}" in gap.reason for gap in result.unchecked) == (
        template != "NOTES.txt"
    )


@pytest.mark.parametrize(
    ("path", "heading", "more"),
    [
        (
            "deploy/live.yaml",
            "",
            {"Makefile": "up:\n\thelm upgrade a ./chart \\\n -f deploy/$(E).yaml\n"},
        ),
        ("deploy/live.yaml", "# yaml-language-server: $schema=../chart/values.schema.json\n", {}),
        ("deploy/live.yaml", "region: east\n", {}),
        ("envs/live/values.yaml", "", {}),
        ("chart/live.yaml", "", {}),
    ],
    ids=["a command", "a schema", "its keys", "its name and a key", "its folder and a key"],
)
def test_a_values_file_is_paired_by_evidence(outcome, path, heading, more):
    files = NO_BUMPS | chart() | more | {path: f"{heading}tier: old\n"}
    assert outcome(files, "tier: old", "tier: new") == [f"{REFUSED}{path}: tier: new"]


def test_an_edit_to_a_chart_reaches_the_values_that_are_paired_with_it(report):
    files = NO_BUMPS | chart() | {"envs/live/values.yaml": "tier: old\n"}
    result = report(files, edited(files, "shop/main:1", "shop/main:2"))
    assert result.targets == ("chart", "chart with envs/live/values.yaml")


def test_values_that_fit_two_charts_are_unchecked(outcome):
    files = NO_BUMPS | chart("a") | chart("b") | {"envs/live/values.yaml": "tier: old\n"}
    (reason,) = outcome(files, "tier: old", "tier: new")
    assert "no Target that was rendered takes it" in reason


def test_a_command_pairs_values_with_a_remote_chart(outcome, charts):
    script = f"helm repo add acme {charts.url}\n"
    script += "helm install a acme/shop --version 1.0.0 --values=v.yaml\n"
    files = chart() | {"up.sh": script, "v.yaml": "tier: old\n"}
    assert outcome(files, "tier: old", "tier: new", chart_hosts=(charts.host,)) == [
        f"{REFUSED}v.yaml: tier: new"
    ]


def test_an_edit_to_a_charts_test_values_is_no_upgrade(outcome):
    files = NO_BUMPS | chart() | {"chart/ci/a.yaml": "tier: old\n"}
    assert outcome(files, "tier: old", "tier: new") == []


@pytest.mark.parametrize("dialect", [{}, {"$schema": "http://json-schema.org/draft-07/schema#"}])
def test_values_are_checked_against_the_schemas_that_a_schema_refers_to(outcome, charts, dialect):
    parts = {
        "/a/top.json": dialect | {"properties": {"region": {"$ref": "parts.json#/region"}}},
        "/a/parts.json": dialect
        | {"region": {"$ref": "#/known"}, "known": {"enum": ["west", "east"]}},
    }
    charts.files |= {path: json.dumps(part).encode() for path, part in parts.items()}
    schema = json.dumps(dialect | {"$ref": f"{charts.url}/a/top.json"})
    files = NO_BUMPS | chart() | {"chart/values.schema.json": schema}

    assert outcome(files, "west", "east", chart_hosts=(charts.host,)) == []
    assert outcome(files, "west", "north", chart_hosts=(charts.host,)) == [
        "error render-failed at chart/values.yaml: region: north"
    ]
    (reason,) = outcome(files, "west", "north")
    assert reason.startswith("its values are not checked against `values.schema.json`")
