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
Flux's `force`, or `force` in the settings.

**Sources.** Kubernetes' validation code. `make conformance` checks it against a real server.
"""

from collections.abc import Iterator

from bot.model import (
    Change,
    Effect,
    KubernetesObject,
    Outcome,
    Problem,
    Review,
    Rule,
    Severity,
    Side,
    Unchecked,
    code,
)
from wedgewatch_rules.api_server.refusals import remedies
from wedgewatch_rules.api_server.refusals.limits import broken_limits, has_limits
from wedgewatch_rules.api_server.refusals.refusal import Refusal, common_field, first_field
from wedgewatch_rules.api_server.refusals.team_limits import broken_team_limits, team_limits
from wedgewatch_rules.api_server.refusals.verdicts import new_refusals, update_of
from wedgewatch_rules.api_server.simulation.update import Update
from wedgewatch_rules.shared.chart_versions import versioned_fields

rule = Rule("immutable-field", __doc__, Severity.ERROR, Effect.REJECTED)


@rule.on_change(KubernetesObject)
def update_breaks_a_limit(change: Change[KubernetesObject], review: Review) -> Iterator[Outcome]:
    before, after = change.before, change.after
    if not (before and after) or after.is_forced:
        return
    if not (has_limits(after.type) or team_limits(after, review.head)):
        return
    if before.version != after.version:
        reason = f"{code(after.label)} moves to another API version, so its fields are not compared"
        yield Unchecked(after.source.path, reason, is_new=False)
    if not (update := update_of(change)):
        return
    for refusal in new_refusals(_all_broken_limits, update, review.head):
        remedy = getattr(remedies, refusal.remedy)(update, refusal)
        at, advice = common_field(refusal.deltas, after), remedy.advice
        if at.path[1:2] != ("template",) and versioned_fields(after, at):
            advice = f"It holds the chart's version, so every upgrade changes it. {advice}"
        yield Problem(
            at,
            refusal.message(after, refusal.explained(after), advice),
            refusal.evidence,
            severity=refusal.severity,
            steps=() if refusal.severity is Severity.NOTICE else remedy.steps,
            written_at=first_field(refusal.deltas, after),
        )


def _all_broken_limits(update: Update, side: Side) -> list[Refusal]:
    """A team's row adds nothing where it repeats a built-in one."""
    built_in = list(broken_limits(update, side))
    known = {delta.path for it in built_in for delta in it.deltas}
    teams = broken_team_limits(update, side)
    return built_in + [it for it in teams if not known >= {delta.path for delta in it.deltas}]
