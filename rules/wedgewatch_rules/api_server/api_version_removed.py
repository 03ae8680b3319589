"""An object newly uses a built-in API version that the cluster does not serve.

The apply fails with "no matches for kind".

```yaml
apiVersion: batch/v1beta1  # removed in Kubernetes 1.25
kind: CronJob
```

It goes by `kubernetes-version` in the settings, and then also finds a version that is too new.
Without that setting, a version removed in 1.29 or earlier is an error, and a later one a warning.

**What to do.** Move to the version that the finding names. It is suggested where the fields are the
same in both.

**Not reported.** Custom groups, and an object that had this version in base.

**Sources.** [Deprecated API migration guide](https://kubernetes.io/docs/reference/using-api/deprecation-guide/),
[kubernetes/api](https://github.com/kubernetes/api)
"""

import re
from collections.abc import Iterator

from bot.model import Effect, Fix, KubernetesObject, Problem, Rule, Severity, Side, api_lives, code

rule = Rule("api-version-removed", __doc__, Severity.ERROR, Effect.REJECTED)

# No provider still runs a release before this one.
_OLDEST_IN_USE = 29
_NEVER = 10**9
_SAME_FIELDS = {
    *("APIService", "CSIDriver", "CSINode", "CSIStorageCapacity", "CronJob", "IngressClass"),
    *("ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding", "Lease", "NetworkPolicy"),
    *("PriorityClass", "RuntimeClass", "StorageClass", "VolumeAttachment", "FlowSchema"),
    *("ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "VolumeAttributesClass"),
}


@rule.condition(KubernetesObject)
def version_is_not_served(obj: KubernetesObject, side: Side) -> Iterator[Problem]:
    field, minor = obj.at("apiVersion"), side.settings.kubernetes_minor
    life = api_lives().get(f"{field.text} {obj.kind}", {})
    removed, introduced = life.get("removed", _NEVER), life.get("introduced", 0)
    start = f"{code(obj.label)} cannot be applied"
    if minor and minor < introduced:
        message = f"{start} on Kubernetes 1.{minor}: {field.shown} comes with 1.{introduced}."
        yield Problem(field, f"{message} Upgrade the clusters first.", field.text)
    elif removed <= (minor or _NEVER - 1):
        successor = _successor(obj, minor or _NEVER - 1)
        advice = f"Use {code(successor)}." if successor else "The kind has no stable successor."
        fix = Fix(f"Use {code(successor)}", field.set(successor))
        yield Problem(
            field,
            f"{start} on Kubernetes 1.{removed} or later, where {field.shown} is gone. {advice}",
            field.text,
            fix if successor and _has_same_fields(obj) else None,
            None if minor or removed <= _OLDEST_IN_USE else Severity.WARNING,
        )


def _successor(obj: KubernetesObject, minor: int) -> str | None:
    """The newest stable version of the kind, in its own group if that has one."""
    stable = [
        name.partition(" ")[0]
        for name, life in api_lives().items()
        if re.search(rf"v\d+ {re.escape(obj.kind)}$", name) and life.get("introduced", 0) <= minor
    ]
    return max(
        stable, key=lambda version: (version.startswith(f"{obj.group}/"), version), default=None
    )


def _has_same_fields(obj: KubernetesObject) -> bool:
    if obj.kind == "PodDisruptionBudget":
        # An empty selector went from matching no pod to matching all.
        return bool(obj.at("spec.selector").value != {})
    return obj.kind in _SAME_FIELDS or obj.at("apiVersion").text == "autoscaling/v2beta2"
