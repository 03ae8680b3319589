"""What an applier does with an object that its Target no longer holds."""

from collections.abc import Iterable

from bot.model import (
    APPLICATION,
    APPLICATION_SET,
    DEPLOYERS,
    HELM_RELEASE,
    RESOURCE_SET,
    Depth,
    Kubernetes,
    KubernetesObject,
    Side,
)


def why_it_may_stay(obj: KubernetesObject, head: Side) -> str:
    """As a clause. Empty where its applier prunes it."""
    if not obj.is_pruned:
        return "it is no longer declared, and is not pruned"
    if _has_twin(obj, head):
        return "another Target still deploys it"
    if head.has_target(obj.target):
        return ""
    is_unlisted = obj.source.path in head.paths and not obj.target.is_loose
    if obj.target.is_declared or obj.provenance.chart or is_unlisted:
        return "its Target is gone, which does not delete what it deployed"
    return ""


def leaves_its_release(before: KubernetesObject, after: KubernetesObject) -> bool:
    """Helm deletes what moves into `crds/` or becomes a hook, as it does what is removed."""
    is_helms = before.target.applier.tool == "helm" and before.target.name == after.target.name
    return is_helms and before.is_pruned and (after.provenance.in_crds_folder or after.is_hook)


def is_handed_over(before: KubernetesObject, after: KubernetesObject, head: Side) -> bool:
    """Whether it moves to another Target from one that stays, and that may prune it first."""
    has_moved = before.target.is_declared and before.target.name != after.target.name
    return has_moved and before.is_pruned and head.has_target(before.target)


def goes_with_its_release(obj: KubernetesObject, head: Side) -> bool:
    """Whether Flux uninstalls its release, to install it anew."""
    return obj.provenance.installation is not None and any(
        map(obj.is_reinstalled_as, head.beside(obj))
    )


def taken_along(
    removed: Iterable[KubernetesObject], base: Side, head: Side
) -> set[KubernetesObject]:
    """What the pruned Argo CD and Flux objects among them delete as they go, at any depth."""
    owners = [obj for obj in removed if obj.type in DEPLOYERS and not why_it_may_stay(obj, head)]
    taken: set[KubernetesObject] = set()
    while owners:
        owner = owners.pop()
        deployed = base.part(Kubernetes).deployed_by(owner) if deletes_its_objects(owner) else None
        doomed = [obj for obj in deployed or () if not (obj.outlives_owner or obj in taken)]
        taken.update(doomed)
        owners += (obj for obj in doomed if obj.type in DEPLOYERS)
    return taken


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
    if owner.type == RESOURCE_SET:
        switch = owner.at("metadata.annotations")["fluxcd.controlplane.io/reconcile"]
        return switch.text != "disabled"
    if spec["suspend"].value is True:
        return False
    policy = spec["deletionPolicy"].text or "MirrorPrune"
    return owner.type == HELM_RELEASE or (
        spec["prune"].value is True if policy == "MirrorPrune" else policy != "Orphan"
    )


def _has_twin(obj: KubernetesObject, head: Side) -> bool:
    # Helm deletes what leaves a release, whoever else applies it.
    if obj.target.applier.tool == "helm":
        return False
    namesakes = obj.neighbours_among(
        other for other in head.at_hand(obj.type) if other.name == obj.name
    )
    if any(
        other.identity == obj.identity and other.target.is_loose == obj.target.is_loose
        for other in namesakes
    ):
        return True
    # The files of an untouched Target are at hand as loose ones. Only a render says where they go.
    if not (obj.target.is_declared and any(other.target.is_loose for other in namesakes)):
        return False
    found = head.environment_of(obj).find(
        obj.type, name=obj.name, namespace=obj.namespace, depth=Depth.OWN_FILES
    )
    return any(
        (other.identity, other.environment) == (obj.identity, obj.environment)
        and other.target.is_declared
        for other in found.resources
    )
