"""An object gets another name or namespace, which deletes its cloud resource or leaves it behind.

The old object is pruned and takes the resource with it, even if the new one has the same
`resourceID`. If it was abandoned, the new name is also a new ID, so an empty resource appears.

```diff
 kind: RedisInstance
 metadata:
-  name: carts
+  name: shop-carts
```

**What to do.** Merge `cnrm.cloud.google.com/deletion-policy: abandon` first. Then rename, and set
`resourceID` to the old ID. Where the cloud picked the ID, copy it from the live object.

It is an error for a kind that holds data, where the applier is known to prune.

**Not reported.** An abandoned object that keeps its project and ID, and the IAM policy kinds.

**Sources.** [k8s-config-connector#355](https://github.com/GoogleCloudPlatform/k8s-config-connector/issues/355)
"""

from collections.abc import Iterator

from bot.cluster.config_connector.fields import is_stand_in
from bot.cluster.config_connector.kinds import ANY_KIND, IAM_TYPES, cloud_id, kind_facts
from bot.model import Change, Effect, Fix, KubernetesObject, Problem, Review, Rule, Severity, code
from wedgewatch_rules.config_connector._projects import project_of
from wedgewatch_rules.config_connector._succession import abandon_first, heir_of
from wedgewatch_rules.shared.cloud_data import destroys_data, is_abandoned
from wedgewatch_rules.shared.fates import is_deleted_by_itself

rule = Rule("kcc-rename-loses-resource", __doc__, Severity.ERROR, Effect.DESTROYS)


@rule.on_change(KubernetesObject, ANY_KIND)
def resource_does_not_follow(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    old = change.resource
    if (
        change.after
        or old.type in IAM_TYPES
        or not kind_facts(old.kind)
        or not (new := heir_of(old, review))
    ):
        return
    at = new.at("metadata.name" if new.name != old.name else "metadata.namespace")
    # Without a namespace in base, the applier may always have chosen the one that is now written.
    is_spelled_out = new.name == old.name and not (old.namespace and new.namespace)
    if is_spelled_out or is_stand_in(at) or is_stand_in(old.at(at.path)):
        return
    becomes, old_id = f"{code(old.label)} becomes {code(new.label)}", cloud_id(old)
    keep = f"`resourceID` set to {code(old_id) if old_id else 'that of the live object'}"
    if not is_abandoned(old) and is_deleted_by_itself(change.resource, review):
        message = (
            f"{becomes}, and as the old object goes, Config Connector deletes its resource from "
            "Google Cloud. Merge `deletion-policy: abandon` first."
        )
        is_certain = destroys_data(old) and not old.target.applier.assumed
        steps = abandon_first(old, f"rename it, with {keep}")
        yield Problem(
            at, message, old.label, severity=None if is_certain else Severity.WARNING, steps=steps
        )
    elif difference := _other_resource(old, new, review):
        message = (
            f"{becomes}, which makes a new, empty resource, because it has another {difference}."
        )
        fix = (
            Fix(f"Keep the ID {code(old_id)}", new.at("spec.resourceID").set(old_id))
            if old_id and difference == "ID"
            else None
        )
        advice = (
            f"Keep the old one, with {keep}."
            if difference == "ID"
            else "Name the old project in it."
        )
        yield Problem(at, f"{message} {advice}", old.label, fix, Severity.WARNING, Effect.BREAKS)


def _other_resource(old: KubernetesObject, new: KubernetesObject, review: Review) -> str | None:
    projects = {project_of(old, review.base), project_of(new, review.head)}
    if len(projects) > 1 and None not in projects:
        return "project"
    if not kind_facts(old.kind).get("id") or is_stand_in(new.at("spec.resourceID")):
        return None
    return "ID" if cloud_id(new) is None or cloud_id(old) not in (None, cloud_id(new)) else None
