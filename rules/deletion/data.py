"""The objects whose deletion takes data with it."""

from collections.abc import Iterable

from bot.model import CRD, KubernetesObject, code_list
from rules.workloads.pods import CLAIM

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
    return obj.type in LOSSES or (
        policy.text == "Delete" and bool(obj.at("spec.volumeClaimTemplates").children())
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
