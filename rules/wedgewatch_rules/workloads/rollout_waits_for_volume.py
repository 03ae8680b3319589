"""A Deployment starts its new pod before it stops the old one, and both need one volume.

A `ReadWriteOnce` volume attaches to one node. A new pod on another node waits for it, and the old
pod waits for the new one. The default `maxUnavailable` of 25% is 0 for up to three replicas.

```diff
 kind: Deployment  # with the default strategy
       volumes:
+        - name: data
+          persistentVolumeClaim: {claimName: data}  # ReadWriteOnce
```

**What to do.** Set `maxSurge: 0` and `maxUnavailable: 1`, so that the old pod stops first.

**Not reported.** `Recreate`, a claim that many nodes can mount, a claim that is not deployed with
the workload, and pods that are bound to one node, by their placement or by a local volume.

**Sources.** [Kubernetes: access modes](https://kubernetes.io/docs/concepts/storage/persistent-volumes/#access-modes)
"""

import re
from collections.abc import Iterator
from itertools import chain

from bot.model import Effect, Field, Fix, KubernetesObject, Problem, Rule, Severity, Side, code
from wedgewatch_rules.shared.pods import CLAIM, near
from wedgewatch_rules.shared.references import references_to
from wedgewatch_rules.workloads._scaling import count_in, share_of

rule = Rule("rollout-waits-for-volume", __doc__, Severity.WARNING, Effect.LOOPS)

_NODE_BOUND_CLASS = re.compile(r"local|host-?path|topolvm|openebs-(lvm|zfs)")


@rule.condition(KubernetesObject, "Deployment.apps", beside=(CLAIM,))
def new_pod_cannot_attach(deployment: KubernetesObject, side: Side) -> Iterator[Problem]:
    if not _starts_new_pod_first(deployment):
        return
    volumes = deployment.at("spec.template.spec.volumes").children()
    names = dict.fromkeys(one.at("persistentVolumeClaim.claimName").text for one in volumes)
    claims = (near(deployment, side, CLAIM, holding=[name]) for name in names if name)
    for claim in dict.fromkeys(chain.from_iterable(claims)):
        used = references_to(claim, deployment)
        if used and _excludes_second_pod(claim, deployment.at("spec.template.spec")):
            rolling = deployment.at("spec.strategy.rollingUpdate")
            message = (
                f"Rollouts of {code(deployment.label)} can hang: its new pod starts before the old "
                f"one stops, and cannot attach {code(claim.name)} from another node. "
                "Set `maxSurge: 0` and `maxUnavailable: 1`."
            )
            fix = Fix("Stop the old pod first", rolling.set({"maxSurge": 0, "maxUnavailable": 1}))
            has_strategy = deployment.at("spec.strategy").is_set
            yield Problem(
                deployment.at("spec.strategy"),
                message,
                fix=fix,
                cause=used[0].name,
                written_at=None if has_strategy else used[0].name,
            )
            return


def _starts_new_pod_first(deployment: KubernetesObject) -> bool:
    strategy, replicas = deployment.at("spec.strategy"), count_in(deployment.at("spec.replicas"), 1)
    if not replicas or strategy["type"].raw not in (None, "RollingUpdate"):
        return False
    surge, unavailable = (
        "25%" if share.is_absent else share.raw
        for share in (
            strategy.at("rollingUpdate.maxSurge"),
            strategy.at("rollingUpdate.maxUnavailable"),
        )
    )
    return share_of(replicas, unavailable, round_up=False) == 0 and bool(
        share_of(replicas, surge, round_up=True)
    )


def _excludes_second_pod(claim: KubernetesObject, pod: Field) -> bool:
    modes = set(claim.at("spec.accessModes").texts)
    is_pinned = (
        pod["nodeName"].is_set
        or pod["nodeSelector"]["kubernetes.io/hostname"].is_set
        or pod.at("affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution").is_set
        or _NODE_BOUND_CLASS.search(claim.at("spec.storageClassName").text or "")
    )
    return modes == {"ReadWriteOncePod"} or (modes == {"ReadWriteOnce"} and not is_pinned)
