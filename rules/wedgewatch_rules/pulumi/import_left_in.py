"""A resource keeps its `import` option where that does harm.

```python
aws.s3.Bucket("logs", bucket="shop-logs", opts=pulumi.ResourceOptions(import_="shop-logs"))
```

| Case | What happens |
| --- | --- |
| The resource is replaced | The engine refuses to replace one that still names an id to import. |
| Several stacks import one id | Each takes it for its own, and either can delete it. |

**What to do.** Take the option out once the import is deployed. Import an id in one stack only.

**Not reported.** An id that differs by stack, or that cannot be worked out.

**Sources.** [The import option](https://www.pulumi.com/docs/iac/concepts/resources/options/import/),
and Pulumi's [step generator](https://github.com/pulumi/pulumi/blob/master/pkg/resource/deploy/step_generator.go)
"""

from collections.abc import Iterator

from bot.model import Change, Effect, Problem, PulumiResource, Review, Rule, Severity, Side, code
from bot.providers.actions import replacement_of
from bot.providers.places import may_be_elsewhere

rule = Rule("import-left-in", __doc__, Severity.WARNING, Effect.REJECTED)


@rule.on_change(PulumiResource)
def stops_a_replacement(change: Change[PulumiResource], review: Review) -> Iterator[Problem]:
    found = replacement_of(change.resource, review.plan)
    if found and found.after.options["import"].is_set and not found.guard:
        option = found.after.options["import"]
        if option.raw == found.before.options["import"].raw:
            message = (
                f"{found.cause}. The engine will refuse that while it has the option `import`. "
                "Take the edit back, or the option out."
            )
            yield Problem(found.difference.after, message, written_at=found.origin)


@rule.condition(PulumiResource)
def two_stacks_take_it(resource: PulumiResource, _: Side) -> Iterator[Problem]:
    option = resource.options["import"]
    for stack in resource.stack.others if option.text and resource.is_certain else ():
        for twin in stack.by_urn.get(resource.urn, ())[:1]:
            if twin.options["import"].text == option.text and not may_be_elsewhere(resource, twin):
                message = (
                    f"Several stacks import {option.shown} as {code(resource.label)}, so each "
                    "takes it for its own, and either can delete it. Import it in one stack only."
                )
                yield Problem(option, message, option.evidence, effect=Effect.LOOPS)
                return
