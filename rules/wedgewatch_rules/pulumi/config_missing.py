"""The program requires a setting that a stack does not have, so that stack's update fails.

```diff
+cost_centre = config.require("costCentre")  # Pulumi.prod.yaml does not set it
```

A key that `Pulumi.yaml` declares without a default is required too. It blocks where the repository
shows that the key belongs in the stack files: this one had it, or another one has it. Otherwise the
pipeline may supply it, and it is a warning.

**What to do.** Set it with the command in the rollout note, or give it a default in `Pulumi.yaml`.

**Not reported.** `get` and `try`, a `require` under a condition that is false or unknown for the
stack, a stack with `environment:`, and a project without stack files.

**Sources.** [pulumi#5291](https://github.com/pulumi/pulumi/issues/5291)
"""

from collections.abc import Iterator

from bot.model import Change, ConfigKey, Effect, Problem, Review, Rule, Severity, Step, When, code
from wedgewatch_rules.shared.commands import pulumi

rule = Rule("config-missing", __doc__, Severity.WARNING, Effect.REJECTED)


@rule.on_change(ConfigKey)
def stack_lacks_it(change: Change[ConfigKey], review: Review) -> Iterator[Problem]:
    before, key = change.before, change.after
    if key is None or key.at("isSet").value or (before and not before.at("isSet").value):
        return
    stack, name = key.stack, code(key.name)
    is_new_stack = stack.source.path not in review.base.paths
    # A new stack's file is often filled in after the first commit.
    is_certain = (before or key.is_set_elsewhere) and not is_new_stack
    step = Step(
        When.BEFORE_MERGE,
        f"Set {name} in the stack {code(stack.name)}.",
        pulumi(stack.folder, stack.name, "config", "set", key.name, "VALUE"),
    )
    yield Problem(
        key.root,
        f"The program requires the setting {name}, so it fails in a stack that lacks it. Set it, "
        "or "
        "give it a default in `Pulumi.yaml`.",
        key.name,
        severity=Severity.ERROR if is_certain else None,
        steps=(step,),
        written_at=stack.root[key.full_name] if before or is_new_stack else None,
    )
