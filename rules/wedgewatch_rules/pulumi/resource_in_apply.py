"""A resource is created inside `apply`, where a preview may not see it.

While the output is unknown the callback does not run. The preview then leaves the resource out, or
shows it as deleted.

```typescript
bucket.arn.apply(arn => new aws.ssm.Parameter("arn", { type: "String", value: arn }));
```

**What to do.** Create it outside the callback, and pass the output as its input.

**Not reported.** Callbacks that only compute a value, and resources that base already made there.

**Sources.** [pulumi#16140](https://github.com/pulumi/pulumi/issues/16140)
"""

from collections.abc import Iterator

from bot.model import Effect, Problem, PulumiResource, Rule, Severity, Side, code

rule = Rule("resource-in-apply", __doc__, Severity.NOTICE, Effect.BREAKS)


@rule.condition(PulumiResource)
def previews_miss_it(resource: PulumiResource, _: Side) -> Iterator[Problem]:
    has_reported_parent = resource.parent and resource.parent.is_in_apply
    if resource.is_in_apply and not (resource.is_lookup or has_reported_parent):
        message = (
            f"{code(resource.label)} is created inside `apply`, so a preview may leave it out or "
            "show it as deleted. Create it outside, and pass the output as an input."
        )
        yield Problem(resource.root, message)
