"""The clock, a UUID or a random draw reaches an input or a logical name.

The value differs on every run, so every preview shows a diff. In a name, or in an input that forces
a replacement, every update makes the resource anew.

```go
Until: pulumi.String(time.Now().AddDate(0, 0, 7).Format(time.RFC3339)),
```

**What to do.** Use a constant, or a resource of the `random` or `time` provider, which keeps its
value in the stack's state.

**Not reported.** A value that only reaches logs or exports, an ignored input, the year alone, a
seeded generator, and inputs such as `triggers` and `keepers`, which are there to force a run.

**Sources.** [ptd 9bd4e0e](https://github.com/posit-dev/ptd/commit/9bd4e0e58a01592627c652b693f2f310d12b253e),
[pulumi#13091](https://github.com/pulumi/pulumi/issues/13091)
"""

import re
from collections.abc import Iterator

from bot.model import Built, Effect, Field, Problem, PulumiResource, Rule, Severity, Side, code

rule = Rule("unstable-input", __doc__, Severity.WARNING, Effect.LOOPS)

_DELIBERATE = re.compile(r"(?i)\w*triggers?|keepers|force_?update\w*|.*restarted_?at")
_ADVICE = "Use a constant, or a resource of the `random` or `time` provider."


@rule.condition(PulumiResource)
def differs_on_every_run(resource: PulumiResource, _: Side) -> Iterator[Problem]:
    label, name = code(resource.label), resource.logical_name
    if resource.is_lookup:
        return
    if source := _source(name):
        message = (
            f"The name of {label} comes from {source}, so every update deletes it and makes "
            "another."
        )
        yield Problem(resource.root, f"{message} {_ADVICE}", written_at=name)
    for field in (leaf for top in resource.inputs for leaf in _leaves(top)):
        if (source := _source(field)) and not resource.may_ignore(field.path):
            message = (
                f"{code(field.name)} of {label} comes from {source}, so it changes on every run."
            )
            yield Problem(field, f"{message} {_ADVICE}")


def _source(field: Field) -> str | None:
    value = field.possible_value
    is_unstable = isinstance(value, Built) and value.unstable and not value.is_token
    return code(value.unstable) if is_unstable else None


def _leaves(field: Field) -> Iterator[Field]:
    if not _DELIBERATE.fullmatch(str(field.path[-1])):
        yield field
        for child in field.children():
            yield from _leaves(field[child.address[-1]])
