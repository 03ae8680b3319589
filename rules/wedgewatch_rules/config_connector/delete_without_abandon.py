"""An object that holds data is removed, and Config Connector will delete its cloud resource.

That covers databases, buckets, datasets, disks, keys, secrets, topics, clusters, addresses, service
accounts and projects. A bucket that is not empty hangs in deletion instead, unless it has
`force-destroy`.

```diff
-kind: SQLInstance
-metadata:
-  name: orders-db
```

**What to do.** To keep the resource, use two merges. Add
`cnrm.cloud.google.com/deletion-policy: abandon`, let it apply, and then remove the object.

Objects that are removed together give one warning. It is an error where the applier is known to
prune and an object that refers to it stays.

**Not reported.** An object that base abandons or protects from pruning, a move between files, and
kinds that hold no data.

**Sources.** [k8s-config-connector#318](https://github.com/GoogleCloudPlatform/k8s-config-connector/issues/318)
"""

from collections.abc import Iterator

from bot.cluster.config_connector.fields import is_stand_in
from bot.cluster.config_connector.kinds import ANY_KIND, DOMAIN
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
from wedgewatch_rules.config_connector._succession import abandon_all_first, heir_of
from wedgewatch_rules.shared.cloud_data import destroys_data
from wedgewatch_rules.shared.fates import is_deleted_by_itself
from wedgewatch_rules.shared.references import references_of

rule = Rule("kcc-delete-without-abandon", __doc__, Severity.WARNING, Effect.DESTROYS)


@rule.on_change(KubernetesObject, ANY_KIND)
def cloud_resource_goes_too(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    obj = change.resource
    if not _is_lost(change, review):
        return
    gone = [
        fellow for fellow in review.base.beside(obj) if _is_lost(review.change_of(fellow), review)
    ] or [obj]
    if gone[0] is not obj:
        return
    names = {(lost.kind, lost.name) for lost in gone}
    users = [
        other
        for other in review.head.beside(obj)
        if any((to.kind, to.wanted) in names for to in references_of(other))
    ]
    stays = f" {code(users[0].label)} still refers to what goes." if users else ""
    is_guarded = (
        obj.kind == "StorageBucket" and obj.annotation(f"{DOMAIN}/force-destroy").text != "true"
    )
    hangs = " A bucket that is not empty hangs in deletion instead." if is_guarded else ""
    message = (
        f"Config Connector will delete {code_list(lost.label for lost in gone)} from Google Cloud, "
        f"with all data.{hangs}{stays} If that is not meant, merge `deletion-policy: abandon` "
        "first."
    )
    steps = abandon_all_first(gone, "merge the removal, if the data is to stay")
    is_certain = users and not obj.target.applier.assumed
    yield Problem(
        obj.at("metadata.name"),
        message,
        severity=Severity.ERROR if is_certain else None,
        steps=steps,
    )


def _is_lost(change: Change[KubernetesObject], review: Review) -> bool:
    obj = change.resource
    if change.after or not (destroys_data(obj) and is_deleted_by_itself(change.resource, review)):
        return False
    return not (heir_of(obj, review) or is_stand_in(obj.at("metadata.name")))
