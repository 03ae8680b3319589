"""A Flux object waits for a dependency that can never be ready: it is removed, or it waits in turn.

The dependent stops reconciling, and so does everything that depends on it.

```diff
 kind: Kustomization
 metadata:
-  name: infra  # apps has dependsOn: [{name: infra}]
+  name: infrastructure
```

**What to do.** Follow the rename in `dependsOn`, or cut the cycle.

**Not reported.** A name that base did not define either, which is for `reference-unresolved`,
and an object that its parent does not prune.

**Sources.** [Flux: dependencies](https://fluxcd.io/flux/components/kustomize/kustomizations/#dependencies)
"""

from collections.abc import Iterator

from bot.model import (
    FLUX_KUSTOMIZATION,
    HELM_RELEASE,
    Change,
    Effect,
    Field,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    code,
    code_list,
)
from wedgewatch_rules.references._losses import losses

rule = Rule("depends-on-never-ready", __doc__, Severity.WARNING, Effect.LOOPS)


@rule.on_change(KubernetesObject, FLUX_KUSTOMIZATION, HELM_RELEASE)
def dependency_is_removed(change: Change[KubernetesObject], review: Review) -> list[Problem]:
    return losses(change, review, rule.id)


@rule.on_change(KubernetesObject, FLUX_KUSTOMIZATION, HELM_RELEASE)
def dependency_closes_a_cycle(
    change: Change[KubernetesObject], review: Review
) -> Iterator[Problem]:
    if not (obj := change.after):
        return
    for entry in obj.at("spec.dependsOn").children():
        if not (change.before and change.before.at(entry.path).is_set):
            peers = obj.neighbours_among(review.head.at_hand(obj.type))
            if way := _way_back(entry, obj, peers):
                message = (
                    f"{code(obj.label)} will wait for ever, because its dependencies lead back to "
                    f"it through {code_list(way)}. Cut the cycle."
                )
                yield Problem(entry["name"], message, entry["name"].text)


def _names(entry: Field, dependent: KubernetesObject, other: KubernetesObject) -> bool:
    namespace = entry["namespace"].text or dependent.namespace
    return entry["name"].text == other.name and other.may_be_in(namespace)


def _way_back(entry: Field, start: KubernetesObject, peers: list[KubernetesObject]) -> list[str]:
    queue, seen = [(entry, start, list[str]())], set()
    for step, dependent, way in queue:
        # The nearest namesake is the one that is meant.
        found = next((peer for peer in peers if _names(step, dependent, peer)), None)
        if found and found.identity == start.identity:
            return way or [start.name]
        if found and found not in seen:
            seen.add(found)
            queue += [
                (dependency, found, [*way, found.name])
                for dependency in found.at("spec.dependsOn").children()
            ]
    return []
