"""A field is pinned that Google Cloud changes by itself.

Where kubectl's last-applied annotation lists a GKE field, Config Connector sets it back each time
the cloud moves it. Under Helm or a server-side apply it is ignored after creation.

```diff
 kind: ContainerNodePool
 spec:
   autoscaling: {minNodeCount: 1, maxNodeCount: 40}
+  nodeCount: 3
```

It covers a node pool's `nodeCount` beside autoscaling and its `version` beside `autoUpgrade`, a
cluster's `nodeVersion` beside a release channel, and a SQLInstance's `diskSize` beside autoresize.

**What to do.** Remove the pinned field.

**Not reported.** Automation that is off, `initialNodeCount` and `minMasterVersion`.

**Sources.** [legacygcpmanagedfields.go](https://github.com/GoogleCloudPlatform/k8s-config-connector/blob/master/pkg/krmtotf/legacygcpmanagedfields.go)
"""

from collections.abc import Callable, Iterator

from bot.cluster.config_connector.kinds import DOMAIN
from bot.model import Effect, Field, Fix, KubernetesObject, Problem, Rule, Severity, Side, code

rule = Rule("kcc-self-changing-field", __doc__, Severity.WARNING, Effect.LOOPS)

_AUTOMATED: dict[str, list[tuple[str, str, Callable[[Field], object]]]] = {
    f"ContainerNodePool.container.{DOMAIN}": [
        (
            "nodeCount",
            "autoscaling",
            lambda autoscaling: (
                autoscaling["maxNodeCount"].value or autoscaling["totalMaxNodeCount"].value
            ),
        ),
        ("version", "management.autoUpgrade", lambda switch: switch.value is True),
    ],
    f"ContainerCluster.container.{DOMAIN}": [
        (
            "nodeVersion",
            "releaseChannel.channel",
            lambda channel: channel.text not in (None, "UNSPECIFIED"),
        ),
    ],
    f"SQLInstance.sql.{DOMAIN}": [
        (
            "settings.diskSize",
            "settings.diskAutoresize",
            lambda switch: switch.is_absent or switch.value is True,
        ),
    ],
}


@rule.condition(KubernetesObject, *_AUTOMATED)
def cloud_moves_it(obj: KubernetesObject, _: Side) -> Iterator[Problem]:
    is_gke = obj.kind != "SQLInstance"
    fights = (
        is_gke
        and obj.target.applier.tool in ("kubectl", "argo-cd")
        and not obj.is_applied_server_side
    )
    for name, switch, is_on in _AUTOMATED[obj.type]:
        pinned, automation = obj.at(f"spec.{name}"), obj.at(f"spec.{switch}")
        if pinned.is_set and is_on(automation):
            harm = "will fight the cloud over" if fights else "will not hold the cloud to"
            message = (
                f"{code(obj.label)} {harm} {code(name)}, which {code(switch)} changes by itself. "
                "Remove the field."
            )
            yield Problem(
                pinned,
                message,
                # A larger disk size is a request that works.
                pinned.evidence if is_gke else None,
                Fix(f"Remove {code(name)}", pinned.remove()),
                effect=None if fights else Effect.IGNORED,
                cause=automation,
            )
