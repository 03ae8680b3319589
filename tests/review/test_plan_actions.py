"""What the Plan says of a Kubernetes object, given its applier and the server."""

import pytest

from tests.support.charts import (
    LOCAL_CHART,
    NO_BUMPS,
    application,
    chart,
    flux_kustomization,
    helm_release,
    manifest,
)
from tests.support.pulumi import project
from tests.support.reviews import edited
from tests.support.samples import CONFIG_MAP, DEPLOYMENT, MEMBER, SETTINGS

CLAIM = manifest(
    "v1",
    "PersistentVolumeClaim",
    "data",
    {"storageClassName": "standard", "resources": {"requests": {"storage": "1Gi"}}},
)
QUEUE = manifest("example.com/v1", "Queue", "orders", {"engine": "kafka"})
CRD = """\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: queues.example.com}
spec:
  group: example.com
  names: {kind: Queue, plural: queues}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          properties:
            spec:
              properties:
                engine: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}
"""
STATEFUL_SET = manifest("apps/v1", "StatefulSet", "db", {"serviceName": "db"})


def under_flux(*objects, **spec):
    files = {f"app/{number}.yaml": text for number, text in enumerate(objects)}
    return files | {"flux.yaml": flux_kustomization("app", "./app", **({"prune": True} | spec))}


def annotated(text, annotation):
    return text.replace("metadata:\n", f"metadata:\n  annotations: {{{annotation}}}\n", 1)


def actions(report):
    return {entry.resource: entry.action for entry in report.plan}


def rules(report):
    return [finding.rule for finding in report.findings]


@pytest.mark.parametrize(
    ("objects", "old", "new", "field"),
    [
        ([DEPLOYMENT], "web", "edge", "spec.selector"),
        ([QUEUE, CRD], "kafka", "nats", "spec.engine"),
        ([MEMBER], "workloadIdentityUser", "viewer", "spec.role"),
        ([CRD], "name: v1", "name: v2", "spec.versions"),
        (
            [STATEFUL_SET],
            "serviceName: db",
            "serviceName: db\n  updateStrategy: {type: OnDelete}",
            "spec.updateStrategy.rollingUpdate",
        ),
    ],
)
def test_a_refused_update_is_a_replacement_only_where_it_is_forced(
    report, objects, old, new, field
):
    forced, plain = under_flux(*objects, force=True), under_flux(*objects)
    (replaced,) = report(forced, edited(forced, old, new)).plan
    refused = report(plain, edited(plain, old, new))

    assert replaced.action == "replace"
    assert f"the server refuses the edit to `{field}`" in replaced.reason
    assert list(actions(refused).values()) == ["update"]
    assert refused.conclusion == "failure"


def test_argo_cd_forces_too(report):
    files = {"api.yaml": annotated(DEPLOYMENT, "argocd.argoproj.io/sync-options: Force=true")}

    assert actions(report(files, edited(files, "web", "edge"))) == {"Deployment api": "replace"}


def test_pulumi_replaces_what_the_server_would_refuse(report):
    program = """
    import * as k8s from "@pulumi/kubernetes";
    const labels = {tier: "web"};
    new k8s.apps.v1.Deployment("api", {
        spec: {selector: {matchLabels: labels}, template: {metadata: {labels}}},
    });
    """
    files = project("nodejs", program)
    result = report(files, edited(files, "web", "edge"))

    (entry,) = result.plan
    assert (entry.action, rules(result)) == ("replace", [])
    assert "spec.selector" in entry.reason


def test_force_leaves_an_accepted_update_an_update(report):
    files = under_flux(DEPLOYMENT, force=True)

    assert actions(report(files, edited(files, "main:1", "main:2"))) == {"Deployment api": "update"}


def test_a_forced_edit_of_a_teams_immutable_field_is_a_replacement(report):
    row = "immutable-fields: [{kind: Queue.example.com, paths: [spec.engine]}]\n"
    files = under_flux(QUEUE, force=True) | {SETTINGS: row}

    assert actions(report(files, edited(files, "kafka", "nats"))) == {"Queue orders": "replace"}


def test_the_claim_that_a_finding_says_is_recreated_is_replaced(report):
    files = under_flux(CLAIM, force=True)
    result = report(files, edited(files, "standard", "ssd"))

    assert rules(result) == ["recreate-loses-data"]
    assert actions(result) == {"PersistentVolumeClaim data": "replace"}


def test_force_does_not_get_a_claim_past_a_class_that_cannot_expand(report):
    fixed = "apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata: {name: standard}\n"
    files = under_flux(CLAIM, fixed, force=True)
    result = report(files, edited(files, "1Gi", "2Gi"))

    assert rules(result) == ["immutable-field"]
    assert actions(result) == {"PersistentVolumeClaim data": "update"}


def test_what_is_made_anew_keeps_nothing_that_an_update_would_leave(report):
    spec = {"selector": {"matchLabels": {"tier": "web"}}}
    pod = {"metadata": {"labels": {"tier": "web"}}, "spec": {"serviceAccountName": "api"}}
    before = manifest("apps/v1", "Deployment", "api", spec | {"template": pod})
    after = before.replace("serviceAccountName: api", "hostname: api")
    files = under_flux(before, force=True)

    assert rules(report(files, {"app/0.yaml": after})) == ["update-ignored"]
    assert rules(report(files, {"app/0.yaml": after.replace("web", "edge")})) == []


@pytest.mark.parametrize("instruction", ["ssa: IfNotPresent", "ssa: Ignore", "reconcile: disabled"])
def test_what_is_never_updated_changes_nothing(report, instruction):
    files = under_flux(annotated(DEPLOYMENT, f"kustomize.toolkit.fluxcd.io/{instruction}"))
    result = report(files, edited(files, "main:1", "main:2"))

    assert (result.plan, result.restarts, result.unchanged) == ((), (), ("app/0.yaml",))


def test_an_edit_to_an_ignored_field_is_neither_sent_nor_forced(report):
    files = under_flux(STATEFUL_SET, force=True, ignore=[{"paths": ["/spec/serviceName"]}])
    alone = edited(files, "serviceName: db", "serviceName: pg")
    with_another = edited(files, "serviceName: db", "serviceName: pg\n  replicas: 2")

    assert actions(report(files, alone)) == {}
    assert actions(report(files, with_another)) == {"StatefulSet db": "update"}


def test_an_object_with_a_generated_name_is_created_again(report):
    files = {"notes.yaml": CONFIG_MAP.replace("name:", "generateName:")}

    assert actions(report(files, edited(files, "shop", "bank"))) == {"ConfigMap notes": "create"}


@pytest.mark.parametrize(
    ("policy", "expected"), [("CreateReplace", ["update"]), ("Skip", []), (None, ["unknown"])]
)
def test_a_crd_that_helm_does_not_upgrade_is_no_update(report, policy, expected):
    release = helm_release(chart=LOCAL_CHART, upgrade={"crds": policy})
    files = chart() | NO_BUMPS | {"chart/crds/queues.yaml": CRD}
    files |= {"release.yaml": release} if policy else {}
    result = report(files, edited(files, "type: string", "type: string, description: Which"))

    assert list(actions(result).values()) == expected


def test_a_crd_that_moves_out_of_the_templates_is_deleted(report):
    files = chart() | NO_BUMPS | {"chart/templates/queues.yaml": CRD}
    result = report(files, {"chart/templates/queues.yaml": None, "chart/crds/queues.yaml": CRD})

    assert "data-object-pruned" in rules(result)
    assert list(actions(result).values()) == ["delete"]


def test_deleting_a_chart_deletes_none_of_its_installs(report):
    result = report(chart() | NO_BUMPS, dict.fromkeys(chart()))

    assert actions(result) == {"Deployment api": "unknown"}


@pytest.mark.parametrize("other_edits", [{}, {"two/notes.yaml": CONFIG_MAP}])
def test_what_another_target_still_deploys_is_not_deleted(report, other_edits):
    owners = (flux_kustomization(name, f"./{name}", prune=True) for name in ("one", "two"))
    files = {"flux.yaml": "---\n".join(owners), "one/api.yaml": DEPLOYMENT, "one/data.yaml": CLAIM}
    alone = report(files | {"two/db.yaml": STATEFUL_SET}, {"one/data.yaml": None})
    shared = report(files | {"two/data.yaml": CLAIM}, {"one/data.yaml": None} | other_edits)

    assert (actions(alone), rules(alone)) == (
        {"PersistentVolumeClaim data": "delete"},
        ["data-object-pruned"],
    )
    assert (actions(shared)["PersistentVolumeClaim data"], rules(shared)) == ("unknown", [])


def test_what_moves_between_two_targets_may_be_pruned_first(report):
    owners = (flux_kustomization(name, f"./{name}", prune=True) for name in ("one", "two"))
    files = {"flux.yaml": "---\n".join(owners), "one/api.yaml": DEPLOYMENT, "one/data.yaml": CLAIM}
    result = report(
        files | {"two/db.yaml": STATEFUL_SET}, {"one/data.yaml": None, "two/data.yaml": CLAIM}
    )

    assert rules(result) == ["data-object-pruned"]
    assert actions(result) == {"PersistentVolumeClaim data": "unknown"}


@pytest.mark.parametrize(
    ("finalizers", "action", "found"),
    [
        ("[resources-finalizer.argocd.argoproj.io]", "delete", ["gitops-owner-renamed"]),
        ("[]", "unknown", []),
    ],
)
def test_a_removed_owner_takes_its_objects_only_if_it_cascades(report, finalizers, action, found):
    owner = application(
        source={"repoURL": "https://127.0.0.1/shop.git", "path": "app"},
        syncPolicy={"automated": {"prune": True}},
    ).replace("metadata:\n", f"metadata:\n  finalizers: {finalizers}\n")
    result = report({"argo/shop.yaml": owner, "app/data.yaml": CLAIM}, {"argo/shop.yaml": None})

    assert rules(result) == found
    assert actions(result) == {
        "Application shop": "delete",
        "PersistentVolumeClaim shop/data": action,
    }


@pytest.mark.parametrize(("policy", "action"), [("Delete", "replace"), ("Orphan", None)])
def test_a_renamed_owner_has_its_objects_made_anew_unless_it_orphans_them(report, policy, action):
    files = under_flux(CLAIM, deletionPolicy=policy)
    result = report(files, edited(files, "name: app", "name: shop"))

    assert actions(result).get("PersistentVolumeClaim data") == action
    assert rules(result) == ["gitops-owner-renamed"] * bool(action)
