"""An object is removed or renamed while another still refers to it by name.

The referrer stays in `DependencyNotFound`, and no change to it is applied. Abandoning does not
help, because a reference by name needs the object and not the cloud resource.

```diff
-kind: PubSubTopic  # a subscription has topicRef: {name: orders}
-metadata:
-  name: orders
```

**What to do.** Keep the object. Most references are immutable, so pointing one elsewhere means
abandoning and recreating the referrer.

**Not reported.** `external` references, a name that the repository never held, an object that is
not pruned, and a referrer that goes too.

**Sources.** [references.go](https://github.com/GoogleCloudPlatform/k8s-config-connector/blob/master/pkg/k8s/references.go)
"""

from collections.abc import Iterator

from bot.cluster.config_connector.kinds import ANY_KIND, IAM_TYPES, types_referring_to
from bot.model import (
    Change,
    Effect,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    code,
    code_list,
)
from wedgewatch_rules.config_connector._references import references_in
from wedgewatch_rules.config_connector._succession import heir_of
from wedgewatch_rules.shared.fates import is_deleted_by_itself

rule = Rule("kcc-dangling-ref", __doc__, Severity.WARNING, Effect.LOOPS)


@rule.on_change(KubernetesObject, ANY_KIND)
def referrer_waits_for_ever(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    gone = change.resource
    if change.after or not is_deleted_by_itself(change.resource, review):
        return
    # A file that is no longer listed still holds its objects.
    removed = {
        (edit.resource.name, edit.resource.source.path) for edit in review.changes if not edit.after
    }
    others = review.head.at_hand(*IAM_TYPES, *types_referring_to(gone.kind))
    candidates = [
        *review.head.beside(gone),
        *(other for other in others if (other.name, other.source.path) not in removed),
    ]
    found = {
        referrer.identity: (referrer, reference.field)
        for referrer in reversed(gone.neighbours_among(candidates))
        for reference in references_in(referrer)
        if (reference.kind, reference.name) == (gone.kind, gone.name)
        and _is_near(reference.namespace, referrer, gone)
    }
    heir = heir_of(gone, review)
    if not found or (heir and heir.name == gone.name and not (heir.namespace and gone.namespace)):
        return
    labels = sorted(referrer.label for referrer, _ in found.values())
    message = (
        f"{code_list(labels)} will wait for ever in `DependencyNotFound`, because this change "
        f"removes {code(gone.label)}. Keep that object, or remove what refers to it too."
    )
    field = min(found.values(), key=lambda pair: pair[0].label)[1]
    yield Problem(field, message, gone.label, cause=(heir or gone).at("metadata.name"))


def _is_near(namespace: str, referrer: KubernetesObject, gone: KubernetesObject) -> bool:
    if namespace and gone.namespace:
        return namespace == gone.namespace
    return referrer.target.name == gone.target.name or not (namespace or gone.namespace)
