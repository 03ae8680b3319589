"""`replicas` is removed from a workload, which then falls to one pod.

The apply deletes the field from the live object, and the default is 1. An autoscaler raises the
count again, after a dip.

```diff
 kind: Deployment
 spec:
-  replicas: 6
```

**What to do.** Keep the field. To hand over to an autoscaler without a dip, let it scale once
first and apply server-side, or with kubectl take the field out of the last applied configuration.

**Not reported.** A count of 1 or 0, a count that an overlay still sets, and a field that Argo CD
or Flux ignores. With an autoscaler it is a notice.

**Sources.** [argo-cd#1603](https://github.com/argoproj/argo-cd/issues/1603)
"""

from collections.abc import Iterator

from bot.model import Change, Effect, Fix, KubernetesObject, Problem, Review, Rule, Severity, code
from wedgewatch_rules.shared.pods import SCALED, autoscaler_of
from wedgewatch_rules.workloads._scaling import applies_replicas, count_in

rule = Rule("replicas-removed", __doc__, Severity.WARNING, Effect.BREAKS)


@rule.on_change(KubernetesObject, *SCALED)
def count_falls_to_one(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    if not (before and after and applies_replicas(after)) or after.is_never_updated:
        return
    count, field = count_in(before.at("spec.replicas"), 1), after.at("spec.replicas")
    if not (count and count > 1 and field.is_absent):
        return
    falls = f"Without `replicas`, {code(after.label)} falls from {count} pods to 1"
    if scaler := autoscaler_of(after, review.head):
        message = f"{falls} until {code(scaler.label)} raises it. Apply this at a quiet time."
        yield Problem(field, message, count, severity=Severity.NOTICE)
    else:
        fix = None if after.provenance.chart else Fix(f"Keep `replicas: {count}`", field.set(count))
        yield Problem(field, f"{falls}. Keep the field, or add an autoscaler.", count, fix)
