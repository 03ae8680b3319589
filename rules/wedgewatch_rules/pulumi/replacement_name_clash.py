"""A resource with a fixed name is replaced new-one-first, so the create fails on that name.

Providers delete first by themselves when they replace something that has an explicit name. They do
not when `replaceOnChanges` alone asks for the replacement, when `deleteBeforeReplace` is `false`,
or for a resource built on Terraform's Plugin Framework.

```python
iam.Role("exporter", name="exporter", description="edited",
         opts=pulumi.ResourceOptions(replace_on_changes=["description"]))
```

**What to do.** Set `deleteBeforeReplace`, or leave the name to Pulumi. There is no one-click fix
for a resource that holds data, since deleting first would lose it.

**Not reported.** A name that changes too, and a replacement that the provider orders itself.

**Sources.** The [Terraform bridge](https://github.com/pulumi/pulumi-terraform-bridge/blob/master/pkg/tfbridge/schema.go),
and the [step generator](https://github.com/pulumi/pulumi/blob/master/pkg/resource/deploy/step_generator.go)
"""

from collections.abc import Iterator

from bot.model import Change, Effect, Fix, Problem, PulumiResource, Review, Rule, Severity
from bot.providers.actions import replacement_of
from wedgewatch_rules.pulumi._kinds import lost_with
from wedgewatch_rules.pulumi._wording import name_is_taken

rule = Rule("replacement-name-clash", __doc__, Severity.WARNING, Effect.REJECTED)


@rule.on_change(PulumiResource)
def create_comes_first(change: Change[PulumiResource], review: Review) -> Iterator[Problem]:
    found = replacement_of(change.resource, review.plan)
    if not (found and found.collides) or found.guard:
        return
    after, field = found.after, found.difference.after
    advice = "Set `deleteBeforeReplace`, or leave the name to Pulumi."
    fix = Fix("Delete it before replacing it", after.options["deleteBeforeReplace"].set(True))
    lost = lost_with(after)
    if lost:
        advice = (
            f"Deleting it first would lose {lost}, so take the edit back or give it another name."
        )
    clash = f"{found.cause}. The new one is created first, and {name_is_taken(after)}."
    message = " ".join(filter(None, [clash, found.doubt, advice]))
    yield Problem(field, message, field.evidence, None if lost else fix, written_at=found.origin)
