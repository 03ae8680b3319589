"""A workload has both a fixed `replicas` and an autoscaler.

Each apply resets the count, and the autoscaler moves it again. Helm 4 applies server-side, so once
the autoscaler has scaled, its upgrades fail on a field conflict.

```diff
+kind: HorizontalPodAutoscaler
+spec:
+  scaleTargetRef: {kind: Deployment, name: api}  # which says replicas: 2
```

**What to do.** Leave `replicas` out, and put the least count in the autoscaler.

**Not reported.** A pair that base already had, an autoscaler whose only possible count is that of
`replicas`, a Flux Kustomization that ignores the field, and an Argo CD Application that does so
with `RespectIgnoreDifferences`. In a Pulumi program it is a `perpetual-diff`.

**Sources.** [Kubernetes: migrating to autoscaling](https://kubernetes.io/docs/tasks/run-application/horizontal-pod-autoscale/#migrating-deployments-and-statefulsets-to-horizontal-autoscaling)
"""

from collections.abc import Iterator

from bot.model import Effect, Fix, KubernetesObject, Problem, Rule, Severity, Side, code
from wedgewatch_rules.shared.pods import AUTOSCALERS, SCALED, autoscaler_of
from wedgewatch_rules.workloads._scaling import applies_replicas, count_in, least_replicas

rule = Rule("replicas-fight-autoscaler", __doc__, Severity.WARNING, Effect.LOOPS)


@rule.condition(KubernetesObject, *SCALED, beside=AUTOSCALERS)
def both_set_the_count(workload: KubernetesObject, side: Side) -> Iterator[Problem]:
    replicas = workload.at("spec.replicas")
    if workload.provenance.declared_by:
        return
    # An autoscaler leaves a workload alone that is scaled to zero.
    if not (
        replicas.value and applies_replicas(workload) and (scaler := autoscaler_of(workload, side))
    ):
        return
    if replicas.raw == count_in(least_replicas(scaler), 1) == scaler.at("spec.maxReplicas").raw:
        return
    # Flux forces conflicts, and the helm command does not.
    is_helms = workload.target.applier.tool == "helm" and not workload.target.is_declared
    harm = (
        "an upgrade after it has scaled fails on a conflict"
        if is_helms and workload.is_applied_server_side
        else "each apply undoes its scaling"
    )
    message = (
        f"{code(workload.label)} sets `replicas` while {code(scaler.label)} scales it, so {harm}. "
        "Leave `replicas` out."
    )
    # A chart needs a condition around the field, which no edit of a value gives.
    fix = None if workload.provenance.chart else Fix("Remove `replicas`", replicas.remove())
    yield Problem(replicas, message, fix=fix, cause=scaler.at("spec.scaleTargetRef"))
