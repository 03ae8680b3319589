"""A resource's logical name, type or parent changes without an alias, so it is made anew.

Pulumi knows a resource by its URN. Under a new one it creates a second resource and then deletes
the first, whatever `deleteBeforeReplace` says.

```diff
-new aws.rds.Instance("invoices", args);
+new aws.rds.Instance("invoices-db", args);
```

| The resource | What happens |
| --- | --- |
| holds data | the data is lost. That blocks where a stack file shows the stack. |
| keeps its physical name | the create fails, since the name is taken |
| only sets something, as an IAM binding does | it is set, and then the delete unsets it |

**What to do.** Add an alias for the old URN. On a component, it also covers the children whose
names start with the component's.

**Not reported.** A matching or inherited alias, a provider's own alias of a type, another parent
with the same types above it, moved code, renamed variables, and a resource without state that
an alias would not keep, as when one member of a team goes and another comes. An edited name that
cannot be worked out is listed as unchecked. Another type for a resource without state is a notice.

**Sources.** [Resource names](https://www.pulumi.com/docs/iac/concepts/resources/names/),
[pulumi#11259](https://github.com/pulumi/pulumi/issues/11259),
[pulumi#2625](https://github.com/pulumi/pulumi/issues/2625)
"""

from collections.abc import Iterator

from bot.model import Change, Effect, Problem, PulumiResource, Review, Rule, Severity, code
from bot.providers.facts import physical_name
from bot.providers.lifecycle import guard_of, is_deleted, is_retained
from bot.providers.replacement import is_another_thing, is_named_alike
from wedgewatch_rules.pulumi._kinds import listed_under, lost_with
from wedgewatch_rules.pulumi._renames import rename_of
from wedgewatch_rules.pulumi._wording import name_is_taken, preview

rule = Rule("urn-changed", __doc__, Severity.WARNING, Effect.DESTROYS)


@rule.on_change(PulumiResource)
def takes_a_new_urn(change: Change[PulumiResource], review: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    if not (before and after and is_deleted(change)) or guard_of(before):
        return
    is_adopted = is_retained(before) and after.options["import"].is_written
    if is_adopted or after.is_component or after.type.startswith("pulumi:providers:"):
        return
    rename, data = rename_of(before, after, review), listed_under("data", before)
    effect, harm = _outcome(before, after)
    is_harmless = effect is Effect.DESTROYS and not (
        lost_with(before) or listed_under("upserts", before)
    )
    if is_harmless and before.type == after.type and is_another_thing(before, after, review.plan):
        return
    is_certain = before.is_certain and after.is_certain and not before.may_inherit("retainOnDelete")
    may_have_alias = any(alias.may_be(before.urn) for alias in after.aliases)
    severity = Severity.ERROR if data and is_certain and not may_have_alias else Severity.WARNING
    # Nobody writes another type by accident, and no alias would help.
    is_meant = before.type != after.type and effect is Effect.DESTROYS
    if (effect is Effect.BREAKS or is_meant) and not lost_with(before):
        severity = Severity.NOTICE
    steps = preview(after, f"check that the preview does not create {code(after.label)}.")
    message = f"{rename.phrase}. Pulumi {harm}. {rename.advice}"
    yield Problem(
        after.root,
        message,
        before.label,
        rename.fix,
        severity,
        effect,
        steps if data else (),
        rename.written_at,
    )


def _outcome(before: PulumiResource, after: PulumiResource) -> tuple[Effect, str]:
    upsert, name = listed_under("upserts", before), physical_name(after)
    is_created = not (upsert or after.options["import"].is_written)
    if is_created and is_named_alike(physical_name(before), name):
        return Effect.REJECTED, f"creates the new one first, and {name_is_taken(after)}"
    if is_retained(before):
        return Effect.BREAKS, "creates a new one, and leaves the old one behind"
    if upsert:
        return Effect.DESTROYS, f"sets {upsert} again, and then takes it away with the old URN"
    lost = lost_with(before)
    return Effect.DESTROYS, "creates a new one and deletes the old one" + (
        f", with {lost}" if lost else ""
    )
