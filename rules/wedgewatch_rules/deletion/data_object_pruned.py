"""A claim, a Namespace or a CRD is no longer deployed, so the applier deletes it with its data.

That happens when it is removed, renamed, switched off, displaced by `existingClaim`, or, for a
CRD, moved from `templates/` to `crds/`.

```diff
 persistence:
-  existingClaim: ""
+  existingClaim: api-data  # the claim that the chart made, and now deletes
```

**What to do.** Merge the protection first and the removal later: `helm.sh/resource-policy: keep`,
Argo CD's `Prune=false` or `Prune=confirm`, or `kustomize.toolkit.fluxcd.io/prune: disabled`. Only
what base says counts.

It is an error where what used the object stays, and where the object is still written and only no
longer deployed, as when a line, a component or a switch goes. It is a warning where the change
deletes the files too, where nothing says that the applier prunes, and where the object moves to
another Application or Kustomization, which may or may not adopt it first.

**Not reported.** A protected object, an applier that does not prune, a move between files, and the
deletion of a chart's own folder.

**Sources.** [traefik-helm-chart#389](https://github.com/traefik/traefik-helm-chart/pull/389),
[lws#880](https://github.com/kubernetes-sigs/lws/issues/880)
"""

from collections.abc import Iterator

from bot.cluster.applier.removal import is_handed_over
from bot.model import (
    CRD,
    DEPLOYERS,
    Change,
    Effect,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    Step,
    When,
    code,
    walk,
)
from wedgewatch_rules.deletion.data import LOSSES, listed, protection_of
from wedgewatch_rules.deletion.intent import DELETE_THE_FILES, is_object_removed_on_purpose
from wedgewatch_rules.shared.fates import is_deleted_by_itself
from wedgewatch_rules.shared.pods import CLAIM, WORKLOADS, near
from wedgewatch_rules.shared.references import references_to

rule = Rule("data-object-pruned", __doc__, Severity.ERROR, Effect.DESTROYS)


@rule.on_change(KubernetesObject, *LOSSES)
def leaves_the_render(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    obj = change.before
    if obj is None or not is_deleted_by_itself(change.resource, review):
        return
    deletes = f"{code(obj.label)} will be deleted, with {LOSSES[obj.type]}"
    advice = f"To keep it, merge {protection_of(obj)} first."
    steps = (
        Step(
            When.BEFORE_MERGE,
            f"In a change of its own, give {code(obj.label)} {protection_of(obj)}, and let that "
            "apply.",
        ),
    )
    is_guess = obj.target.applier.assumed and obj.target.applier.tool != "helm"
    at = obj.at("metadata.name")
    if use := _lasting_use(change, review):
        message = f"{deletes}{', if the applier prunes' if is_guess else ''}: {use}. {advice}"
        yield Problem(at, message, severity=Severity.WARNING if is_guess else None, steps=steps)
        return
    gone = _gone_unused(obj, review) or [obj]
    if gone[0] is obj:
        what = f"{listed(gone)} will be deleted, with their data" if gone[1:] else deletes
        message = (
            f"{what}{', if the applier prunes' if is_guess else ''}. If that is not meant, merge "
            f"{protection_of(obj)} first."
        )
        is_meant = all(is_object_removed_on_purpose(lost, review) for lost in gone)
        if is_meant or is_guess:
            yield Problem(at, message, severity=Severity.WARNING)
        else:
            yield Problem(at, f"{message} If it is, {DELETE_THE_FILES}.", steps=steps)


@rule.on_change(KubernetesObject, *LOSSES)
def changes_owner(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    if before and after and is_handed_over(before, after, review.head):
        message = (
            f"{code(before.label)} moves from {code(before.target.name)} to "
            f"{code(after.target.name)}. If the first syncs before the second, it deletes it, "
            f"with {LOSSES[before.type]}. Merge {protection_of(before)} first."
        )
        yield Problem(before.at("metadata.name"), message, severity=Severity.WARNING)


def _gone_unused(obj: KubernetesObject, review: Review) -> list[KubernetesObject]:
    """Those beside an object that one finding stands for."""
    if (key := (_gone_unused, obj.place)) not in review.base.kept:
        review.base.kept[key] = [
            fellow.resource
            for fellow in map(review.change_of, review.base.beside(obj, *LOSSES))
            if is_deleted_by_itself(fellow.resource, review) and not _lasting_use(fellow, review)
        ]
    gone: list[KubernetesObject] = review.base.kept[key]
    return gone


def _lasting_use(change: Change[KubernetesObject], review: Review) -> str | None:
    """Why the deletion is probably not meant, as a clause."""
    obj = change.before
    assert obj
    if change.after:
        return "it leaves the release, and an upgrade deletes what leaves"
    for heir in review.added(obj.type):
        if (
            heir.target.name == obj.target.name
            and obj.type != CRD
            and (heir.source.path == obj.source.path or heir.name == obj.name)
        ):
            return f"{code(heir.label)} takes its place, and starts empty"
    if obj.type == CLAIM:
        had = (
            review.change_of(workload).after
            for workload in near(obj, review.base, *WORKLOADS, holding=[obj.name])
            if references_to(obj, workload)
        )
        users = [
            workload
            for workload in near(obj, review.head, *WORKLOADS, holding=[obj.name])
            if references_to(obj, workload)
        ]
        heirs = [claim for claim in review.added(CLAIM) if claim.target.name == obj.target.name]
        users += [
            workload
            for workload in filter(None, had)
            if any(references_to(heir, workload) for heir in heirs)
        ]
        users += [owner for owner in review.head.beside(obj, *DEPLOYERS) if _mounts(owner, obj)]
    elif obj.type == CRD:
        users = review.head.beside(
            obj, f"{obj.at('spec.names.kind').text}.{obj.at('spec.group').text}"
        )
    else:
        users = [other for other in review.head.beside(obj) if other.namespace == obj.name]
    return f"{code(users[0].label)} stays, and depends on it" if users else None


def _mounts(owner: KubernetesObject, claim: KubernetesObject) -> bool:
    """Whether a release's values name the claim, as in `existingClaim: data`."""
    spec = owner.at("spec")
    namespace = spec["targetNamespace"].text or spec.at("destination.namespace").text
    return claim.may_be_in(namespace or owner.namespace) and any(
        value == claim.name and "claim" in str(address[-1]).lower()
        for address, value in walk(spec.raw)
        if address
    )
