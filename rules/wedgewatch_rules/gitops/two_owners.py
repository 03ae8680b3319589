"""Two Argo CD or Flux objects deploy one object to one cluster.

Each marks it as its own, so they undo each other, and the first to drop it deletes it for both.
Argo CD shows a SharedResourceWarning and stays out of sync.

```diff
 # apps/worker/kustomization.yaml; apps/api lists this file already
 resources:
+  - ../shared/settings.yaml
```

**What to do.** Let one of them deploy it.

**Not reported.** An object that moves, a hook, one that is only created or merged into, and under
Flux an equal copy that is not pruned.

**Sources.** [Argo CD: fail on shared resources](https://argo-cd.readthedocs.io/en/stable/user-guide/sync-options/#fail-the-sync-if-a-shared-resource-is-found)
"""

from collections import defaultdict
from collections.abc import Iterator

from bot.cluster.schemas.scopes import is_namespaced
from bot.cluster.values import is_open
from bot.model import (
    DEPLOYERS,
    Change,
    Depth,
    Effect,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    Side,
    code,
)
from wedgewatch_rules.shared.owners import are_surely_together

rule = Rule("two-owners", __doc__, Severity.WARNING, Effect.LOOPS)


@rule.on_change(KubernetesObject)
def each_takes_it(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    obj, head = change.after, review.head
    if not obj or change.before or not _is_owned(obj) or is_open(obj.name + obj.namespace):
        return
    is_reused = obj.source.path in review.base.paths and not obj.provenance.chart
    if not is_reused and all(other is obj for other in _namesakes(obj, head)):
        return
    if not obj.namespace and is_namespaced(obj, head) is not False:
        return
    environment, told = head.environment_of(obj), head.kept.setdefault(rule, set())
    for other in environment.find(obj.type, depth=Depth.OWN_FILES, word=obj.name).resources:
        pair = frozenset({obj.target.name, other.target.name})
        if other.identity != obj.identity or len(pair) == 1 or pair in told:
            continue
        is_harmless = other.body == obj.body and not (obj.is_pruned or other.is_pruned)
        if is_harmless and obj.target.applier.tool != "argo-cd":
            continue
        if _is_owned(other) and are_surely_together(obj, other, head):
            told.add(pair)
            message = (
                f"{code(obj.target.name)} and {code(other.target.name)} will both deploy "
                f"{code(obj.label)}. Each undoes the other, and the first to drop it deletes it. "
                "Let one of them deploy it."
            )
            yield Problem(obj.at("metadata.name"), message, other.target.name)


def _namesakes(obj: KubernetesObject, side: Side) -> list[KubernetesObject]:
    if (key := (_namesakes, obj.type)) not in side.kept:
        side.kept[key] = defaultdict(list)
        for other in side.at_hand(obj.type):
            side.kept[key][other.name].append(other)
    return [other for other in side.kept[key][obj.name] if other.may_be_in(obj.namespace)]


def _is_owned(obj: KubernetesObject) -> bool:
    is_shared = (obj.annotation("kustomize.toolkit.fluxcd.io/ssa").text or "").lower() == "merge"
    is_passing = obj.is_hook or obj.is_never_updated or obj.provenance.in_crds_folder
    # The root of a tree deploys itself, and is also found as a file.
    is_root = obj.type in DEPLOYERS and obj.target.name.endswith(obj.name)
    return obj.target.is_declared and not (is_shared or is_passing or is_root)
