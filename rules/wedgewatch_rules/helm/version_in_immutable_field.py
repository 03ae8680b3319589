"""A new workload's selector or claim template holds the chart's version, so upgrades will fail.

The first install works. The release after it changes a field that cannot be changed.

```diff
 selector:
   matchLabels:
-    {{- include "api.selectorLabels" . | nindent 6 }}
+    {{- include "api.labels" . | nindent 6 }}  # with helm.sh/chart: api-1.4.2
```

**What to do.** Use only labels that never change there. An install that already has such a field
needs one delete with `--cascade=orphan`.

**Not reported.** Version labels on the object or on its pods, hooks, and a name that holds the
version too. An upgrade that is refused now is `immutable-field`'s to report.

**Sources.** [helm/charts#7680](https://github.com/helm/charts/issues/7680)
"""

from collections.abc import Iterator

from bot.model import (
    Change,
    Effect,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    code,
    code_list,
)
from wedgewatch_rules.shared.chart_versions import versioned_fields

rule = Rule("version-in-immutable-field", __doc__, Severity.WARNING, Effect.REJECTED)


@rule.on_change(
    KubernetesObject, "Deployment.apps", "StatefulSet.apps", "DaemonSet.apps", "ReplicaSet.apps"
)
def next_upgrade_fails(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    workload = change.resource
    # A chart that gains a values file is not to blame for its old templates.
    is_old = workload.source.path in review.base.paths and not review.base.has_target(
        workload.target
    )
    if change.before or is_old:
        return
    names = [
        version.replace(".", mark) for version in workload.provenance.versions for mark in ".-"
    ]
    if workload.is_hook or workload.is_forced or any(name in workload.name for name in names):
        return
    for holder in (workload.at("spec.selector"), workload.at("spec.volumeClaimTemplates")):
        if fields := versioned_fields(workload, holder):
            message = (
                f"Each later upgrade of {code(workload.label)} will be refused, because "
                f"{code(holder.name)} cannot change and holds the chart's version, in "
                f"{code_list(label.path[-1] for label in fields)}. Use only labels that never "
                "change there."
            )
            yield Problem(holder, message, written_at=fields[0])
