"""A Service misses its pods, by its selector or by a named port.

Everything applies and every pod is ready, but the Service has no endpoints.

```diff
 ports:
-  - name: http  # the Service says targetPort: http
+  - name: web
     containerPort: 8080
```

**What to do.** Change the Service and the pods together.

**Not reported.** A selector that never matched, unless it is one label off a workload of the same
name or differs by a slip. A selector on labels that controllers add, such as
`statefulset.kubernetes.io/pod-name`, a named port that gets another number, and a workload that
gives way to a custom resource, whose operator may make the pods.

**Sources.** [Kubernetes: debug Services](https://kubernetes.io/docs/tasks/debug/debug-application/debug-service/)
"""

from collections.abc import Iterator

from bot.model import Change, Effect, KubernetesObject, Problem, Review, Rule, Severity
from wedgewatch_rules.references._selections import misses
from wedgewatch_rules.shared.pods import WORKLOADS

rule = Rule("service-loses-pods", __doc__, Severity.WARNING, Effect.BREAKS)


@rule.on_change(KubernetesObject, "Service", *WORKLOADS)
def endpoints_vanish(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    return misses(change, review, "Service")
