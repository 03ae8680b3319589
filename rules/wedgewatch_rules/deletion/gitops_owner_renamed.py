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

**What to do.** Where the new one deploys the same objects, first set `deletionPolicy: Orphan` on
the Kustomization, suspend the HelmRelease, or take the finalizer off the Application, in a change
of its own. Where they get another namespace or name, that would leave two copies running: keep the
data with a backup or a `Retain` volume instead, and let the old copy go.

It is an error where claims, Namespaces or CRDs go with it, whether its file, its line or its
generator's element is removed. It is a warning where the change also deletes the application's own
files, which shows that the loss is meant, and for a rename that takes no data.

**Not reported.** An owner that leaves its objects, a parent that does not prune, the removal of an
owner that deploys no data, and Argo CD's CRDs, which it never deletes with an Application.

**Sources.** [flux2#3316](https://github.com/fluxcd/flux2/issues/3316),
[Argo CD: app deletion](https://argo-cd.readthedocs.io/en/stable/user-guide/app_deletion/)
"""

from collections.abc import Iterator

from bot.cluster.applier.removal import deletes_its_objects
from bot.model import (
    APPLICATION,
    APPLICATION_SET,
    DEPLOYERS,
    FLUX_KUSTOMIZATION,
    HELM_RELEASE,
    RESOURCE_SET,
    Change,
    Effect,
    Kubernetes,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    Step,
    When,
    code,
)
from bot.model.kubernetes.installation import Installation
from wedgewatch_rules.deletion.data import (
    data_of,
    deployed_below,
    holds_data,
    is_certain_loss,
    listed,
)
from wedgewatch_rules.deletion.intent import DELETE_THE_FILES, is_owner_removed_whole
from wedgewatch_rules.shared.fates import is_deleted_by_itself
from wedgewatch_rules.shared.owners import heir_of, is_generated
from wedgewatch_rules.shared.pods import CLAIM, WORKLOADS

rule = Rule("gitops-owner-renamed", __doc__, Severity.ERROR, Effect.DESTROYS)

_REMEDIES = {
    FLUX_KUSTOMIZATION: "set `deletionPolicy: Orphan` on",
    HELM_RELEASE: "set `suspend: true` on",
    APPLICATION: "take the resources finalizer off",
    APPLICATION_SET: "set `preserveResourcesOnDeletion: true` on",
    RESOURCE_SET: "set the annotation `fluxcd.controlplane.io/reconcile: disabled` on",
}
_CLUSTERS = ("spec.destination.name", "spec.destination.server", "spec.kubeConfig")
_PLACES = ("spec.destination.namespace", "spec.targetNamespace")


@rule.on_change(KubernetesObject, *DEPLOYERS)
def takes_its_objects(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    owner = change.resource
    if change.after or not (is_deleted_by_itself(owner, review) and deletes_its_objects(owner)):
        return
    deployed = review.base.part(Kubernetes).deployed_by(owner)
    if deployed and all(obj.outlives_owner for obj in deployed):
        return
    data = data_of(owner, review.base)
    if heir := heir_of(owner, review) or _taker_of(data, owner, review):
        yield _renamed(owner, heir, data, review)
    elif data:
        message = (
            f"Removing {code(owner.label)} deletes {listed(data)}, with their data. If that is not "
            f"meant, first {_remedy(owner)}."
        )
        at = owner.at("metadata.name")
        if _is_certain(owner, data) and not is_owner_removed_whole(owner, review):
            yield Problem(at, f"{message} If it is, {DELETE_THE_FILES}.")
        else:
            yield Problem(at, message, severity=Severity.WARNING)


def _renamed(
    owner: KubernetesObject, heir: KubernetesObject, data: list[KubernetesObject], review: Review
) -> Problem:
    loss = f"{listed(data)} and all else that it deployed" if data else "all that it deployed"
    message = f"{code(owner.label)} becomes {code(heir.label)}. As it goes, it deletes {loss}."
    steps: tuple[Step, ...]
    if _deploys_the_same(owner, heir, review):
        message += f" First {_remedy(owner)}."
        text = f"In a change of its own, {_remedy(owner)}, and let that apply."
        steps = (Step(When.BEFORE_MERGE, text),)
    else:
        # Their claims stay behind, where the new copy does not find them.
        stranded = filter(
            _has_claim_templates, deployed_below(owner, review.base, only_doomed=True)
        )
        data = list(dict.fromkeys([*data, *stranded]))
        kept = f"the data of {listed(data)}" if data else "any data"
        message += (
            f" The new copy starts empty, so move {kept}. Do not orphan the old copy, or both "
            "will run."
        )
        text = (
            f"Back up {listed(data)}, or set the reclaim policy of the volumes to `Retain`, to "
            f"restore the data under {code(heir.label)}."
        )
        steps = (Step(When.BEFORE_MERGE, text),) if data else ()
    field = heir.at("metadata.name" if heir.name != owner.name else "metadata.namespace")
    severity = None if _is_certain(owner, data) else Severity.WARNING
    return Problem(field, message, owner.label, severity=severity, steps=steps)


def _remedy(owner: KubernetesObject) -> str:
    if is_generated(owner):
        return f"{_REMEDIES[APPLICATION_SET]} {code(owner.target.name)}"
    return f"{_REMEDIES[owner.type]} {code(owner.label)}"


def _is_certain(owner: KubernetesObject, data: list[KubernetesObject]) -> bool:
    is_pruned_for_sure = not owner.target.applier.assumed or owner.target.is_declared
    return is_certain_loss(data) and is_pruned_for_sure and not owner.provenance.doubt


def _has_claim_templates(obj: KubernetesObject) -> bool:
    return obj.type == "StatefulSet.apps" and bool(obj.at("spec.volumeClaimTemplates").children())


def _taker_of(
    data: list[KubernetesObject], owner: KubernetesObject, review: Review
) -> KubernetesObject | None:
    """A new owner that deploys one of the same claims, as after a folder's rename."""
    claims = {obj.identity for obj in data if obj.type == CLAIM}
    for added in review.added_near(owner) if claims else ():
        if any(obj.identity in claims for obj in deployed_below(added, review.head)):
            return added
    return None


def _deploys_the_same(owner: KubernetesObject, heir: KubernetesObject, review: Review) -> bool:
    """Whether the heir would take over the live objects, if they were left to it."""
    is_rendered = review.base.part(Kubernetes).deployed_by(owner) and review.head.part(
        Kubernetes
    ).deployed_by(heir)
    if any(owner.at(path).raw != heir.at(path).raw for path in _CLUSTERS):
        return False
    if owner.type == HELM_RELEASE:
        old, new = Installation.of(owner, owner.namespace), Installation.of(heir, heir.namespace)
        if old.namespace != new.namespace or not (is_rendered or old.name == new.name):
            return False
    elif not is_rendered:
        return all(owner.at(path).raw == heir.at(path).raw for path in _PLACES)
    taken = {obj.identity for obj in deployed_below(heir, review.head)}
    return not is_rendered or all(
        obj.identity in taken
        for obj in deployed_below(owner, review.base)
        if holds_data(obj) or obj.type in (*WORKLOADS, HELM_RELEASE)
    )
