"""A protected resource is removed, renamed or replaced, so the update fails.

`protect` is read from the stack's state, and children inherit it. A provider's own switch, such as
`deletionProtection`, refuses the delete in the same way. Some have it on by default.

```diff
-new aws.s3.Bucket("ledgers", {}, { protect: true });
```

**What to do.** If the resource should stay, add an alias or take the edit back. Otherwise turn the
protection off in an earlier change, and deploy that.

**Not reported.** Edits in place. A change that drops `protect` and replaces the resource at once
succeeds, and is a `forced-replacement`. It is a warning where the protection is only a default.

**Sources.** Pulumi's [step generator](https://github.com/pulumi/pulumi/blob/master/pkg/resource/deploy/step_generator.go)
and [delete step](https://github.com/pulumi/pulumi/blob/master/pkg/resource/deploy/step.go)
"""

from collections.abc import Iterator

from bot.model import (
    Change,
    Effect,
    Problem,
    PulumiResource,
    Review,
    Rule,
    Severity,
    Step,
    When,
    code,
)
from bot.providers.actions import replacement_of
from bot.providers.lifecycle import guard_of, is_deleted
from wedgewatch_rules.pulumi._renames import rename_of
from wedgewatch_rules.pulumi._wording import handover_doubt

rule = Rule("protected-resource", __doc__, Severity.WARNING, Effect.REJECTED)

_ADVICE = "If that is meant, turn the protection off in an earlier change."


@rule.on_change(PulumiResource)
def leaves_the_stack(change: Change[PulumiResource], review: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    if not (before and is_deleted(change) and (guard := guard_of(before))):
        return
    parent = before.parent
    if parent and guard_of(parent) and is_deleted(review.change_of(parent)):
        return
    (switch, is_written), label = guard, code(before.label)
    severity = (
        Severity.ERROR if is_written and before.is_certain and change.resource.is_certain else None
    )
    refusal = f"The update will fail, because {label} has {switch}."
    if after:
        rename = rename_of(before, after, review)
        message = f"{rename.phrase}. {refusal} {rename.advice}"
        yield Problem(
            after.root, message, before.label, rename.fix, severity, written_at=rename.written_at
        )
    else:
        doubt = handover_doubt(before, review)
        message = f"{label} is removed. {refusal}{doubt} {_ADVICE}"
        yield Problem(
            before.root,
            message,
            severity=None if doubt else severity,
            steps=_release(before),
            written_at=before.logical_name,
        )


@rule.on_change(PulumiResource)
def is_replaced(change: Change[PulumiResource], review: Review) -> Iterator[Problem]:
    if (found := replacement_of(change.resource, review.plan)) and found.guard:
        (switch, is_written), field = found.guard, found.difference.after
        refusal = f"{found.cause}. The update will fail, because it has {switch}."
        message = " ".join(filter(None, [refusal, found.doubt, _ADVICE]))
        severity = Severity.ERROR if is_written and found.is_certain else None
        yield Problem(
            field,
            message,
            field.evidence,
            severity=severity,
            steps=_release(found.before),
            written_at=found.origin,
        )


def _release(resource: PulumiResource) -> tuple[Step, ...]:
    where = f" to the stack {code(resource.stack.name)}" if resource.stack.name else ""
    text = (
        f"In a change of its own, turn off the protection of {code(resource.label)}, and deploy "
        f"that{where}."
    )
    return (Step(When.BEFORE_MERGE, text),)
