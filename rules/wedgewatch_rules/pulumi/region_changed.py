"""An existing stack or provider moves to another region.

Depending on the provider's version, its resources are replaced in the new region, or Pulumi looks
for them there and leaves the real ones stranded.

```diff
 config:
-  aws:region: eu-west-1
+  aws:region: eu-central-1
```

It covers `region`, `location`, `zone` and `project` of the AWS, Azure and Google providers, and a
resource that is given a provider in another region.

**What to do.** Make a new stack for the new region, move the data, and then destroy the old stack.

**Not reported.** A new stack, the same value in another place, and a setting that no resource uses
because each names its own.

**Sources.** [pulumi-aws#3777](https://github.com/pulumi/pulumi-aws/issues/3777),
[pulumi-aws#4000](https://github.com/pulumi/pulumi-aws/issues/4000),
[pulumi-aws#5656](https://github.com/pulumi/pulumi-aws/issues/5656)
"""

from collections.abc import Iterator
from dataclasses import replace

from bot.model import (
    Change,
    Effect,
    Field,
    Problem,
    PulumiResource,
    PulumiStack,
    Review,
    Rule,
    Severity,
    code,
)
from bot.providers.actions import fate_of

rule = Rule("region-changed", __doc__, Severity.WARNING, Effect.DESTROYS)


@rule.on_change(PulumiStack)
def stack_moves(change: Change[PulumiStack], review: Review) -> Iterator[Problem]:
    fate = fate_of(change.resource, review.plan)
    for old, new in fate.moves if fate else ():
        yield _problem(old, new, f"The stack {code(change.resource.name)}")


@rule.on_change(PulumiResource)
def provider_moves(change: Change[PulumiResource], review: Review) -> Iterator[Problem]:
    resource = change.resource
    fate, options = fate_of(resource, review.plan), resource.options
    for old, new in fate.moves if fate else ():
        problem = _problem(old, new, code(resource.label))
        if new.resource is not resource:
            written_at = options["provider" if options["provider"].is_set else "parent"]
            problem = replace(problem, at=resource.root, written_at=written_at)
        yield problem


def _problem(old: Field, new: Field, subject: str) -> Problem:
    message = (
        f"{subject} moves from {old.shown} to {new.shown}, so what it has made is replaced, or "
        "stranded where it is. Make a new stack there instead, and move the data."
    )
    return Problem(new, message, new.text)
