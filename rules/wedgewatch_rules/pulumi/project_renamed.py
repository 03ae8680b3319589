"""The project's name changes, so Pulumi no longer finds its stacks.

A stack is stored under its project's name. `pulumi up` then fails to find it, or a script creates
an empty one and tries to build everything again.

```diff
-name: media
+name: assets
 runtime: python
```

**What to do.** Rename each stack with the command in the rollout note, and change the prefix of the
keys in its file. It is a warning, since the stacks may have been renamed already.

**Not reported.** A folder that moves, and a new project.

**Sources.** [pulumi#3052](https://github.com/pulumi/pulumi/issues/3052),
[docs#16958](https://github.com/pulumi/docs/issues/16958)
"""

from collections.abc import Iterator

from bot.model import (
    Change,
    Effect,
    Problem,
    PulumiProject,
    Review,
    Rule,
    Severity,
    Step,
    When,
    code,
)
from wedgewatch_rules.shared.commands import pulumi

rule = Rule("project-renamed", __doc__, Severity.WARNING, Effect.REJECTED)


@rule.on_change(PulumiProject)
def stacks_are_lost(change: Change[PulumiProject], _: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    old, new = (project and project.at("name").text for project in (before, after))
    if not (before and after and old and new and old != new):
        return
    steps = tuple(
        Step(
            When.BEFORE_APPLY,
            f"With the base branch checked out, move the stack {code(stack)} to the project "
            f"{code(new)}. `ORG` is its organisation.",
            pulumi(before.folder, stack, "stack", "rename", f"ORG/{new}/{stack}"),
        )
        for stack in before.stacks
    )
    message = (
        f"The stacks of {code(old)} will not be found under {code(new)}. Rename each with "
        "`pulumi stack rename`, and change the prefix of the keys in its file."
    )
    yield Problem(after.at("name"), message, new, steps=steps)
