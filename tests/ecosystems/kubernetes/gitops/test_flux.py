"""Kustomizations and HelmReleases are rendered and applied as Flux does it."""

import hashlib
import json

import pytest

from bot.ecosystems.kubernetes.targets import found as survey
from tests.support.charts import (
    LOCAL_CHART,
    NO_BUMPS,
    SCHEMA,
    chart,
    flux_kustomization,
    flux_source,
    helm_release,
    manifest,
    packaged,
)
from tests.support.reviews import edited
from tests.support.samples import CONFIG_MAP, DEPLOYMENT

CHART = chart() | NO_BUMPS
REFUSED = "error immutable-field at "
AUTOSCALER = manifest(
    "autoscaling/v2",
    "HorizontalPodAutoscaler",
    "api",
    {"scaleTargetRef": {"kind": "Deployment", "name": "api"}, "maxReplicas": 9},
)
JOB = {"template": {"spec": {"containers": [{"name": "main", "image": "main"}]}}}


def release(**spec):
    return CHART | {"release.yaml": helm_release(chart=LOCAL_CHART, **spec)}


@pytest.mark.parametrize(("action", "rules"), [("install", ["render-failed"]), ("upgrade", [])])
def test_schema_validation_can_be_disabled_for_the_upgrade(outcome, action, rules):
    files = SCHEMA | release(**{action: {"disableSchemaValidation": True}})
    assert [line.split()[1] for line in outcome(files, "n: west", "n: 5")] == rules


def test_a_schema_that_refers_to_an_address_is_unchecked(outcome):
    files = release() | {"chart/values.schema.json": '{"$ref": "http://127.0.0.1:1/a.json"}'}
    (reason,) = outcome(files, "west", "east")
    assert "not checked against `values.schema.json`" in reason


@pytest.mark.parametrize(("is_literal", "rules"), [(False, ["render-failed"]), (True, [])])
def test_a_literal_value_is_not_parsed(outcome, is_literal, rules):
    reference = {"kind": "ConfigMap", "name": "notes", "valuesKey": "owner", "targetPath": "region"}
    files = release(valuesFrom=[reference | {"literal": is_literal}]) | {"notes.yaml": CONFIG_MAP}
    assert [line.split()[1] for line in outcome(files, "owner: shop", "owner: a,b")] == rules


@pytest.mark.parametrize(
    ("ref", "is_refused"),
    [
        ({"tag": "1.1.0", "semver": "2.x"}, True),
        ({"tag": "2.0.0", "semver": "1.x"}, False),
        ({"semver": "1.x", "digest": "of nightly"}, True),
        ({"semver": "*"}, True),
        ({"semver": "*", "semverFilter": "^1"}, False),
        ({"tag": "nightly"}, True),
        (None, True),
    ],
    ids=str,
)
def test_which_artifact_an_oci_repository_takes(outcome, charts, ref, is_refused):
    for reference in ("latest", "nightly"):
        charts.publish(reference, packaged(chart("shop", tier="edge")))
    if ref and "digest" in ref:
        nightly = charts.files["/v2/charts/shop/manifests/nightly"]
        ref = ref | {"digest": f"sha256:{hashlib.sha256(nightly).hexdigest()}"}
        charts.files[f"/v2/charts/shop/manifests/{ref['digest']}"] = nightly
    url = f"oci://{charts.host}/charts/shop"
    files = {
        "release.yaml": helm_release(chartRef={"kind": "OCIRepository", "name": "charts"}),
        "source.yaml": flux_source("OCIRepository", url=url, ref={"tag": "1.0.0"}),
    }
    head = {"source.yaml": flux_source("OCIRepository", url=url, **({"ref": ref} if ref else {}))}
    found = outcome(files, head=head, chart_hosts=(charts.host,))
    assert [line.startswith(REFUSED) for line in found] == [True] * is_refused


def test_flux_forces_conflicts(report):
    files = release(upgrade={"serverSideApply": "enabled"})
    files["chart/templates/scaler.yaml"] = AUTOSCALER
    counted = edited(files, "  selector:", "  replicas: 3\n  selector:")
    (finding,) = report(files, counted).findings
    assert "each apply undoes its scaling" in finding.message


@pytest.mark.parametrize(("name", "count"), [("a.*", 0), ("other", 1)])
def test_a_kustomization_leaves_ignored_fields_alone(outcome, name, count):
    ignore = [{"paths": ["/spec/replicas"], "target": {"kind": "Deployment", "name": name}}]
    files = {
        "flux/shop.yaml": flux_kustomization("shop", "./app", ignore=ignore),
        "app/api.yaml": DEPLOYMENT,
        "app/scaler.yaml": AUTOSCALER,
    }
    assert len(outcome(files, "  selector:", "  replicas: 3\n  selector:")) == count


def test_images_are_merged_field_by_field(outcome):
    files = {
        "flux/shop.yaml": flux_kustomization(
            "shop", "./app", images=[{"name": "main", "newName": "own", "newTag": "v2"}]
        ),
        "app/kustomization.yaml": "resources: [job.yaml]\nimages: [{name: main, newName: own}]",
        "app/job.yaml": manifest("batch/v1", "Job", "migrate", JOB),
    }
    assert outcome(files, "    newName: own\n", "") == []


@pytest.mark.parametrize(("strategy", "rules"), [("nohooks", []), ("combined", ["render-failed"])])
def test_whether_hooks_are_post_rendered(outcome, strategy, rules):
    patch = json.dumps([{"op": "remove", "path": "/spec/selector"}])
    renderer = {"kustomize": {"patches": [{"target": {"kind": "Pod"}, "patch": patch}]}}
    files = release(postRenderers=[renderer], postRenderStrategy=strategy)
    hook = manifest("batch/v1", "Job", "migrate", JOB, annotations={"helm.sh/hook": "pre-upgrade"})
    files["chart/templates/hook.yaml"] = hook
    assert [line.split()[1] for line in outcome(files, "kind: Pod", "kind: Job")] == rules


def test_common_metadata_reaches_a_releases_objects(outcome):
    files = release(commonMetadata={"annotations": {"helm.sh/resource-policy": "keep"}})
    claim = {"chart/templates/claim.yaml": manifest("v1", "PersistentVolumeClaim", "data", {})}
    assert outcome(files | claim, head=dict.fromkeys(claim)) == []
    assert len(outcome(release() | claim, head=dict.fromkeys(claim))) == 1


def test_no_namesake_is_lost(report):
    files = {"flux/all.yaml": flux_kustomization("all", "./parents")}
    for name in ("one", "two", "three"):
        files[f"parents/{name}.yaml"] = flux_kustomization(name, f"./{name}/flux")
        files[f"{name}/flux/shop.yaml"] = flux_kustomization("shop", f"./{name}/app")
        files[f"{name}/app/api.yaml"] = DEPLOYMENT.replace("name: api", f"name: {name}")
    findings = report(files, edited(files, "web", "edge")).findings
    assert [finding.targets[0][:18] for finding in findings] == ["Kustomization shop"] * 3


def test_what_lies_too_deep_is_unchecked(outcome, monkeypatch):
    monkeypatch.setattr(survey, "_MAX_DEPTH", 2)
    files = {f"{n}/next.yaml": flux_kustomization(f"k{n}", f"./{n + 1}") for n in range(3)}
    files["3/api.yaml"] = DEPLOYMENT
    assert any("objects deep" in line for line in outcome(files, "main:1", "main:2"))
