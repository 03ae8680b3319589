"""A database, bucket, volume, repository, key, address or account leaves the program.

That includes an item that leaves a loop's list, a call that is no longer made, and a stack's
setting that turns the resource off.

```diff
-for name in ["uploads", "thumbnails"]:
+for name in ["uploads"]:
     gcp.storage.Bucket(name, location="EU")
```

**What to do.** To keep it, set `retainOnDelete` in an earlier change and deploy that. It is a
warning, because a removal is usually meant.

**Not reported.** A resource that base retains, itself or through a parent, moved code, types
without data, lookups, unused code, and a project that is removed as a whole. A resource whose name
is handed to a library that cannot be read is listed as unchecked.

**Sources.** [pulumi#13428](https://github.com/pulumi/pulumi/issues/13428), and Pulumi's
[delete step](https://github.com/pulumi/pulumi/blob/master/pkg/resource/deploy/step.go)
"""

from collections.abc import Iterator

from bot.model import Change, Effect, Problem, PulumiResource, Review, Rule, Severity, code
from bot.providers.lifecycle import guard_of, is_deleted, is_retained
from wedgewatch_rules.pulumi._kinds import listed_under, lost_with
from wedgewatch_rules.pulumi._wording import handover_doubt, preview

rule = Rule("stateful-removed", __doc__, Severity.WARNING, Effect.DESTROYS)


@rule.on_change(PulumiResource)
def data_goes_with_it(change: Change[PulumiResource], review: Review) -> Iterator[Problem]:
    resource = change.resource
    lost = lost_with(resource, "data", "belongings")
    if change.after or not is_deleted(change) or not lost:
        return
    if not (guard_of(resource) or is_retained(resource)):
        label = code(resource.label)
        message = (
            f"{label} will be deleted, with {lost}.{handover_doubt(resource, review)} To keep it, "
            "set `retainOnDelete` in an earlier change and deploy that."
        )
        steps = preview(resource, f"back up {label}, which the update deletes.")
        steps = steps if listed_under("data", resource) else ()
        yield Problem(resource.root, message, steps=steps, written_at=resource.logical_name)
