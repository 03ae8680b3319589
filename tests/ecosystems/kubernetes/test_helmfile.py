"""Helmfile's releases and environments."""

import pytest

from tests.support.charts import chart
from tests.support.reviews import edited

CHART = chart()
REFUSED = "error immutable-field at "
RELEASE = "releases:\n- name: shop\n  namespace: store\n  chart: ./chart\n"
ENVIRONMENTS = CHART | {
    "helmfile.yaml.gotmpl": "environments:\n  live: {values: [live.yaml]}\n"
    "  trial: {values: [{size: other}]}\n---\n" + RELEASE + "  values: [shop.yaml.gotmpl]\n",
    "live.yaml": "size: old\n",
    "shop.yaml.gotmpl": 'tier: {{ .Values.size }}-{{ .Release.Name }}{{ . | get "a.b" "" }}\n',
}


def test_each_environment_has_its_own_releases(change):
    pull = change(ENVIRONMENTS, {"live.yaml": "size: new\n"})
    result = pull.review()
    (finding,) = result.findings

    assert (pull.line_of(finding), result.unchecked, result.unchanged) == (
        "live.yaml: size: new",
        (),
        (),
    )
    assert finding.targets == ("Release store/shop in helmfile.yaml.gotmpl (live)",)
    assert "`new-shop`" in finding.message


@pytest.mark.parametrize(
    ("files", "line"),
    [
        ({"helmfile.yaml": RELEASE + "  values:\n  - tier: old\n"}, "helmfile.yaml: - tier: new"),
        (
            {"helmfile.yaml": RELEASE + "  set:\n  - {name: tier, value: old}\n"},
            "helmfile.yaml: - {name: tier, value: new}",
        ),
        (
            {
                "helmfile.yaml": "bases: [base.yaml]\n"
                + RELEASE
                + "  inherit: [{template: usual}]\n",
                "base.yaml": "templates:\n  usual: {values: ['v/{{ .Release.Name }}.yaml']}\n",
                "v/shop.yaml": "tier: old\n",
            },
            "v/shop.yaml: tier: new",
        ),
        (
            {
                "helmfile.yaml": "helmfiles:\n- path: apps/*.yaml\n  values:\n  - size: old\n",
                "apps/a.yaml": RELEASE.replace("./", "../")
                + "  values:\n  - tier: {{ .Values.size }}\n",
            },
            "helmfile.yaml: - size: new",
        ),
        (
            {
                "helmfile.yaml": RELEASE + "  values: [v.yaml.gotmpl]\n",
                "v.yaml.gotmpl": 'tier: {{ (readFile "data/tiers.txt" | fromYaml).shop }}\n',
                "data/tiers.txt": "shop: old\n",
            },
            "data/tiers.txt: shop: new",
        ),
    ],
    ids=["inline", "set", "a base's template", "a nested helmfile", "readFile"],
)
def test_values_come_from_each_place(outcome, files, line):
    assert outcome(CHART | files, ": old", ": new") == [REFUSED + line]


def test_only_the_release_whose_version_moves_is_fetched(outcome, charts):
    text = (
        f"repositories: [{{name: acme, url: '{charts.url}'}}, {{name: far, url: 'https://far.test'}}]\n"
        "releases:\n- {name: other, chart: far/other}\n"
        "- name: shop\n  chart: acme/shop\n  version: 1.0.0\n"
    )
    found = outcome({"helmfile.yaml": text}, "1.0.0", "2.0.0", chart_hosts=(charts.host,))
    assert found == [REFUSED + "helmfile.yaml: version: 2.0.0"]


def test_no_program_is_run_and_no_variable_is_read(report, tmp_path, monkeypatch):
    monkeypatch.setenv("TIER", "hunter2")
    files = CHART | {
        "helmfile.yaml": RELEASE + "  values: [v.yaml.gotmpl]\n",
        "v.yaml.gotmpl": "{}",
    }
    runs = f'tier: {{{{ exec "touch" (list "{tmp_path}/ran") }}}}'
    (gap,) = report(files, {"v.yaml.gotmpl": runs}).unchecked

    assert (gap.cause.id, (tmp_path / "ran").exists()) == ("plug-in", False)
    assert "hunter2" not in repr(report(files, {"v.yaml.gotmpl": 'tier: {{ requiredEnv "TIER" }}'}))


@pytest.mark.parametrize(
    ("new", "action"), [("releases: []\n", "unknown"), (RELEASE + "  installed: false\n", "delete")]
)
def test_only_a_release_that_is_switched_off_is_uninstalled(report, new, action):
    result = report(CHART | {"helmfile.yaml": RELEASE}, {"helmfile.yaml": new})
    assert [entry.action for entry in result.plan if entry.resource == "Deployment store/api"] == [
        action
    ]


def test_a_missing_values_file_is_an_error(report):
    (finding,) = report(ENVIRONMENTS, edited(ENVIRONMENTS, "[live.yaml]", "[life.yaml]")).findings
    assert (finding.rule, finding.severity, finding.line) == ("render-failed", "error", 2)


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_other_line_endings_change_nothing(report, ending):
    path = "helmfile.yaml.gotmpl"
    result = report(ENVIRONMENTS, {path: ENVIRONMENTS[path].replace("\n", ending)})
    assert (result.plan, result.unchecked) == ((), ())


def test_one_under_another_name_is_found_from_its_values(outcome):
    text = "helmDefaults: {wait: true}\n" + RELEASE + "  values: [v.yaml]\n  secrets: [s.yaml]\n"
    files = CHART | {"live.yaml": text, "v.yaml": "tier: old\n"}
    assert outcome(files, "tier: old", "tier: new") == [
        "warning immutable-field at v.yaml: tier: new"
    ]


def test_a_workflow_that_runs_helmfile_is_no_helmfile(outcome):
    assert outcome({".github/workflows/helmfile_apply.yaml": "on: push\n"}, "push", "fork") == []


def test_a_chart_that_is_taken_from_its_folder_needs_no_bump(outcome):
    assert outcome(CHART | {"helmfile.yaml": RELEASE}, "shop/main:1", "shop/main:2") == []
