"""Which Targets are found, and what each is rendered with."""

import pytest
import yaml

from bot.tools import sandbox
from tests.support.charts import (
    LOCAL_CHART,
    NO_BUMPS,
    TEMPLATE,
    application,
    chart,
    flux_kustomization,
    helm_release,
    manifest,
    packaged,
)
from tests.support.git import Link
from tests.support.reviews import edited
from tests.support.samples import CONFIG_MAP, DEPLOYMENT, SETTINGS

CHART = chart() | NO_BUMPS
BASE = {"base/kustomization.yaml": "resources: [api.yaml]\n", "base/api.yaml": DEPLOYMENT}
RELABEL = """\
- {op: add, path: /spec/selector/matchLabels/team, value: red}
- {op: add, path: /spec/template/metadata/labels/team, value: red}
"""
HERE = {"repoURL": "https://git.test/shop.git"}


@pytest.fixture
def refused(change):
    """The Targets in which changing `web` to `edge` is refused, and the line that is blamed."""

    def review(base, old="web", new="edge"):
        pull = change(base, edited(base, old, new))
        report = pull.review()
        (finding,) = report.findings
        assert (finding.rule, report.unchecked) == ("immutable-field", ())
        return list(finding.targets), pull.line_of(finding)

    return review


def test_a_chart_is_rendered_with_each_of_its_values_files(refused):
    others = {
        "chart/ci/small.yaml": "region: east\n",
        "chart/values-prod.yaml": "",
        "chart/values-eu.yaml": "tier: fixed\n",
    }
    assert refused(CHART | others) == (
        ["chart", "chart with ci/small.yaml", "chart with values-prod.yaml"],
        "chart/values.yaml: tier: edge",
    )


def test_a_library_reaches_the_charts_that_use_it(refused):
    uses = "dependencies: [{name: lib, version: 1.x, repository: 'file://../lib'}]\n"
    files = NO_BUMPS | {
        "lib/Chart.yaml": "apiVersion: v2\nname: lib\nversion: 1.0.0\ntype: library\n",
        "lib/templates/_tier.tpl": '{{ define "lib.tier" -}}\nweb\n{{- end }}\n',
    }
    for name in ("one", "two"):
        files |= chart(name, name, tier="unused", more=uses)
        files[f"{name}/templates/api.yaml"] = TEMPLATE.replace(
            ".Values.tier", 'include "lib.tier" .'
        )
    assert refused(files) == (["one", "two"], "lib/templates/_tier.tpl: edge")


@pytest.mark.parametrize("is_packaged", [False, True])
def test_a_vendored_subchart_takes_its_parents_values(change, is_packaged):
    vendored = (
        {"all/charts/shop-1.0.0.tgz": packaged(chart("shop"))}
        if is_packaged
        else chart("all/charts/shop")
    )
    base = NO_BUMPS | vendored | {"all/Chart.yaml": "apiVersion: v2\nname: all\nversion: 1.0.0\n"}
    pull = change(base, {"all/values.yaml": "shop:\n  tier: edge\n"})
    assert pull.verdicts() == [("immutable-field", "error", "all/values.yaml: tier: edge")]


def test_a_chart_is_rendered_without_a_dependency_that_is_not_fetched(report):
    base = NO_BUMPS | chart(
        more="dependencies: [{name: db, version: 1.0.0, repository: 'https://charts.test'}]\n"
    )
    result = report(base, edited(base, "tier: web", "tier: edge"))

    assert [finding.rule for finding in result.findings] == ["immutable-field"]
    assert [(gap.path, "`charts.test`" in gap.reason) for gap in result.unchecked] == [
        ("chart", True)
    ]


def test_the_configured_kubernetes_version_reaches_the_chart(report):
    guarded = (
        '{{ if semverCompare ">=1.30-0" .Capabilities.KubeVersion.Version }}\n'
        + TEMPLATE
        + "{{ end }}"
    )
    for version, count in (("1.29", 0), ("1.30", 1)):
        base = CHART | {"chart/templates/api.yaml": guarded}
        base[SETTINGS] += f'kubernetes-version: "{version}"\n'
        assert len(report(base, edited(base, "tier: web", "tier: edge")).findings) == count


def test_a_value_from_the_cluster_is_no_reason_to_block(report):
    looked_up = '(lookup "v1" "ConfigMap" "" "tier") | dig "data" "tier" .Values.tier'
    base = CHART | {"chart/templates/api.yaml": TEMPLATE.replace(".Values.tier", looked_up)}
    assert report(base, edited(base, "tier: web", "tier: edge")).conclusion != "failure"


def test_one_cause_in_a_base_is_one_finding_that_lists_the_overlays(refused):
    overlays = {
        f"overlays/{n:02}/kustomization.yaml": f"namePrefix: p{n}-\nresources: [../../base]\n"
        for n in range(12)
    }
    targets, line = refused(BASE | overlays)
    assert (len(targets), line) == (12, "base/api.yaml: matchLabels: {tier: edge}")


def test_a_component_reaches_only_its_users(refused):
    component = (
        "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\ncommonLabels:\n  team: "
        "red\n"
    )
    files = BASE | {
        "team/kustomization.yaml": component,
        "one/kustomization.yaml": "resources: [../base]\ncomponents: [../team]\n",
        "two/kustomization.yaml": "resources: [../base]\n",
    }
    assert refused(files, "red", "blue") == (["one"], "team/kustomization.yaml: team: blue")


def test_only_affected_targets_are_rendered_and_each_only_once(change, monkeypatch, tmp_path):
    runs, run = [], sandbox.run
    monkeypatch.setattr(sandbox, "run", lambda *call: runs.append(call[0].name) or run(*call))
    pull = change(BASE | CHART, edited(CHART, "west", "east"))

    assert pull.review(cache=tmp_path / "cache").targets == ("chart",)
    assert runs == ["helm", "helm"]
    pull.review(cache=tmp_path / "cache")
    assert len(runs) == 2


def test_links_inside_the_repository_are_followed(refused):
    files = {
        "shared/api.yaml": DEPLOYMENT,
        "app/common": Link("../shared"),
        "app/kustomization.yaml": "resources: [common/api.yaml]\n",
    }
    assert refused(files) == (["app"], "shared/api.yaml: matchLabels: {tier: edge}")


@pytest.mark.parametrize(
    ("helm", "line"),
    [
        ({"valuesObject": {"tier": "old"}}, "app.yaml: tier: new"),
        ({"parameters": [{"name": "tier", "value": "old"}]}, "app.yaml: value: new"),
        ({"valueFiles": ["../prod.yaml"]}, "prod.yaml: tier: new"),
    ],
)
def test_an_applications_values(refused, helm, line):
    files = CHART | {"app.yaml": application(source=HERE | {"path": "chart", "helm": helm})}
    files |= {"prod.yaml": "tier: old\n"} if "valueFiles" in helm else {}
    assert refused(files, ": old", ": new") == (["Application shop"], line)


def test_an_applications_own_kustomize_options(refused):
    source = HERE | {"path": "base", "kustomize": {"commonLabels": {"team": "red"}}}
    assert (
        refused(BASE | {"app.yaml": application(source=source)}, "red", "blue")[1]
        == "app.yaml: team: blue"
    )


LIST = {"list": {"elements": [{"zone": "east"}, {"zone": "west"}]}}
GIT = {"git": HERE | {"directories": [{"path": "ba*"}]}}


@pytest.mark.parametrize(
    ("generator", "name", "path", "names"),
    [
        (LIST, "{{zone}}", "base", ["east", "west"]),
        (GIT, "{{path.basename}}", "{{path}}", ["base"]),
        (
            {"matrix": {"generators": [GIT, LIST]}},
            "{{.path.basename}}-{{.zone}}",
            "{{.path.path}}",
            ["base-east", "base-west"],
        ),
    ],
    ids=["list", "git", "matrix"],
)
def test_an_application_sets_generators(refused, generator, name, path, names):
    template = {
        "metadata": {"name": name},
        "spec": {"source": HERE | {"path": path}, "destination": {"namespace": name}},
    }
    spec = {"generators": [generator], "template": template, "goTemplate": "{{." in name}
    targets, _ = refused(
        BASE | {"set.yaml": manifest("argoproj.io/v1alpha1", "ApplicationSet", "all", spec)}
    )
    assert targets == [f"Application {own}" for own in names]


def test_flux_substitutes_variables_from_a_config_map(refused):
    post_build = {"substituteFrom": [{"kind": "ConfigMap", "name": "notes"}]}
    files = {
        "flux/shop.yaml": flux_kustomization("shop", "./app", postBuild=post_build),
        "flux/notes.yaml": CONFIG_MAP.replace("shop", "web"),
        "app/api.yaml": DEPLOYMENT.replace("web", '"${owner}"'),
    }
    assert refused(files) == (["Kustomization shop"], "flux/notes.yaml: owner: edge")


def test_a_parents_patch_reaches_its_children(report):
    forcing = yaml.safe_dump([{"op": "add", "path": "/spec/force", "value": True}])
    child = BASE | {"children/shop.yaml": flux_kustomization("shop", "./base")}
    for patches, conclusion in (
        ([], "failure"),
        ([{"target": {"kind": "Kustomization"}, "patch": forcing}], "success"),
    ):
        base = child | {"flux/all.yaml": flux_kustomization("all", "./children", patches=patches)}
        assert report(base, edited(base, "web", "edge")).conclusion == conclusion


def test_a_helm_releases_values_are_patched_by_its_overlay(refused):
    patch = helm_release(values={"tier": "old"})
    files = CHART | {
        "apps/base/release.yaml": helm_release(chart=LOCAL_CHART),
        "apps/base/kustomization.yaml": "resources: [release.yaml]\n",
        "apps/prod/values.yaml": patch,
        "apps/prod/kustomization.yaml": "resources: [../base]\npatches: [{path: values.yaml}]\n",
        "clusters/prod/apps.yaml": flux_kustomization("apps", "./apps/prod"),
    }
    assert refused(files, ": old", ": new") == (
        ["HelmRelease shop/shop (prod)"],
        "apps/prod/values.yaml: tier: new",
    )


def test_values_that_the_repository_does_not_show_make_an_error_a_warning(report):
    base = CHART | {
        "release.yaml": helm_release(
            chart=LOCAL_CHART, valuesFrom=[{"kind": "Secret", "name": "more"}]
        )
    }
    result = report(base, edited(base, "tier: web", "tier: edge"))
    assert [finding.severity for finding in result.findings] == ["warning"]

    # An edit with no effect that can be seen may be one that those values switch on.
    (gap,) = report(base, edited(base, "region: west", "region: east")).unchecked
    assert gap.reason == "it is rendered without the values in `Secret more`"


def test_a_chart_file_that_no_render_takes_is_not_unchanged(report):
    library = {"lib/Chart.yaml": "apiVersion: v2\nname: lib\nversion: 1.0.0\ntype: library\n"}
    result = report(library | NO_BUMPS, edited(library, "1.0.0", "1.0.1"))
    assert (result.unchanged, [gap.path for gap in result.unchecked]) == ((), ["lib/Chart.yaml"])


def test_an_edit_that_may_act_on_a_missing_subchart_is_not_unchanged(report):
    base = NO_BUMPS | chart(
        more="dependencies: [{name: db, version: 1.0.0, repository: 'https://127.0.0.1:1'}]\n"
    )
    result = report(base, edited(base, "region: west", "db: {size: 2}"))
    assert (result.unchanged, result.unreadable_paths) == ((), {"chart/values.yaml"})


def test_a_generators_file_is_behind_the_application_that_it_changes(report):
    template = {"metadata": {"name": "{{zone}}"}, "spec": {"source": HERE | {"path": "base"}}}
    spec = {
        "generators": [{"git": HERE | {"files": [{"path": "zone.json"}]}}],
        "template": template,
    }
    files = BASE | {"set.yaml": manifest("argoproj.io/v1alpha1", "ApplicationSet", "all", spec)}
    result = report(files | {"zone.json": '{"zone": "east"}'}, {"zone.json": '{"zone": "west"}'})
    assert {entry.paths for entry in result.plan if "Application" in entry.resource} == {
        ("zone.json",)
    }


def test_a_failed_render_is_no_deletion_and_stops_no_other_target(report):
    claim = manifest("v1", "PersistentVolumeClaim", "data", {})
    base = CHART | BASE | {"chart/templates/claim.yaml": claim}
    result = report(base, edited(BASE, "web", "edge") | {"chart/templates/api.yaml": "{{ end }}"})
    assert sorted(finding.rule for finding in result.findings) == [
        "immutable-field",
        "render-failed",
    ]


def test_a_charts_first_application_is_not_compared_with_its_sample_install(report):
    base = CHART | {"chart/templates/api.yaml": TEMPLATE.replace(".Values.tier", ".Release.Name")}
    argo = {"app.yaml": application(source=HERE | {"path": "chart"}, destination={})}
    assert report(base, argo).findings == ()


def test_a_bases_first_overlay_does_not_block(report):
    overlay = {
        "overlays/prod/kustomization.yaml": "resources: [../../base]\ncommonLabels: {a: b}\n"
    }
    assert [finding.severity for finding in report(BASE, overlay).findings] == ["warning"]


@pytest.mark.parametrize(
    ("patches", "rule"),
    [
        ([{"target": {"kind": "Deployment"}, "patch": RELABEL}], "immutable-field"),
        (True, "render-failed"),
    ],
    ids=["sound", "malformed"],
)
def test_a_helm_releases_post_renderer_runs(report, patches, rule):
    release = helm_release(chart=LOCAL_CHART, postRenderers=[{"kustomize": {"patches": patches}}])
    result = report(
        CHART | {"release.yaml": helm_release(chart=LOCAL_CHART)}, {"release.yaml": release}
    )
    assert (result.findings[0].rule, result.findings[0].path) == (rule, "release.yaml")
