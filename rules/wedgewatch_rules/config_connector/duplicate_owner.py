"""Two objects manage one cloud resource, with different specs.

Each undoes the other at every reconcile, and deleting either deletes the resource.

```diff
+kind: StorageBucket
+metadata: {name: archive}
+spec:
+  resourceID: shop-invoices  # another StorageBucket has that name
```

**What to do.** Keep one. Abandon the other before you remove it.

**Not reported.** Another project, location or parent, equal specs, separate overlays and
environments, and namespaces whose project the repository does not show.

**Sources.**
[defaulting.go](https://github.com/GoogleCloudPlatform/k8s-config-connector/blob/master/pkg/managementconflict/defaulting.go),
in which leasing is off by default
"""

from collections.abc import Iterator

from bot.cluster.config_connector.fields import is_stand_in
from bot.cluster.config_connector.kinds import ANY_KIND, cloud_id, kind_facts
from bot.model import (
    Change,
    Effect,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    Side,
    code,
    same_value,
)
from wedgewatch_rules.config_connector._projects import project_of
from wedgewatch_rules.config_connector._succession import settings_of

rule = Rule("kcc-duplicate-owner", __doc__, Severity.WARNING, Effect.LOOPS)

_PLACES = (
    "location",
    "region",
    "zone",
    "parent",
    "folderRef",
    "organizationRef",
    "billingAccountRef",
)


@rule.on_change(KubernetesObject, ANY_KIND)
def each_undoes_the_other(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    if not (obj := change.after):
        return
    known = (
        {rival.identity for rival in _rivals(change.before, review.base)}
        if change.before
        else set()
    )
    for rival in (rival for rival in _rivals(obj, review.head) if rival.identity not in known):
        # Where both are edited, one report is enough.
        if not review.change_of(rival).is_edit or rival.label < obj.label:
            message = (
                f"{code(obj.label)} and {code(rival.label)} in {code(rival.source.path)} will "
                f"undo each other, because both manage {code(cloud_id(obj))} with different "
                "specs. Keep one."
            )
            written = obj.at("spec.resourceID")
            yield Problem(
                written if written.is_set else obj.at("metadata.name"), message, rival.label
            )
            return


def _rivals(obj: KubernetesObject, side: Side) -> Iterator[KubernetesObject]:
    own = cloud_id(obj)
    for other in side.at_hand(obj.type) if own else ():
        is_same = (
            other.identity != obj.identity
            and cloud_id(other) == own
            and _are_deployed_together(obj, other, side)
        )
        is_same = is_same and (obj.kind == "StorageBucket" or _share_a_parent(obj, other, side))
        if (
            is_same
            and not same_value(settings_of(obj), settings_of(other))
            and not any(is_stand_in(obj.at(path)) for path in ("metadata.name", "spec.resourceID"))
        ):
            yield other


def _are_deployed_together(one: KubernetesObject, other: KubernetesObject, side: Side) -> bool:
    if one.target.name == other.target.name:
        return True
    # A file of something that was not rendered has nothing beside it, and may yet be patched.
    are_whole = all(
        owner.target.is_declared or (owner.target.is_loose and side.beside(owner))
        for owner in (one, other)
    )
    return are_whole and one.may_meet(other) and bool(one.namespace and other.namespace)


def _share_a_parent(one: KubernetesObject, other: KubernetesObject, side: Side) -> bool:
    facts = kind_facts(one.kind)
    parents = [
        path
        for path in facts.get("required", ())
        if path in facts.get("references", {}) and path != "projectRef"
    ]
    places = [(one.at("spec")[path], other.at("spec")[path]) for path in (*_PLACES, *parents)]
    is_local = any(place["name"].is_set and place["namespace"].is_absent for place, _ in places)
    projects = {project_of(owner, side) for owner in (one, other)}
    if len(projects) > 1 or ((is_local or None in projects) and one.namespace != other.namespace):
        return False
    return all(same_value(place.raw, twin.raw) for place, twin in places)
