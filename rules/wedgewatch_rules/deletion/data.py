"""The objects whose deletion takes data with it."""

from collections.abc import Iterable

from bot.model import CRD, Change, KubernetesObject, Review, code_list
from wedgewatch_rules.config_connector.ownership import destroys_data
from wedgewatch_rules.workloads.pods import CLAIM

LOSSES = {
    CLAIM: "the data on its volume",
    "Namespace": "everything in it",
    CRD: "every object of its kind",
}

_PROTECTIONS = {
    "helm": "helm.sh/resource-policy: keep",
    "argo-cd": "argocd.argoproj.io/sync-options: Prune=false",
    "flux": "kustomize.toolkit.fluxcd.io/prune: disabled",
}


def holds_data(obj: KubernetesObject) -> bool:
    policy = obj.at("spec.persistentVolumeClaimRetentionPolicy.whenDeleted")
    return (
        obj.type in LOSSES
        or destroys_data(obj)
        or (policy.text == "Delete" and bool(obj.at("spec.volumeClaimTemplates").children()))
    )


def listed(objects: Iterable[KubernetesObject]) -> str:
    return code_list(dict.fromkeys(it.label for it in objects))


def protection_of(obj: KubernetesObject) -> str:
    """What must be merged before the removal, as the object of a verb."""
    annotation = _PROTECTIONS.get(obj.target.applier.tool)
    return (
        f"the annotation `{annotation}`"
        if annotation
        else "your applier's annotation against pruning"
    )


def is_deleted(change: Change[KubernetesObject], review: Review) -> bool:
    obj, after = change.before, change.after
    if obj is None or not obj.is_pruned:
        return False
    if after:
        is_helms = obj.target.applier.tool == "helm" and obj.target.name == after.target.name
        return is_helms and (after.provenance.in_crds_folder or after.is_hook)
    twins = obj.neighbours_among(
        it for it in review.head.objects(obj.type) if it.identity == obj.identity
    )
    if any(
        it.target.is_loose == obj.target.is_loose
        for it in twins
        if obj.target.applier.tool != "helm"
    ):
        return False
    if review.head.has_target(obj.target):
        return True
    # A removed Argo CD or Flux object has a rule of its own, and a chart's installs outlive it.
    return not (
        obj.target.is_declared or obj.provenance.chart or obj.source.path in review.head.paths
    )
