"""What the server, its admission plugins and the controllers add to an object, by kind.

A claim is taken as bound, and a CRD as established.
"""

from collections.abc import Callable
from typing import Any

from bot.cluster.defaulting import services
from bot.cluster.values import ASSIGNED, dig, entries, items

_Object = dict[str, Any]

_JOB_UID_LABEL = "batch.kubernetes.io/controller-uid"
_NODE_FAULTS = ("node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable")
_TOKEN_PATH = "/var/run/secrets/kubernetes.io/serviceaccount"


def created(type_: str, obj: _Object) -> _Object:
    if (step := _ON_CREATE.get(type_)) and isinstance(obj.get("spec"), dict):
        step(obj["spec"], obj)
    return obj


def updated(type_: str, obj: _Object, old: _Object) -> _Object:
    if (step := _ON_UPDATE.get(type_)) and isinstance(obj.get("spec"), dict):
        step(obj["spec"], entries(old.get("spec")))
    return obj


def _start_job(spec: _Object, job: _Object) -> None:
    if spec.get("manualSelector"):
        return
    name = dig(job, "metadata.name")
    own = {"job-name": name, "batch.kubernetes.io/job-name": name}
    own |= {"controller-uid": ASSIGNED, _JOB_UID_LABEL: ASSIGNED}
    metadata = entries(entries(spec.get("template")).setdefault("metadata", {}))
    metadata["labels"] = own | entries(metadata.get("labels"))
    selector = entries(spec.setdefault("selector", {}))
    selector["matchLabels"] = {_JOB_UID_LABEL: ASSIGNED} | entries(selector.get("matchLabels"))


def _admit_pod(spec: _Object, _: _Object) -> None:
    spec["serviceAccount"] = spec.setdefault("serviceAccountName", "default")
    has_class = "priorityClassName" in spec
    spec.setdefault("priority", ASSIGNED if has_class else 0)
    spec.setdefault("preemptionPolicy", "PreemptLowerPriority")
    _tolerate_node_faults(spec)
    if spec.get("automountServiceAccountToken") is False:
        return
    spec["volumes"] = [*items(spec.get("volumes")), {"name": "kube-api-access", "emptyDir": {}}]
    for container in map(
        entries, items(spec.get("containers")) + items(spec.get("initContainers"))
    ):
        mounts = items(container.get("volumeMounts"))
        if _TOKEN_PATH not in [dig(mount, "mountPath") for mount in mounts]:
            token = {"name": "kube-api-access", "mountPath": _TOKEN_PATH}
            container["volumeMounts"] = [*mounts, token]


def _readmit_pod(spec: _Object, old: _Object) -> None:
    for key in {"priority", "preemptionPolicy"} & old.keys():
        spec.setdefault(key, old[key])
    _tolerate_node_faults(spec)


def _tolerate_node_faults(spec: _Object) -> None:
    own = items(spec.get("tolerations"))
    evicting = [
        dig(toleration, "key")
        for toleration in own
        if dig(toleration, "effect") in (None, "NoExecute")
    ]
    spec["tolerations"] = own + [
        {"key": key, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}
        for key in _NODE_FAULTS
        if key not in evicting and None not in evicting
    ]


def _bind_claim(spec: _Object, _: _Object) -> None:
    spec.setdefault("volumeName", ASSIGNED)
    _mirror_data_source(spec, {})


def _mirror_data_source(spec: _Object, old: _Object) -> None:
    source = dig(spec, "dataSource.apiGroup") or "", dig(spec, "dataSource.kind")
    is_known = source in [
        ("", "PersistentVolumeClaim"),
        ("snapshot.storage.k8s.io", "VolumeSnapshot"),
    ]
    if not (is_known or "dataSourceRef" in spec or {"dataSource", "dataSourceRef"} & old.keys()):
        spec.pop("dataSource", None)
    if reference := spec.get("dataSource") or spec.get("dataSourceRef"):
        spec.setdefault("dataSource", reference)
        spec.setdefault("dataSourceRef", reference)


_ON_CREATE: dict[str, Callable[[_Object, _Object], None]] = {
    "Job.batch": _start_job,
    "PersistentVolumeClaim": _bind_claim,
    "Pod": _admit_pod,
    "Service": services.allocate,
}
_ON_UPDATE: dict[str, Callable[[_Object, _Object], None]] = {
    "PersistentVolumeClaim": _mirror_data_source,
    "Pod": _readmit_pod,
    "Service": services.carry_over,
}
