"""The objects whose deletion takes data with it."""

from collections.abc import Iterable, Iterator

from bot.model import (
    APPLICATION,
    APPLICATION_SET,
    CRD,
    DEPLOYERS,
    HELM_RELEASE,
    Change,
    Kubernetes,
    KubernetesObject,
    Review,
    Side,
    code_list,
)
from wedgewatch_rules.config_connector.ownership import destroys_data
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


def deletes_its_objects(owner: KubernetesObject) -> bool:
    """Whether an Argo CD or Flux object takes what it deployed with it."""
    spec = owner.at("spec")
    if owner.type == APPLICATION:
        finalizers, options = owner.at("metadata.finalizers"), spec.at("syncPolicy.syncOptions")
        is_cascading = any(
            name.startswith("resources-finalizer.argocd") for name in finalizers.texts
        )
        return is_cascading and {"Delete=false", "Delete=confirm"}.isdisjoint(options.texts)
    if owner.type == APPLICATION_SET:
        return spec.at("syncPolicy.preserveResourcesOnDeletion").value is not True
    if spec["suspend"].value is True:
        return False
    policy = spec["deletionPolicy"].text or "MirrorPrune"
    return owner.type == HELM_RELEASE or (
        spec["prune"].value is True if policy == "MirrorPrune" else policy != "Orphan"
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
    return code_list(dict.fromkeys(it.label for it in objects))


def protection_of(obj: KubernetesObject) -> str:
    """What must be merged before the removal, as the object of a verb."""
    annotation = _PROTECTIONS.get(obj.target.applier.tool)
    return (
        f"the annotation `{annotation}`"
        if annotation
        else "your applier's annotation against pruning"
    )


def _goes_with_its_release(obj: KubernetesObject, review: Review) -> bool:
    """A release that Flux installs anew has a rule of its own."""
    return obj.provenance.installation is not None and any(
        map(obj.is_reinstalled_as, review.head.beside(obj))
    )


def is_deleted(change: Change[KubernetesObject], review: Review) -> bool:
    obj, after = change.before, change.after
    if obj is None or not obj.is_pruned:
        return False
    if after:
        is_helms = obj.target.applier.tool == "helm" and obj.target.name == after.target.name
        return is_helms and (after.provenance.in_crds_folder or after.is_hook)
    if _goes_with_its_release(obj, review):
        return False
    twins = obj.neighbours_among(
        it for it in review.head.at_hand(obj.type) if it.identity == obj.identity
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
