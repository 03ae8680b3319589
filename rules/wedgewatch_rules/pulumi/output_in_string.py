"""An output is put into ordinary text, which then holds a warning in place of the value.

```diff
-Resource: [pulumi.interpolate`${bucket.arn}/*`],
+Resource: [`${bucket.arn}/*`],
```

The cloud refuses the text, or takes it and does nothing of use with it.

**What to do.** Build the text with `interpolate`, `Output.format`, `pulumi.Sprintf` or the SDK's
JSON function, or inside `apply`.

**Not reported.** Text that reaches no resource, members of components, and resources under a
condition that cannot be worked out.

**Sources.** [pulumi-aws#944](https://github.com/pulumi/pulumi-aws/issues/944),
[Working with outputs](https://www.pulumi.com/docs/iac/concepts/inputs-outputs/apply/)
"""

from collections.abc import Iterator

from bot.model import Effect, Problem, PulumiResource, Reach, Rule, Severity, Side, code

rule = Rule("output-in-string", __doc__, Severity.WARNING, Effect.BREAKS)


@rule.condition(PulumiResource)
def text_holds_a_warning(resource: PulumiResource, _: Side) -> Iterator[Problem]:
    is_run = resource.reach in (Reach.CERTAIN, Reach.UNSEEN)
    for field in map(resource.at, resource.printed_outputs if is_run else ()):
        subject = "The name" if field.path == resource.logical_name.path else code(field.name)
        message = (
            f"{subject} of {code(resource.label)} will hold an error text, because an output is "
            "put into it as if it were text. Build it with the SDK's own function, or in `apply`."
        )
        yield Problem(field, message)
