"""An Argo CD or Flux object is renamed or removed, and takes what it deployed with it.

To its parent, a rename is a deletion and a creation. A Flux Kustomization that prunes, a
HelmRelease and an Application with the resources finalizer each delete their objects as they go.

```diff
 kind: Kustomization
 metadata:
-  name: shop
+  name: shop-apps
 spec:
   prune: true
```

**What to do.** In a change of its own, set `deletionPolicy: Orphan` on the Kustomization, suspend
the HelmRelease, or take the finalizer off the Application. Rename it once that has applied.

A rename is an error where claims, Namespaces or CRDs go with it, and otherwise a warning. A
removal is one warning that lists the data.

**Not reported.** An owner that leaves its objects, a parent that does not prune, and the removal of
an owner that deploys no data.

**Sources.** [flux2#3316](https://github.com/fluxcd/flux2/issues/3316),
[Argo CD: app deletion](https://argo-cd.readthedocs.io/en/stable/user-guide/app_deletion/)
"""

from collections.abc import Iterator

from bot.model import (
    APPLICATION,
    APPLICATION_SET,
    DEPLOYERS,
    FLUX_KUSTOMIZATION,
    HELM_RELEASE,
    Change,
    Effect,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    Side,
    Step,
    When,
    code,
)
from wedgewatch_rules.deletion.data import holds_data, listed
from wedgewatch_rules.gitops.owners import heir_of

rule = Rule("gitops-owner-renamed", __doc__, Severity.ERROR, Effect.DESTROYS)

_REMEDIES = {
    FLUX_KUSTOMIZATION: "set `deletionPolicy: Orphan` on",
    HELM_RELEASE: "set `suspend: true` on",
    APPLICATION: "take the resources finalizer off",
    APPLICATION_SET: "set `preserveResourcesOnDeletion: true` on",
}
_MAX_DEPTH = 10


@rule.on_change(KubernetesObject, *DEPLOYERS)
def takes_its_objects(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    owner = change.resource
    # Where the parent goes too, the finding is the parent's.
    has_parent = owner.target.is_loose or review.head.has_target(owner.target)
    if change.after or not (has_parent and owner.is_pruned and _deletes_its_objects(owner)):
        return
    data, heir, label = (
        list(_data_of(owner, review.base)),
        heir_of(owner, review),
        code(owner.label),
    )
    remedy = f"{_REMEDIES[owner.type]} {label}"
    if heir:
        loss = f"{listed(data)} and all else that it deployed" if data else "all that it deployed"
        message = (
            f"{label} becomes {code(heir.label)}. As it goes, it deletes {loss}. First {remedy}."
        )
        step = Step(When.BEFORE_MERGE, f"In a change of its own, {remedy}, and let that apply.")
        is_certain = data and not owner.target.applier.assumed
        field = heir.at("metadata.name" if heir.name != owner.name else "metadata.namespace")
        yield Problem(
            field,
            message,
            owner.label,
            severity=None if is_certain else Severity.WARNING,
            steps=(step,),
        )
    elif data:
        message = (
            f"Removing {label} deletes {listed(data)}, with their data. If that is not meant, "
            f"first {remedy}."
        )
        yield Problem(owner.at("metadata.name"), message, severity=Severity.WARNING)


def _deletes_its_objects(owner: KubernetesObject) -> bool:
    spec = owner.at("spec")
    if owner.type == APPLICATION:
        return any(
            it.startswith("resources-finalizer.argocd")
            for it in owner.at("metadata.finalizers").texts
        )
    if owner.type == APPLICATION_SET:
        return spec.at("syncPolicy.preserveResourcesOnDeletion").value is not True
    if spec["suspend"].value is True:
        return False
    policy = spec["deletionPolicy"].text or "MirrorPrune"
    return owner.type == HELM_RELEASE or (
        spec["prune"].value is True if policy == "MirrorPrune" else policy != "Orphan"
    )


def _data_of(owner: KubernetesObject, side: Side, depth: int = 0) -> Iterator[KubernetesObject]:
    for obj in (it for it in side.deployed_by(owner) or () if not it.outlives_owner):
        if holds_data(obj):
            yield obj
        elif (
            obj.type in DEPLOYERS
            and depth < _MAX_DEPTH
            and obj.identity != owner.identity
            and _deletes_its_objects(obj)
        ):
            yield from _data_of(obj, side, depth + 1)
