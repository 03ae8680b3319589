"""A disruption budget allows no eviction, so every drain of its pods' nodes hangs.

Node upgrades and scale-downs then wait for ever, or until they force the pod out.

```diff
 kind: Deployment  # under a budget with minAvailable: 1
 spec:
-  replicas: 2
+  replicas: 1
```

Percentages round up. With an autoscaler, its least count is the one that is judged.

**What to do.** Write `maxUnavailable: 1`, or run more replicas.

**Not reported.** A budget that allowed nothing in base either, and a count that an overlay raises.

**Sources.** [Kubernetes: specifying a budget](https://kubernetes.io/docs/tasks/run-application/configure-pdb/)
"""

from collections.abc import Iterator

from bot.cluster.selectors import selects
from bot.model import Effect, Field, Fix, KubernetesObject, Problem, Rule, Severity, Side, code
from wedgewatch_rules.shared.pods import (
    AUTOSCALERS,
    SCALED,
    autoscaler_of,
    may_be_selected,
    pod_labels,
)
from wedgewatch_rules.workloads._scaling import count_in, least_replicas, share_of

rule = Rule("budget-blocks-drain", __doc__, Severity.WARNING, Effect.LOOPS)


@rule.condition(KubernetesObject, "PodDisruptionBudget.policy", beside=(*SCALED, *AUTOSCALERS))
def no_pod_may_go(budget: KubernetesObject, side: Side) -> Iterator[Problem]:
    spec = budget.at("spec")
    least, most = spec["minAvailable"], spec["maxUnavailable"]
    covered = [
        pods
        for pods in may_be_selected(spec.at("selector.matchLabels"), budget, side, *SCALED)
        if pods.may_be_in(budget.namespace) and selects(spec["selector"], pod_labels(pods))
    ]
    fields = [_count_of(workload, side) for workload in covered]
    counts = [count_in(field, 1) for field in fields]
    total = sum(count or 0 for count in counts)
    if spec["selector"].is_absent or None in counts or (covered and not total):
        return
    if most.raw in (0, "0%"):
        why, fix = f"`maxUnavailable` is {most.shown}", Fix("Allow one eviction", most.set(1))
    elif least.raw == "100%" or (
        total and (share_of(total, least.raw, round_up=True) or 0) >= total
    ):
        pods = (
            f"the {total} that {code(covered[0].label)} runs"
            if len(covered) == 1
            else "all its pods"
        )
        why = f"`minAvailable` of {least.shown} asks for {pods}"
        fix = Fix("Allow one eviction", least.remove(), most.set(1))
    else:
        return
    message = (
        f"{code(budget.label)} will block every drain of its pods' nodes, because {why}. "
        "Write `maxUnavailable: 1`, or run more replicas."
    )
    written = most if most.is_set else least
    yield Problem(spec, message, fix=fix, written_at=written, cause=fields[0] if fields else None)


def _count_of(workload: KubernetesObject, side: Side) -> Field:
    scaler = autoscaler_of(workload, side)
    return least_replicas(scaler) if scaler else workload.at("spec.replicas")
