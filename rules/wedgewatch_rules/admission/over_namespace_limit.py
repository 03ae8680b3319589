"""A pod or a claim does not fit its namespace's LimitRange or ResourceQuota.

A workload applies, and then its pods are refused.

```diff
 # the LimitRange has max: {memory: 2Gi}
 limits:
-  memory: 1Gi
+  memory: 4Gi
```

A LimitRange's defaults count, so a request above the default limit is found too.

**What to do.** Ask for less, or raise the limit in the same change.

**Not reported.** A quota with scopes, and one that only live use, other Targets, an autoscaler or
a rollout's extra pods would exhaust.

**Sources.** [Limit ranges](https://kubernetes.io/docs/concepts/policy/limit-range/),
[resource quotas](https://kubernetes.io/docs/concepts/policy/resource-quotas/)
"""

from collections.abc import Iterator

from bot.cluster.admission.quotas import COUNTED
from bot.cluster.refusal import Cause
from bot.model import Change, Effect, KubernetesObject, Problem, Review, Rule, Severity
from wedgewatch_rules.admission._denials import judged_by, new_denials

rule = Rule("over-namespace-limit", __doc__, Severity.ERROR, Effect.BREAKS)


@rule.on_change(KubernetesObject, *COUNTED, "LimitRange", "ResourceQuota")
def it_does_not_fit(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    if not ((obj := change.after) and obj.namespace):
        return
    objects = [obj] if obj.type in COUNTED else judged_by(obj, review, obj.namespace, *COUNTED)
    for cause in (Cause.LIMIT_RANGE, Cause.QUOTA):
        yield from new_denials(cause, objects, review, "Change the one or the other.")
