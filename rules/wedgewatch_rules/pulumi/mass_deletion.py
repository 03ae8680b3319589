"""A stack loses many resources at once.

A dropped import, a condition that turns false or a list that comes up empty looks like a small
edit. It is reported from 20 resources, or from 5 where they are at least half of the stack.

```diff
-export * from "./people";
```

**What to do.** Check that it is meant. To move resources to another stack, use `pulumi state move`
before the merge.

**Not reported.** Retained and renamed resources, and a project or a stack that is removed whole.

**Sources.** [pulumi state move](https://www.pulumi.com/docs/iac/cli/commands/pulumi_state_move/)
"""

from collections import Counter
from collections.abc import Iterator

from bot.model import (
    Change,
    Effect,
    PlanAction,
    Problem,
    PulumiStack,
    Review,
    Rule,
    Severity,
    code_list,
)
from bot.providers.actions import fate_of, is_live
from wedgewatch_rules.pulumi._wording import handover_doubt

rule = Rule("mass-deletion", __doc__, Severity.WARNING, Effect.DESTROYS)

_MANY, _SEVERAL = 20, 5


@rule.on_change(PulumiStack)
def many_are_deleted(change: Change[PulumiStack], review: Review) -> Iterator[Problem]:
    live = list(filter(is_live, change.before.resources if change.before else ()))
    fates = ((resource, fate_of(resource, review.plan)) for resource in live)
    gone = [resource for resource, fate in fates if fate and fate.action is PlanAction.DELETE]
    if len(gone) >= _MANY or len(gone) >= max(_SEVERAL, len(live) / 2):
        types = code_list(name for name, _ in Counter(one.type for one in gone).most_common())
        message = (
            f"{len(gone)} of the stack's {len(live)} resources will be deleted, of the types "
            f"{types}.{handover_doubt(gone[0], review)} Check that this is meant."
        )
        yield Problem(gone[0].root, message, written_at=gone[0].logical_name)
