"""A monitor, a disruption budget or a network policy misses what it is for.

Its selector stops matching or becomes empty, or a port that it names is gone. Nothing fails, and
the metrics or the protection are missed only when they are needed.

```diff
 kind: Service
 ports:
-  - name: metrics  # the ServiceMonitor says port: metrics
+  - name: http-metrics
```

**What to do.** Change both together.

**Not reported.** A selector that never matched, unless it is one label off an object of the same
name or differs by a slip, and one whose workload or Service is removed.

**Sources.** [Prometheus Operator: troubleshooting](https://prometheus-operator.dev/docs/platform/troubleshooting/)
"""

from collections.abc import Iterator

from bot.model import Change, Effect, KubernetesObject, Problem, Review, Rule, Severity
from wedgewatch_rules.references._selections import misses, selecting_types

rule = Rule("selector-misses", __doc__, Severity.WARNING, Effect.BREAKS)


@rule.on_change(KubernetesObject)
def picks_the_wrong_ones(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    return misses(change, review, *(one for one in selecting_types() if one != "Service"))
