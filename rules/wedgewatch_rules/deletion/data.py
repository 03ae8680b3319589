"""The objects whose deletion takes data with it."""

from collections.abc import Iterable, Iterator

from bot.cluster.applier.removal import deletes_its_objects
from bot.model import CRD, DEPLOYERS, Kubernetes, KubernetesObject, Side, code_list
from wedgewatch_rules.shared.cloud_data import destroys_data
from wedgewatch_rules.shared.pods import CLAIM

LOSSES = {
    CLAIM: "the data on its volume",
    "Namespace": "everything in it",
    CRD: "every object of its kind",
}

_MAX_DEPTH = 10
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


def deployed_below(
    owner: KubernetesObject, side: Side, *, only_doomed: bool = False, depth: int = 0
) -> Iterator[KubernetesObject]:
    """What an owner deploys, and what those objects deploy in turn."""
    for obj in side.part(Kubernetes).deployed_by(owner) or ():
        if only_doomed and obj.outlives_owner:
            continue
        yield obj
        is_owner = obj.type in DEPLOYERS and obj.identity != owner.identity and depth < _MAX_DEPTH
        if is_owner and (not only_doomed or deletes_its_objects(obj)):
            yield from deployed_below(obj, side, only_doomed=only_doomed, depth=depth + 1)


def data_of(owner: KubernetesObject, side: Side) -> list[KubernetesObject]:
    """What holds data among all that is deleted with an owner's objects."""
    return list(filter(holds_data, deployed_below(owner, side, only_doomed=True)))


def is_certain_loss(data: Iterable[KubernetesObject]) -> bool:
    return any(not obj.provenance.doubt for obj in data)


def listed(objects: Iterable[KubernetesObject]) -> str:
    return code_list(dict.fromkeys(obj.label for obj in objects))


def protection_of(obj: KubernetesObject) -> str:
    """What must be merged before the removal, as the object of a verb."""
    annotation = _PROTECTIONS.get(obj.target.applier.tool)
    return (
        f"the annotation `{annotation}`"
        if annotation
        else "your applier's annotation against pruning"
    )
