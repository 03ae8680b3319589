"""An update changes an annotation that Config Connector holds fixed, and is refused.

That is `state-into-spec`, and on kinds that run on Terraform or DCL, the `project-id`, `folder-id`
or `organization-id` that says where the resource lives.

```diff
 annotations:
-  cnrm.cloud.google.com/project-id: shop-staging
+  cnrm.cloud.google.com/project-id: shop-prod
```

**What to do.** Revert it. Or abandon the resource, delete the object, and create it again with the
new annotation.

**Not reported.** Dropping the scope from an object that has a `projectRef` or the like, the IAM
policy kinds, and other annotations. An addition is a notice, since it passes if it equals the value
that was filled in at creation.

**Sources.** [immutable_fields_validator.go](https://github.com/GoogleCloudPlatform/k8s-config-connector/blob/master/pkg/webhook/immutable_fields_validator.go)
"""

from collections.abc import Iterator

from bot.cluster.config_connector.fields import is_stand_in
from bot.cluster.config_connector.kinds import (
    ANY_KIND,
    DOMAIN,
    IAM_TYPES,
    controller_of,
    kind_facts,
)
from bot.model import (
    Change,
    Effect,
    Field,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    Side,
    code,
    same_value,
)
from wedgewatch_rules.config_connector._succession import abandon_first

rule = Rule("kcc-immutable-annotation", __doc__, Severity.ERROR, Effect.REJECTED)

_PARENTS = ("projectRef", "folderRef", "organizationRef")


@rule.on_change(KubernetesObject, ANY_KIND)
def annotation_changes(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    if (
        not (before and after and kind_facts(after.kind))
        or after.type in IAM_TYPES
        or after.is_never_updated
    ):
        return
    for key in ("state-into-spec", "project-id", "folder-id", "organization-id"):
        old, new = (version.annotation(f"{DOMAIN}/{key}") for version in (before, after))
        if same_value(old.raw, new.raw) or is_stand_in(old) or is_stand_in(new):
            continue
        edit, label = (
            f"the annotation {code(key)} goes from {old.shown} to {new.shown}",
            code(after.label),
        )
        if key == "state-into-spec" or _is_scope_held(after, new, review.head):
            if old.is_absent:
                message = (
                    f"Config Connector will refuse this update of {label}, unless {new.shown} is "
                    f"the {code(key)} that it filled in at creation. Check the live object."
                )
                yield Problem(new, message, new.text, severity=Severity.NOTICE)
            else:
                message = (
                    f"Config Connector will refuse this update of {label}: {edit}, and cannot "
                    "change. Revert it, or abandon the resource and acquire it again."
                )
                steps = abandon_first(
                    before, "delete the object, and create it with the new annotation"
                )
                yield Problem(new, message, new.text, steps=steps)
        elif (key, after.kind) == ("project-id", "SQLInstance") and old.is_set and new.is_set:
            message = (
                f"{label} will leave its instance behind and address another, because {edit}. "
                "Revert it, or migrate the data."
            )
            yield Problem(new, message, new.text, severity=Severity.WARNING, effect=Effect.BREAKS)


def _is_scope_held(obj: KubernetesObject, scope: Field, side: Side) -> bool:
    references = kind_facts(obj.kind).get("references", {})
    has_parent = any(parent in references or obj.at("spec")[parent].is_set for parent in _PARENTS)
    return controller_of(obj, side) in ("terraform", "dcl") and not (scope.is_absent and has_parent)
