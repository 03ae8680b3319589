"""Argo CD and Flux objects that say what they deploy only once they are rendered."""

import json

import pytest

from bot.tools import sandbox
from tests.support.charts import (
    LOCAL_CHART,
    NO_BUMPS,
    application,
    chart,
    flux_kustomization,
    helm_release,
    manifest,
    packaged,
)
from tests.support.reviews import edited
from tests.support.samples import BARE_MEMBER, DEPLOYMENT, MEMBER

HERE = {"repoURL": "https://git.test/shop.git"}
APP = {
    "app/kustomization.yaml": "namespace: shop\nresources: [api.yaml]\n",
    "app/api.yaml": DEPLOYMENT,
}
CHART = chart("charts/web-shop", "shop") | NO_BUMPS | {"charts/web-shop/values.yaml": "tier: web\n"}


def app(path, name="shop"):
    return manifest("argoproj.io/v1alpha1", "Application", name, {"source": HERE | {"path": path}})


def release(path, **spec):
    return helm_release(chart={"spec": LOCAL_CHART["spec"] | {"chart": path}}, **spec)


def patch(kind, field, value):
    steps = json.dumps([{"op": "add", "path": field, "value": value}])
    return f"patches: {json.dumps([{'target': {'kind': kind}, 'patch': steps}])}\n"


def overlay(owner, more, top="gitops"):
    return {
        f"{top}/base/kustomization.yaml": "resources: [owner.yaml]\n",
        f"{top}/base/owner.yaml": owner,
        f"{top}/overlays/prod/kustomization.yaml": f"resources: [../../base]\n{more}",
    }


def parent_chart(template, values="", **more):
    return {
        "parent/Chart.yaml": "apiVersion: v2\nname: parent\nversion: 1.0.0\n",
        "parent/values.yaml": values,
        "parent/templates/owner.yaml": template,
        **{f"parent/values-{name}.yaml": text for name, text in more.items()},
    }


def argo_path(folder):
    return patch("Application", "/spec/source/path", folder)


def flux_path(folder):
    return patch("Kustomization", "/spec/path", folder)


TEMPLATED_APP = app("PATH").replace("PATH", "{{ .Values.path }}")
TEMPLATED_RELEASE = release("PATH").replace("PATH", "{{ .Values.path }}")
REPLACEMENT = """\
configMapGenerator: [{name: where, literals: [path=app]}]
replacements:
- source: {kind: ConfigMap, name: where, fieldPath: data.path}
  targets: [{select: {kind: Application}, fieldPaths: [spec.source.path]}]
"""
COMPONENT = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\n"
CHILDREN = {"children/kustomization.yaml": "resources: [a.yaml]\n", "children/a.yaml": app("app")}
SELF_MANAGED = {
    "gitops/base/kustomization.yaml": "resources: [owner.yaml, shop.yaml]\n",
    "gitops/base/shop.yaml": app("app"),
}
OWN_PATH = argo_path("gitops/overlays/prod").replace('"kind":', '"name": "root", "kind":')

FOLDER_OWNERS = {
    "a patch": (overlay(app("CHANGEME"), argo_path("app")), "Application shop (prod)"),
    "a component": (
        overlay(app("CHANGEME"), "components: [../../where]\n")
        | {"gitops/where/kustomization.yaml": COMPONENT + argo_path("app")},
        "Application shop (prod)",
    ),
    "a replacement": (overlay(app("CHANGEME"), REPLACEMENT), "Application shop (prod)"),
    "a patch over Flux's default, the root": (
        overlay(flux_kustomization("shop", "./"), flux_path("./app")),
        "Kustomization shop (prod)",
    ),
    "a Flux variable": (
        {
            "clusters/prod/all.yaml": flux_kustomization(
                "all", "./flux", postBuild={"substitute": {"WHERE": "app"}}, targetNamespace="flux"
            ),
            "flux/shop.yaml": flux_kustomization("shop", "./${WHERE}"),
        },
        "Kustomization flux/shop (prod)",
    ),
    "a patch that leads to an overlay of owners": (
        overlay(app("CHANGEME", "root"), argo_path("children")) | CHILDREN,
        "Application shop (prod)",
    ),
    "a patch that leads to a folder of owners": (
        overlay(app("CHANGEME", "root"), argo_path("children")) | {"children/a.yaml": app("app")},
        "Application shop (prod)",
    ),
    "a patch that leads to owners among examples": (
        overlay(app("CHANGEME", "root"), argo_path("examples")) | {"examples/a.yaml": app("app")},
        "Application shop (prod)",
    ),
    "a patch that leads back to its own overlay": (
        overlay(app("CHANGEME", "root"), OWN_PATH) | SELF_MANAGED,
        "Application shop (prod)",
    ),
    "a placeholder that names a folder of owners": (
        overlay(app("children", "root"), argo_path("other"))
        | {"children/a.yaml": app("app"), "other/empty.yaml": ""},
        "Application shop",
    ),
    "a chart": (parent_chart(TEMPLATED_APP, "path: app\n"), "Application shop"),
    "a chart with production's values": (
        parent_chart(TEMPLATED_APP, "path: CHANGEME\n", prod="path: app\n"),
        "Application shop (prod)",
    ),
    "a chart that computes the version": (
        parent_chart(
            app("app").replace("argoproj.io/v1alpha1", "{{ .Values.api }}"),
            "api: argoproj.io/v1alpha1\n",
        ),
        "Application shop",
    ),
    "a chart that computes the kind": (
        parent_chart(app("app").replace("Application", '{{ "application" | title }}')),
        "Application shop",
    ),
    "a chart's named template": (
        parent_chart('{{ include "owner" . }}')
        | {"parent/templates/_owner.tpl": '{{ define "owner" }}\n' + app("app") + "{{ end }}"},
        "Application shop",
    ),
    "a chart that an Application installs": (
        parent_chart(TEMPLATED_APP, "path: app\n") | {"prod/root.yaml": app("parent", "root")},
        "Application shop (prod)",
    ),
    "a chart that installs itself": (
        parent_chart(f"{TEMPLATED_APP}---\n{app('parent', 'root')}", "path: app\n"),
        "Application shop",
    ),
    "a chart that a HelmRelease installs": (
        parent_chart(TEMPLATED_APP, "path: CHANGEME\n")
        | overlay(release("./parent", values={"path": "app"}), ""),
        "Application shop/shop (prod)",
    ),
    "a chart that a patched HelmRelease installs": (
        parent_chart(TEMPLATED_APP, "path: app\n")
        | overlay(release("CHANGEME"), patch("HelmRelease", "/spec/chart/spec/chart", "./parent")),
        "Application shop/shop (prod)",
    ),
}
CHART_OWNERS = {
    "a patch": (
        overlay(
            release("CHANGEME"), patch("HelmRelease", "/spec/chart/spec/chart", "charts/web-shop")
        ),
        "HelmRelease shop/shop (prod)",
    ),
    "a Flux variable": (
        {
            "clusters/prod/all.yaml": flux_kustomization(
                "all", "./flux", postBuild={"substitute": {"APP": "web-shop"}}
            ),
            "flux/shop.yaml": release("./charts/${APP}"),
        },
        "HelmRelease shop/shop (prod)",
    ),
    "a chart that makes a HelmRelease": (
        parent_chart(TEMPLATED_RELEASE, "path: charts/web-shop\n"),
        "HelmRelease shop/shop",
    ),
    "a chart that makes an Application": (
        parent_chart(TEMPLATED_APP, "path: charts/web-shop\n"),
        "Application shop",
    ),
}
CASES = {
    **{f"a folder, by {how}": (APP | files, name) for how, (files, name) in FOLDER_OWNERS.items()},
    **{f"a chart, by {how}": (CHART | files, name) for how, (files, name) in CHART_OWNERS.items()},
}


@pytest.mark.parametrize(("files", "target"), CASES.values(), ids=CASES)
def test_what_an_owner_deploys_is_its_target_and_no_other(report, files, target):
    result = report(files, edited(files, "tier: web", "tier: edge"))

    assert ([entry.targets for entry in result.plan], result.unchecked) == ([(target,)], ())
    assert [(found.rule, found.severity) for found in result.findings] == [
        ("immutable-field", "error")
    ]
    assert [entry.environments for entry in result.plan] == [("prod",) * ("prod" in target)]


@pytest.mark.parametrize(("files", "target"), CASES.values(), ids=CASES)
def test_a_placeholder_is_neither_a_target_nor_unchecked(report, files, target):
    result = report(NO_BUMPS, files)
    deployers = [entry.targets for entry in result.plan if entry.resource.startswith("Deployment")]

    assert (deployers, result.unchecked, result.findings) == ([(target,)], (), ())


def test_an_edit_to_the_patch_is_blamed(change):
    files = (
        APP
        | overlay(app("CHANGEME"), argo_path("app"))
        | {
            path.replace("app/", "other/"): text.replace("web", "edge")
            for path, text in APP.items()
        }
    )
    pull = change(files, edited(files, argo_path("app"), argo_path("other")))
    ((rule, _, line),) = pull.verdicts()

    assert (rule, line.partition(":")[0]) == (
        "immutable-field",
        "gitops/overlays/prod/kustomization.yaml",
    )


def test_a_fix_is_tried_below_an_owner_that_deploys_itself(change):
    files = FOLDER_OWNERS["a patch that leads back to its own overlay"][0]
    pull = change(files | APP | {"app/api.yaml": MEMBER}, {"app/api.yaml": BARE_MEMBER})
    result = pull.review()
    (finding,) = result.findings

    pull.assert_fix_clears(finding, result)


def test_a_values_file_that_is_patched_in(report):
    more = patch("HelmRelease", "/spec/chart/spec/valuesFiles", ["sizes/large.yaml"])
    files = CHART | overlay(release("charts/web-shop"), more) | {"sizes/large.yaml": "tier: old\n"}
    result = report(files, edited(files, "tier: old", "tier: new"))

    assert (result.targets, result.unchecked) == (("HelmRelease shop/shop (prod)",), ())


def test_a_source_that_is_patched_in(report, charts):
    spec = {"url": f"oci://{charts.host}/charts/shop", "ref": {"tag": "1.0.0"}}
    source = manifest("source.toolkit.fluxcd.io/v1", "OCIRepository", "registry", spec)
    written = helm_release(chartRef={"kind": "OCIRepository", "name": "CHANGEME"})
    files = overlay(written, patch("HelmRelease", "/spec/chartRef/name", "registry"))
    result = report(
        files | {"source.yaml": source}, {"source.yaml": source.replace("1.0.0", "2.0.0")}
    )

    assert "HelmRelease shop/shop (prod)" in result.targets


def test_a_chart_from_elsewhere_that_makes_applications(change, charts):
    template = app("PATH").replace("PATH", "{{ .Values.source.path }}")
    charts.publish(
        "3.0.0", packaged(chart("shop", version="3.0.0") | {"shop/templates/api.yaml": template})
    )
    helm = {"valuesObject": {"source": HERE | {"path": "app"}}}
    root = application(
        source={"repoURL": charts.url, "chart": "shop", "targetRevision": "3.0.0", "helm": helm}
    )
    files = APP | {"root.yaml": root.replace("  name: shop", "  name: root")}
    result = change(files, edited(APP, "web", "edge")).review(chart_hosts=(charts.host,))

    assert result.targets == ("Application shop/shop",)


def test_other_releases_are_not_rendered_on_the_way(change, monkeypatch):
    def folder(name):
        return {
            f"flux/{name}.yaml": flux_kustomization(name, f"./{name}"),
            f"{name}/kustomization.yaml": f"resources: [release.yaml]\nnamespace: {name}\n",
            f"{name}/release.yaml": release(f"./charts/{name}"),
            **chart(f"charts/{name}"),
        }

    built, run = [], sandbox.run
    monkeypatch.setattr(sandbox, "run", lambda *call: built.extend(call[2]) or run(*call))
    change(folder("one") | NO_BUMPS, folder("two")).review()

    assert {path.split("/")[-2] for path in built if path.endswith("release.yaml")} == {"two"}


@pytest.mark.parametrize("is_beside", [True, False])
def test_a_patch_to_a_source_reaches_its_release_or_is_unchecked(report, is_beside):
    spec = {"url": "oci://127.0.0.1:1/shop", "ref": {"tag": "0.1.0"}}
    source = manifest("source.toolkit.fluxcd.io/v1", "OCIRepository", "registry", spec)
    user = helm_release(chartRef={"kind": "OCIRepository", "name": "registry"})
    more = patch("OCIRepository", "/spec/ref/tag", "1.0.0")
    files = (
        overlay(f"{source}---\n{user}", more)
        if is_beside
        else overlay(source, more) | {"release.yaml": user}
    )
    (gap,) = report(files, edited(files, "1.0.0", "1.1.0")).unchecked

    assert (
        "is not fetched" if is_beside else "`HelmRelease shop/shop` is not followed"
    ) in gap.reason
