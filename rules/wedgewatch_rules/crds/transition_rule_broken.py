"""An update of a custom resource breaks a CEL transition rule of its CRD.

A rule that mentions `oldSelf` compares the update with the live object, and the API server refuses
the update if it does not hold.

```diff
 kind: Database  # its CRD has `rule: self == oldSelf` on spec.engine
 spec:
-  engine: postgres
+  engine: mysql
```

The nearest CRD in the repository counts. Both sides get its defaults first. A rule that cannot be
evaluated is listed as unchecked. It is a warning if the CRD lies only among tests, examples or
docs, or if this same change adds the rule.

**What to do.** Keep the value, or add an object with a new name and move to it.

**Not reported.** A field that is added or removed, unless a rule above it or `optionalOldSelf` sees
that. A reordered set or map list. Hooks, forced objects, kinds whose CRD is not in the repository,
and Config Connector's kinds, whose webhooks fill in more than the CRD says.

**Sources.**
[Transition rules](https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definitions/#transition-rules)
"""

from collections.abc import Iterator

from bot.cluster.applier.apply import apply_of
from bot.cluster.comparison.transitions import is_judged
from bot.cluster.refusal import Cause, Refusal
from bot.cluster.schemas.crds import custom_of
from bot.model import (
    Change,
    Effect,
    KubernetesObject,
    Outcome,
    Problem,
    Review,
    Rule,
    Severity,
    Step,
    When,
    code,
    format_path,
)
from wedgewatch_rules.shared.refusals import (
    common_field,
    evidence_of,
    first_field,
    refused,
    severity_of,
)

rule = Rule("transition-rule-broken", __doc__, Severity.ERROR, Effect.REJECTED)


@rule.on_change(KubernetesObject)
def update_breaks_a_rule(change: Change[KubernetesObject], review: Review) -> Iterator[Outcome]:
    obj, apply = change.resource, apply_of(change, review.base, review.head)
    if not (apply and is_judged(obj) and not obj.is_forced and custom_of(obj, review.head)):
        return
    yield from apply.unchecked
    yield from (_problem(refusal, obj) for refusal in apply.refusals(Cause.TRANSITION_RULE))


def _problem(refusal: Refusal, obj: KubernetesObject) -> Problem:
    step = Step(
        When.BEFORE_MERGE,
        f"Keep {code(format_path(refusal.path) or 'the fields')} of {code(obj.label)}, or add an "
        "object with a new name. Deleting this one can delete what its operator made.",
    )
    return Problem(
        common_field(refusal.deltas, obj),
        refused(refusal, obj, "Keep the value, or add a new object."),
        (refusal.expression, evidence_of(refusal)),
        severity=severity_of(refusal),
        steps=(step,),
        written_at=first_field(refusal.deltas, obj),
    )
