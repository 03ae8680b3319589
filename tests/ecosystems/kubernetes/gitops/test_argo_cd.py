"""Applications and ApplicationSets are rendered and applied as Argo CD does it."""

import pytest

from bot.ecosystems.kubernetes.gitops.generators import failures
from tests.support.charts import NO_BUMPS, SCHEMA, TEMPLATE, application, chart, manifest
from tests.support.samples import DEPLOYMENT

CHART = chart() | NO_BUMPS
PLAIN = {"base/api.yaml": DEPLOYMENT}
BASE = PLAIN | {"base/kustomization.yaml": "resources: [api.yaml]\n"}
HERE = {"repoURL": "https://git.test/shop.git"}
REFUSED = "error immutable-field at "
IN_VALUES = REFUSED + "chart/values.yaml: tier: edge"
IN_MANIFEST = REFUSED + "base/api.yaml: matchLabels: {tier: edge}"


def app(path, spec=None, **source):
    return {"app.yaml": application(source=HERE | {"path": path} | source, **spec or {})}


def application_set(generator, source=None, **spec):
    template = {
        "metadata": {"name": "{{zone}}"},
        "spec": {
            "source": HERE | {"path": "base"} | (source or {}),
            "destination": {"namespace": "{{zone}}"},
        },
    }
    spec |= {"generators": [generator], "template": template}
    return {"set.yaml": manifest("argoproj.io/v1alpha1", "ApplicationSet", "all", spec)}


def test_only_an_objects_own_annotation_forces(outcome):
    spec = {"syncPolicy": {"syncOptions": ["Force=true", "Replace=true"]}}
    assert outcome(PLAIN | app("base", spec), "web", "edge") == [IN_MANIFEST]

    annotation = "  annotations: {argocd.argoproj.io/sync-options: 'Force=true,Replace=true'}\n"
    forced = {"base/api.yaml": DEPLOYMENT.replace("spec:", annotation + "spec:", 1)}
    assert IN_MANIFEST not in outcome(forced | app("base"), "web", "edge")


@pytest.mark.parametrize(
    "difference", [{"jsonPointers": ["/spec/selector"]}, {"jqPathExpressions": [".spec.selector"]}]
)
@pytest.mark.parametrize("is_respected", [True, False])
def test_an_ignored_field_is_not_sent(outcome, difference, is_respected):
    spec = {
        "ignoreDifferences": [{"group": "apps", "kind": "Deployment"} | difference],
        "syncPolicy": {"syncOptions": [f"RespectIgnoreDifferences={str(is_respected).lower()}"]},
    }
    labelled = {"base/api.yaml": DEPLOYMENT.replace("  labels: {", "  labels: {team: red, ")}
    found = outcome(labelled | app("base", spec), "matchLabels: {", "matchLabels: {team: red, ")
    assert len(found) == (0 if is_respected else 1)


@pytest.mark.parametrize(
    ("name", "is_read"), [("", True), ("-shop", True), ("-other", False)], ids=str
)
def test_a_source_file_is_merged_over_the_source(outcome, name, is_read):
    path = f"chart/.argocd-source{name}.yaml"
    files = CHART | app("chart", helm={"parameters": [{"name": "tier", "value": "own"}]})
    files[path] = "helm:\n  parameters:\n    - name: tier\n      value: old\n"
    found = outcome(files, ": old", ": new")
    assert (f"{REFUSED}{path}: value: new" in found) == is_read


def test_schema_validation_can_be_skipped(outcome):
    for skips, rules in ((False, ["render-failed"]), (True, [])):
        files = CHART | SCHEMA | app("chart", helm={"skipSchemaValidation": skips})
        assert [line.split()[1] for line in outcome(files, "n: west", "n: 5")] == rules


def test_a_file_parameter_is_a_value(outcome):
    helm = {"fileParameters": [{"name": "tier", "path": "../tier.txt"}]}
    files = CHART | app("chart", helm=helm) | {"tier.txt": "old"}
    assert outcome(files, head={"tier.txt": "new"}) == [REFUSED + "tier.txt: new"]
    assert outcome(files, head={"tier.txt": None})[0].startswith("error render-failed")


@pytest.mark.parametrize(
    ("helm", "condition"),
    [
        ({"namespace": "other"}, 'eq .Release.Namespace "other"'),
        ({"kubeVersion": "1.27.3"}, 'eq .Capabilities.KubeVersion.Version "v1.27.3"'),
        ({"apiVersions": ["shop.test/v1"]}, '.Capabilities.APIVersions.Has "shop.test/v1"'),
    ],
)
def test_what_it_says_of_the_cluster_reaches_helm(outcome, helm, condition):
    files = CHART | {
        "chart/templates/api.yaml": f"{{{{ if {condition} }}}}\n{TEMPLATE}{{{{ end }}}}"
    }
    assert outcome(files | app("chart"), "tier: web", "tier: edge") == []
    assert outcome(files | app("chart", helm=helm), "tier: web", "tier: edge") == [IN_VALUES]


@pytest.mark.parametrize("variable", ["$ARGOCD_APP_NAME", "${ARGOCD_APP_NAMESPACE}"])
def test_build_variables_are_filled_in(outcome, variable):
    by_helm = CHART | app("chart", helm={"parameters": [{"name": "tier", "value": "shop"}]})
    assert outcome(by_helm, "value: shop", f"value: {variable}") == []
    by_kustomize = BASE | app("base", kustomize={"commonLabels": {"team": "shop"}})
    assert outcome(by_kustomize, "team: shop", f"team: {variable}") == []
    assert len(outcome(by_kustomize, "team: shop", f"team: {variable}-2")) == 1


def test_a_build_variable_in_an_image_is_filled_in(outcome):
    job = {"template": {"spec": {"containers": [{"name": "main", "image": "main"}]}}}
    files = BASE | {"base/api.yaml": manifest("batch/v1", "Job", "migrate", job)}
    files |= app("base", kustomize={"images": ["main=shop:1"]})
    assert outcome(files, "=shop:1", "=$ARGOCD_APP_NAME:1") == []
    assert outcome(files, "=shop:1", "=$ARGOCD_APP_NAME:2")[0].startswith(REFUSED)


def test_a_directory_block_of_zero_values_names_no_tool(outcome):
    files = CHART | app("chart", directory={"recurse": False, "jsonnet": {}})
    assert outcome(files, "tier: web", "tier: edge") == [IN_VALUES]


def test_a_kustomization_wins_over_a_chart_beside_it(outcome):
    files = BASE | NO_BUMPS | app("base")
    files["base/Chart.yaml"] = "apiVersion: v2\nname: shop\nversion: 1.0.0\n"
    assert outcome(files, "web", "edge") == [IN_MANIFEST]


@pytest.mark.parametrize("more", [{"chart": "shop"}, {"path": "."}])
def test_an_oci_address_names_the_whole_artifact(outcome, charts, more):
    source = {"repoURL": f"oci://{charts.host}/charts/shop", "targetRevision": "1.0.0"} | more
    files = {"app.yaml": application(source=source)}
    found = outcome(files, "1.0.0", "2.0.0", chart_hosts=(charts.host,))
    assert found == [REFUSED + "app.yaml: targetRevision: 2.0.0"]


def test_another_revision_is_unchecked(outcome):
    assert outcome(PLAIN | app("base", targetRevision="v1.0"), "v1.0", "v2.0") == [
        "it now takes `v2.0` of `git.test/shop`, which this commit does not show"
    ]


ZONES = {"list": {"elements": [{"zone": "east", "size": "big"}, {"zone": "west"}]}}


@pytest.mark.parametrize(
    ("requirement", "zone"),
    [
        ({"key": "zone", "operator": "In", "values": ["west"]}, "west"),
        ({"key": "zone", "operator": "NotIn", "values": ["west"]}, "east"),
        ({"key": "size", "operator": "Exists"}, "east"),
        ({"key": "size", "operator": "DoesNotExist"}, "west"),
    ],
)
def test_a_generators_selector_has_expressions(report, requirement, zone):
    files = PLAIN | application_set(ZONES | {"selector": {"matchExpressions": [requirement]}})
    (finding,) = report(files, {"base/api.yaml": DEPLOYMENT.replace("web", "edge")}).findings
    assert finding.targets == (f"Application {zone}",)


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (application_set({"crystalBall": {}}), "`crystalBall` generator is not"),
        (application_set({"git": HERE | {"files": [{"path": "*.json"}]}}), "finds nothing"),
        (application_set(ZONES, {"kustomize": {"namePrefix": "{{id}}"}}), "`namePrefix` has a"),
    ],
    ids=["generator", "no files", "parameter"],
)
def test_a_template_that_is_not_expanded_in_full_is_unchecked(outcome, files, reason):
    found = outcome(BASE | files, "namespace: '{{zone}}'", "namespace: '{{zone}}'\n        name: a")
    assert any(reason in line for line in found), found


def test_applications_past_the_limit_are_unchecked(outcome, monkeypatch):
    monkeypatch.setattr(failures, "MAX_ROWS", 1)
    (reason,) = outcome(PLAIN | application_set(ZONES), "zone: west", "zone: north")
    assert "more than the limit" in reason


JSONNET = {
    "base/main.jsonnet": "function(tier) [import 'api.libsonnet', "
    "(import 'notes.libsonnet')(tier)]",
    "base/notes.libsonnet": "function(tier) "
    "{apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: 'n'}, data: {t: tier}}",
    "lib/api.libsonnet": "std.parseYaml("
    "std.strReplace(importstr '../api.txt', 'web', std.extVar('x')))",
    "api.txt": DEPLOYMENT,
} | app(
    "base",
    directory={
        "jsonnet": {
            "libs": ["lib"],
            "extVars": [{"name": "x", "value": "old"}],
            "tlas": [{"name": "tier", "value": "'a' + 'b'", "code": True}],
        }
    },
)


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        ("value: old", "value: new", [REFUSED + "app.yaml: value: new"]),
        ("shop/main:1", "shop/main:2", []),
        ("{t: tier}}", "{t: tier}", ["error render-failed at base/notes.libsonnet"]),
        ("'../api.txt'", "'/etc/hostname'", ["error render-failed at lib/api.libsonnet"]),
    ],
    ids=["a variable", "an import", "bad syntax", "a file of the host"],
)
def test_jsonnet_is_evaluated(outcome, old, new, found):
    lines = outcome(JSONNET, old, new)
    assert [line[: len(start)] for line, start in zip(lines, found, strict=True)] == found


def test_jsonnet_that_never_ends_is_unchecked(outcome):
    files = app("base") | {"base/main.jsonnet": "[]"}
    endless = "local f(n) = if n == 0 then 0 else f(n - 1) + f(n - 1); f(99)"
    (reason,) = outcome(files, "[]", endless, timeout_s=1)
    assert "more than the limit of 1 s" in reason
