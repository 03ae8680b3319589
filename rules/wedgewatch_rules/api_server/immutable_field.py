"""An update changes a built-in object in a way that the API server refuses.

The apply fails with "field is immutable" or the like, and with it the release or the sync.

```diff
 kind: Deployment
 spec:
   selector:
     matchLabels:
       app: api
+      tier: web
```

Base and head are compared as the server compares them: merged as the applier merges them, with
defaults, and with quantities by amount. Some fields may move one way, as a claim may grow. It is a
warning where the verdict rests on the cluster's state, such as a Service's assigned address or a
Job that its TTL may have removed, or on how the object is applied. Claims are taken as bound.
`immutable-fields` in the settings adds the limits of your own kinds.

**What to do.** The finding names the safe way through, and the rollout note has its commands.

**Not reported.** A default that is spelled out or dropped, an equal quantity, a new name, a Helm or
Argo CD hook, `generateName`, and an object that the applier recreates: Argo CD's `Force=true`,
Flux's `force`, or `force` in the settings. Force does not help a claim whose class cannot expand.

**Sources.** Kubernetes' validation code. `make conformance` checks it against a real server.
"""

from collections.abc import Iterator

from bot.cluster.applier.apply import Apply
from bot.cluster.comparison.limits import has_limits
from bot.cluster.comparison.team_limits import team_limits
from bot.cluster.refusal import RESIZES, Cause, Refusal
from bot.model import (
    Change,
    Effect,
    KubernetesObject,
    Outcome,
    Problem,
    Review,
    Rule,
    Severity,
    Unchecked,
    code,
)
from wedgewatch_rules.api_server._remedies import remedy_for
from wedgewatch_rules.api_server._updates import update_of
from wedgewatch_rules.shared.chart_versions import versioned_fields
from wedgewatch_rules.shared.fates import is_replaced
from wedgewatch_rules.shared.refusals import (
    common_field,
    evidence_of,
    first_field,
    refused,
    severity_of,
)

rule = Rule("immutable-field", __doc__, Severity.ERROR, Effect.REJECTED)


@rule.on_change(KubernetesObject)
def update_breaks_a_limit(change: Change[KubernetesObject], review: Review) -> Iterator[Outcome]:
    before, after = change.before, change.after
    if not (before and after and (has_limits(after.type) or team_limits(after, review.head))):
        return
    if before.version != after.version and not after.is_forced:
        reason = f"{code(after.label)} moves to another API version, so its fields are not compared"
        yield Unchecked(after.source.path, reason, is_new=False)
    if not (update := update_of(change, review)) or is_replaced(after, review):
        return
    for refusal in update.refusals(*RESIZES) if after.is_forced else _broken_limits(update):
        remedy, severity = remedy_for(update, refusal), severity_of(refusal)
        at, advice = common_field(refusal.deltas, after), remedy.advice
        if at.path[1:2] != ("template",) and versioned_fields(after, at):
            advice = f"It holds the chart's version, so every upgrade changes it. {advice}"
        yield Problem(
            at,
            refused(refusal, after, advice),
            evidence_of(refusal),
            severity=severity,
            steps=() if severity is Severity.NOTICE else remedy.steps,
            written_at=first_field(refusal.deltas, after),
        )


def _broken_limits(update: Apply) -> list[Refusal]:
    """A team's row adds nothing where it repeats a built-in one."""
    built_in = update.refusals(Cause.UPDATE_LIMIT, *RESIZES)
    known = {delta.path for refusal in built_in for delta in refusal.deltas}
    return built_in + [
        refusal
        for refusal in update.refusals(Cause.TEAM_LIMIT)
        if not known >= {delta.path for delta in refusal.deltas}
    ]
