"""Charts in kustomizations, and kustomizations that only older releases build."""

import pytest

from tests.support.charts import application, chart, flux_kustomization
from tests.support.samples import CONFIG_MAP, DEPLOYMENT

REFUSED = "error immutable-field at "
GENERATOR = "apiVersion: builtin\nkind: HelmChartInflationGenerator\nmetadata: {name: shop}\n"


def inflating(*options):
    entry = "".join(f"  {option}\n" for option in options)
    return {"app/kustomization.yaml": f"helmCharts:\n- name: shop\n{entry}"}


VENDORED = chart("app/charts/shop")


def test_a_vendored_chart_is_reviewed_through_its_kustomization(change):
    pull = change(VENDORED | inflating(), {"app/charts/shop/values.yaml": "tier: edge\n"})
    (finding,) = pull.review().findings
    assert (finding.targets, pull.line_of(finding)) == (
        ("app",),
        "app/charts/shop/values.yaml: tier: edge",
    )


def test_a_charts_new_version_is_fetched(outcome, charts):
    options = f"repo: {charts.url}", "version: 1.0.0"
    as_generator = {
        "app/kustomization.yaml": "generators: [chart.yaml]\n",
        "app/chart.yaml": GENERATOR + "\n".join(["name: shop", *options]),
    }
    for files, path in ((inflating(*options), "kustomization"), (as_generator, "chart")):
        assert outcome(files, "1.0.0", "1.1.0", chart_hosts=(charts.host,)) == []
        assert outcome(files, "1.0.0", "2.0.0", chart_hosts=(charts.host,)) == [
            f"{REFUSED}app/{path}.yaml: version: 2.0.0"
        ]


@pytest.mark.parametrize(
    ("merge", "winner"), [("override", "inline"), ("merge", "file"), ("replace", "inline")]
)
def test_which_values_win(outcome, merge, winner):
    options = "valuesFile: v.yaml", "valuesInline: {tier: inline}", f"valuesMerge: {merge}"
    files = VENDORED | inflating(*options) | {"app/v.yaml": "tier: file\n"}
    for source in ("inline", "file"):
        found = outcome(files, f"tier: {source}", "tier: edge")
        assert any(line.startswith(REFUSED) for line in found) == (source == winner)


def test_under_argo_cd_a_chart_sees_the_apis_that_are_applied_beside_it(outcome):
    monitor = "apiVersion: monitoring.coreos.com/v1\nkind: ServiceMonitor\nmetadata: {name: api}\n"
    guard = '{{ if .Capabilities.APIVersions.Has "monitoring.coreos.com/v1" }}'
    files = VENDORED | {
        "app/kustomization.yaml": "resources: [monitor.yaml]\nhelmCharts: [{name: shop}]\n",
        "app/monitor.yaml": monitor,
        "app.yaml": application(source={"repoURL": "https://git.test/shop", "path": "app"}),
    }
    twin = {"app/charts/shop/templates/monitor.yaml": f"{guard}\n{monitor}{{{{ end }}}}"}
    (failure,) = outcome(files, head=twin)
    assert failure.startswith("error render-failed")


def test_flux_runs_no_helm(outcome):
    files = VENDORED | {
        "flux.yaml": flux_kustomization("app", "app"),
        "app/kustomization.yaml": "resources: []\n",
    }
    (failure,) = outcome(files, head=inflating())
    assert failure.startswith("error render-failed at app/kustomization.yaml")


OLD = {
    "app/kustomization.yaml": "resources: [api.yaml, notes.yaml]\npatches: [more.yaml]\n",
    "app/api.yaml": DEPLOYMENT,
    "app/notes.yaml": CONFIG_MAP,
    "app/more.yaml": CONFIG_MAP.replace("owner", "team"),
}


def test_a_list_of_patch_files_builds_where_the_repository_has_one_already(outcome):
    assert outcome(OLD, "web", "edge") == [f"{REFUSED}app/api.yaml: matchLabels: {{tier: edge}}"]


def test_the_first_such_list_is_an_error(outcome):
    current = OLD | {
        "app/kustomization.yaml": OLD["app/kustomization.yaml"].replace(
            "[more.yaml]", "[{path: more.yaml}]"
        )
    }
    (failure,) = outcome(current, "{path: more.yaml}", "more.yaml")
    assert failure.startswith("error render-failed")
