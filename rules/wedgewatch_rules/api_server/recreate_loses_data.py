"""A forced apply will delete and recreate an object that holds data.

Flux's `force` and Argo CD's `Force=true` turn a refused update into a delete and a create. With
`Replace=true` as well, Argo CD does that for any edit. For most kinds that is the point. A claim
comes back empty, and a CRD without its objects.

```diff
 kind: PersistentVolumeClaim
 metadata:
   annotations: {kustomize.toolkit.fluxcd.io/force: enabled}
 spec:
-  storageClassName: standard
+  storageClassName: ssd
```

It covers claims, CRDs, volumes with the reclaim policy `Delete`, and StatefulSets whose claims go
with them (`whenDeleted: Delete`).

**What to do.** Take the force option off this object, and copy the data to a new one.

**Not reported.** Kinds that hold no data, and an edit that the server accepts. It is a warning for
a claim whose volume is known to be retained, since the data is then only left behind.

**Sources.** [Flux: force](https://fluxcd.io/flux/components/kustomize/kustomizations/#force),
[Argo CD: sync options](https://argo-cd.readthedocs.io/en/stable/user-guide/sync-options/)
"""

from collections.abc import Iterator
from functools import partial

from bot.cluster.applier.apply import apply_of
from bot.cluster.refusal import Cause, Refusal
from bot.model import (
    CRD,
    Change,
    Depth,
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
from wedgewatch_rules.shared.fates import is_replaced
from wedgewatch_rules.shared.refusals import common_field, explained, first_field

rule = Rule("recreate-loses-data", __doc__, Severity.ERROR, Effect.DESTROYS)

_CLAIM = "PersistentVolumeClaim"
_POLICIES = {
    "PersistentVolume": "spec.persistentVolumeReclaimPolicy",
    "StatefulSet.apps": "spec.persistentVolumeClaimRetentionPolicy.whenDeleted",
}
_LOSSES = {
    CRD: "every object of its kind",
    _CLAIM: "the data on its volume",
    "PersistentVolume": "its disk",
    "StatefulSet.apps": "its claims and their data",
}


@rule.on_change(KubernetesObject, *_LOSSES)
def force_deletes_data(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    apply = apply_of(change, review.base, review.head)
    if not (apply and after and before and _holds_data(before) and is_replaced(after, review)):
        return
    if after.is_always_recreated and not before.is_hook and change.differences:
        at = written_at = change.differences[0].after
        cause, doubt = "its applier does that at each sync", ""
    elif refusal := next(filter(_has_no_other_rule, apply.forced_refusals), None):
        at, written_at = common_field(refusal.deltas, after), first_field(refusal.deltas, after)
        cause, doubt = explained(refusal, after), refusal.doubt
    else:
        return
    if after.type == _CLAIM and _is_retained(before, review.base):
        doubt = "Its volume is retained, and will have to be bound again by hand."
    label = code(after.label)
    message = f"{label} will be deleted and recreated, and lose {_LOSSES[after.type]}: {cause}."
    yield Problem(
        at,
        " ".join(filter(None, [message, doubt, "Stop forcing it, and move the data first."])),
        severity=Severity.WARNING if doubt else None,
        steps=(Step(When.BEFORE_MERGE, f"Back up the data that {label} holds."),),
        written_at=written_at,
    )


def _has_no_other_rule(refusal: Refusal) -> bool:
    return refusal.cause is not Cause.STORED_VERSION


def _holds_data(obj: KubernetesObject) -> bool:
    if obj.kind == "StatefulSet" and not obj.at("spec.volumeClaimTemplates").children():
        return False
    return obj.type not in _POLICIES or obj.at(_POLICIES[obj.type]).text == "Delete"


def _is_retained(claim: KubernetesObject, side: Side) -> bool:
    volume, class_ = claim.at("spec.volumeName").text, claim.at("spec.storageClassName").text
    find = partial(side.environment_of(claim).find, depth=Depth.OWN_FILES)
    if volume:
        bound = find("PersistentVolume", name=volume).nearest
        return bool(bound and not _holds_data(bound))
    storage_class = class_ and find("StorageClass.storage.k8s.io", name=class_).nearest
    return bool(storage_class and storage_class.at("reclaimPolicy").text == "Retain")
