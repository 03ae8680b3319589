"""The server's defaults. They are added to a struct whose own fields are already decoded."""

import re
from collections.abc import Callable
from typing import Any

from bot.cluster.values import dig, entries, items
from bot.model import Unknown, load_table

_Struct = dict[str, Any]

# The tag of `host:5000/name:tag@digest`, and whether there is a digest.
_IMAGE = re.compile(r"[^@]*?(?::(?P<tag>[\w.-]+))?(?P<digest>@.*)?", re.DOTALL)


def add_defaults(type_: str, struct: _Struct) -> None:
    for key, value in load_table(__file__, "defaults.yaml").get(type_, {}).items():
        struct.setdefault(key, value)
    if computed := _COMPUTED.get(type_.partition(".")[2]):
        computed(struct)


def _container(container: _Struct) -> None:
    image = container.get("image")
    match = _IMAGE.fullmatch(image) if isinstance(image, str) else None
    is_latest = match and (match["tag"] == "latest" or not (match["tag"] or match["digest"]))
    policy = "Always" if is_latest else "IfNotPresent"
    container.setdefault("imagePullPolicy", Unknown() if isinstance(image, Unknown) else policy)


def _pod_spec(spec: _Struct) -> None:
    if account := spec.get("serviceAccountName") or spec.get("serviceAccount"):
        spec["serviceAccountName"] = spec["serviceAccount"] = account


def _pod(pod: _Struct) -> None:
    spec = entries(pod.get("spec"))
    spec.setdefault("enableServiceLinks", True)
    for container in map(
        entries, items(spec.get("containers")) + items(spec.get("initContainers"))
    ):
        if limits := entries(dig(container, "resources.limits")):
            resources = container["resources"]
            resources["requests"] = limits | entries(resources.get("requests"))
        for port in map(entries, items(container.get("ports")) if spec.get("hostNetwork") else []):
            port.setdefault("hostPort", port.get("containerPort"))


def _volume(volume: _Struct) -> None:
    if volume.keys() <= {"name"}:
        volume["emptyDir"] = {}


def _resource_field(selector: _Struct) -> None:
    if getattr(selector.get("divisor"), "amount", None) == 0:
        del selector["divisor"]


def _secret(secret: _Struct) -> None:
    for key, text in entries(secret.pop("stringData", None)).items():
        value = text.encode(errors="surrogatepass") if isinstance(text, str) else text
        secret["data"] = entries(secret.get("data")) | {key: value}


def _node_spec(spec: _Struct) -> None:
    if "podCIDR" in spec and items(spec.get("podCIDRs"))[:1] != [spec["podCIDR"]]:
        spec["podCIDRs"] = [spec["podCIDR"]]
    if ranges := items(spec.get("podCIDRs")):
        spec["podCIDR"] = ranges[0]


def _replication_controller(controller: _Struct) -> None:
    if labels := dig(controller, "spec.template.metadata.labels"):
        controller["spec"].setdefault("selector", labels)


def _job(job: _Struct) -> None:
    spec = entries(job.get("spec"))
    if "parallelism" not in spec:
        spec.setdefault("completions", 1)
        spec["parallelism"] = 1
    spec.setdefault("completionMode", "NonIndexed")


def _deployment_strategy(strategy: _Struct) -> None:
    if strategy.setdefault("type", "RollingUpdate") == "RollingUpdate":
        tuned = entries(strategy.get("rollingUpdate"))
        strategy["rollingUpdate"] = {"maxSurge": "25%", "maxUnavailable": "25%"} | tuned


def _stateful_set_strategy(strategy: _Struct) -> None:
    if "type" not in strategy:
        strategy["type"] = "RollingUpdate"
        strategy.setdefault("rollingUpdate", {})
    if strategy["type"] == "RollingUpdate" and "rollingUpdate" in strategy:
        entries(strategy["rollingUpdate"]).setdefault("partition", 0)


def _network_policy(spec: _Struct) -> None:
    spec.setdefault("policyTypes", ["Ingress", "Egress"] if "egress" in spec else ["Ingress"])


def _device_request(request: _Struct) -> None:
    if request.setdefault("allocationMode", "ExactCount") == "ExactCount":
        request.setdefault("count", 1)


def _early_device_request(request: _Struct) -> None:
    """In v1beta1 the request itself holds what later moved into `exactly`."""
    if "deviceClassName" in request:
        _device_request(request)


_COMPUTED: dict[str, Callable[[_Struct], None]] = {
    "Container": _container,
    "DeploymentStrategy": _deployment_strategy,
    "DeviceRequest": _early_device_request,
    "DeviceSubRequest": _device_request,
    "ExactDeviceRequest": _device_request,
    "Job": _job,
    "NetworkPolicySpec": _network_policy,
    "NodeSpec": _node_spec,
    "Pod": _pod,
    "PodSpec": _pod_spec,
    "ReplicationController": _replication_controller,
    "ResourceFieldSelector": _resource_field,
    "Secret": _secret,
    "StatefulSetUpdateStrategy": _stateful_set_strategy,
    "Volume": _volume,
}
