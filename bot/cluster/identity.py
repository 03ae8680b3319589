"""Which object some data stands for: its type, its namespace and its name."""

import re
from typing import Any

from bot.model import KubernetesObject, Target, Unknown
from bot.model.kubernetes.objects import RELEASE_NAMESPACE, object_type
from bot.model.resource import Source

# The built-in kinds that have no namespace, and the usual names of custom ones.
_CLUSTER_WIDE = re.compile(
    r"Cluster[A-Z]\w+|\w+Class|\w+(WebhookConfiguration|AdmissionPolicy(Binding)?)|APIService"
    r"|CSI(Driver|Node)|CustomResourceDefinition|Namespace|Node|PersistentVolume|FlowSchema"
    r"|PriorityLevelConfiguration|CertificateSigningRequest|VolumeAttachment|IPAddress|ServiceCIDR"
    r"|ResourceSlice|VolumeSnapshotContent|DeviceTaintRule|StorageVersion(Migration)?"
)


def is_cluster_wide(kind: str) -> bool:
    return bool(_CLUSTER_WIDE.fullmatch(kind))


def missing_key(body: dict[str, Any]) -> str | None:
    for key in ("apiVersion", "kind"):
        if not (body.get(key) and isinstance(body[key], str)):
            return key
    return "metadata.name" if _name(body) in (None, "") else None


def _name(body: dict[str, Any]) -> Any:
    metadata = body.get("metadata")
    return (
        metadata.get("name", metadata.get("generateName")) if isinstance(metadata, dict) else None
    )


def object_from(body: Any, source: Source, target: Target) -> KubernetesObject | None:
    """None for data that lacks a type or a name."""
    return as_object(body, source, target) if identity_of(body, target) else None


def identity_of(body: Any, target: Target) -> tuple[str, str, str] | None:
    """The type, the namespace and the name."""
    if not isinstance(body, dict) or missing_key(body):
        return None
    namespace = str(body["metadata"].get("namespace") or target.namespace)
    if (is_cluster_wide(body["kind"]) and not target.is_loose) or namespace == RELEASE_NAMESPACE:
        namespace = ""
    name = _name(body)
    text = name.shape.replace("{}", "*") if isinstance(name, Unknown) else str(name)
    return object_type(body["apiVersion"], body["kind"]), namespace, text


def as_object(body: dict[str, Any], source: Source, target: Target) -> KubernetesObject:
    type_, namespace, name = identity_of(body, target) or ("", "", "")
    return KubernetesObject(type_, name, body, source, target, namespace)
