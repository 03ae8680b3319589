"""A provider's major version rises, which can need a step of its own in each stack.

```diff
-    "@pulumi/aws": "^6.80.0",
+    "@pulumi/aws": "^7.8.0",
```

AWS 7 needs one update with a refresh that runs the program. Other major versions rename inputs or
change defaults, and AWS 6 replaced RDS instances for some users.

**What to do.** Read the provider's migration guide, and run the rollout note's command in each
stack.

**Not reported.** Minor updates, indirect dependencies, and versions that are not pinned.

**Sources.** [registry#8199](https://github.com/pulumi/registry/issues/8199),
[pulumi-aws#2823](https://github.com/pulumi/pulumi-aws/issues/2823)
"""

from collections.abc import Iterator

from bot.model import (
    Change,
    Effect,
    Problem,
    ProviderPackage,
    Review,
    Rule,
    Severity,
    Step,
    When,
    code,
)
from wedgewatch_rules.shared.commands import pulumi

rule = Rule("provider-major-bump", __doc__, Severity.NOTICE, Effect.UNRELEASED)

_NEED_A_REFRESH = {"aws": 7}


@rule.on_change(ProviderPackage)
def major_rises(change: Change[ProviderPackage], _: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    if not (
        before and after and (old := before.at("major").value) < (new := after.at("major").value)
    ):
        return
    name = code(after.name)
    if old < _NEED_A_REFRESH.get(after.name, 0) <= new:
        task, words = (
            f"run the first update with {name} {new} with a refresh",
            ["up", "--refresh", "--run-program"],
        )
    else:
        task, words = (
            f"check the first preview with {name} {new} for replacements",
            ["preview", "--diff"],
        )
    steps = [
        Step(
            When.BEFORE_APPLY, f"In the stack {code(stack)}, {task}.", pulumi(folder, stack, *words)
        )
        for folder, stack in after.stacks
    ]
    fallback = Step(When.BEFORE_APPLY, f"In each stack, {task}.", " ".join(["pulumi", *words]))
    message = (
        f"The provider {name} goes from version {old} to {new}. Read its migration guide, and in "
        f"each stack, {task}."
    )
    yield Problem(after.root, message, new, steps=tuple(steps or [fallback]))
