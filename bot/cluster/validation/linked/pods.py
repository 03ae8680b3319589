"""A pod's containers, and what they share."""

import re
from collections.abc import Iterator
from typing import Any

from bot.cluster.refusal import Refusal, invalid, missing, not_among
from bot.cluster.values import dig, each, entries, holds_open, is_open, items, known
from bot.model import OpenMap, code
from bot.model.kubernetes.quantity import Quantity
from bot.model.paths import Address

_Struct = dict[str, Any]

_FOR_RUNNING = ("lifecycle", "livenessProbe", "readinessProbe", "startupProbe")
_OF_METADATA = ("metadata.name", "metadata.namespace", "metadata.uid")
_IN_VARIABLES = (
    *(*_OF_METADATA, "spec.nodeName", "spec.host", "spec.serviceAccountName"),
    *("status.hostIP", "status.hostIPs", "status.podIP", "status.podIPs"),
)
_IN_FILES = (*_OF_METADATA, "metadata.labels", "metadata.annotations")
_ONE_ENTRY = re.compile(r"metadata\.(labels|annotations)\['.+'\]")
_NATIVE = re.compile(r"(?!hugepages-)[^/]*|.*kubernetes\.io/.*")
_NOT_ON_WINDOWS = (
    *("seLinuxOptions", "seccompProfile", "appArmorProfile", "fsGroup", "fsGroupChangePolicy"),
    *("sysctls", "runAsUser", "runAsGroup", "supplementalGroups", "capabilities", "privileged"),
    *("readOnlyRootFilesystem", "allowPrivilegeEscalation", "procMount"),
)
_DIVISORS = {
    "cpu": ("1m", "1"),
    "": ("1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"),
}


def containers(spec: _Struct) -> list[tuple[Address, _Struct]]:
    return [*each(spec, "initContainers"), *each(spec, "containers")]


def unmounted(spec: _Struct, claims: list[Any]) -> Iterator[Refusal]:
    """`claims` are the volumes that a StatefulSet adds."""
    names = [*claims, *(volume.get("name") for _, volume in each(spec, "volumes"))]
    if holds_open(names) or any(map(is_open, [spec.get("volumes"), *items(spec.get("volumes"))])):
        return
    for at, container in containers(spec):
        for here, mount in [*each(container, "volumeMounts"), *each(container, "volumeDevices")]:
            if (name := known(mount.get("name"), str)) and name not in names:
                refusal = invalid((*at, *here, "name"), "names no volume of the pod")
                yield refusal.among([name for name in names if isinstance(name, str)])


def _pod(spec: _Struct) -> Iterator[Refusal]:
    names = []
    for at, container in containers(spec):
        if (name := known(container.get("name"), str)) and name in names:
            yield invalid((*at, "name"), "repeats that of another container")
        names.append(name)
    for at, container in each(spec, "initContainers"):
        if "restartPolicy" not in container:
            limit = "is not allowed on an init container without `restartPolicy: Always`"
            yield from (invalid((*at, key), limit) for key in _FOR_RUNNING if key in container)
    yield from _host_ports(spec)
    yield from _host_processes(spec)
    yield from _of_another_system(spec)


def _host_processes(spec: _Struct) -> Iterator[Refusal]:
    path = "securityContext.windowsOptions.hostProcess"
    own = [(at, dig(container, path)) for at, container in containers(spec)]
    wishes = {at: dig(spec, path) if wish is None else wish for at, wish in own}
    if True in wishes.values() and "hostNetwork" not in spec and not isinstance(spec, OpenMap):
        yield missing(("hostNetwork",), "where a container is a host process")
    for at, wish in wishes.items() if True in wishes.values() else ():
        if wish in (None, False):
            yield invalid((*at, *path.split(".")), "must be `true` for all containers or for none")


def _host_ports(spec: _Struct) -> Iterator[Refusal]:
    taken = []
    for at, container in each(spec, "containers"):
        for here, port in each(container, "ports"):
            if not (number := known(port.get("hostPort"), int)):
                continue
            mark = number, port.get("protocol"), port.get("hostIP")
            if mark in taken:
                yield invalid((*at, *here, "hostPort"), "repeats that of another port")
            taken.append(mark)
            own = known(port.get("containerPort"), int)
            if spec.get("hostNetwork") is True and own not in (None, number):
                yield invalid(
                    (*at, *here, "hostPort"), "must be `containerPort` under `hostNetwork`"
                )


def _of_another_system(spec: _Struct) -> Iterator[Refusal]:
    system = dig(spec, "os.name")
    banned = {"windows": _NOT_ON_WINDOWS, "linux": ("windowsOptions",)}.get(str(system), ())
    for at, holder in [((), spec), *containers(spec)]:
        for key in entries(holder.get("securityContext")).keys() & banned:
            yield invalid((*at, "securityContext", key), f"is not allowed on {code(system)}")


def _container(container: _Struct) -> Iterator[Refusal]:
    context = entries(container.get("securityContext"))
    for at, mount in each(container, "volumeMounts"):
        is_privileged = context.get("privileged") is True or holds_open(
            container.get("securityContext")
        )
        if mount.get("mountPropagation") == "Bidirectional" and not is_privileged:
            yield invalid((*at, "mountPropagation"), "needs a privileged container")
    added = items(dig(context, "capabilities.add"))
    if context.get("allowPrivilegeEscalation") is False and "CAP_SYS_ADMIN" in added:
        at = ("securityContext", "allowPrivilegeEscalation")
        yield invalid(at, "cannot be `false` beside `CAP_SYS_ADMIN`")


def _resources(resources: _Struct) -> Iterator[Refusal]:
    limits = entries(resources.get("limits"))
    for name, request in entries(resources.get("requests")).items():
        limit, at = limits.get(name), ("requests", name)
        if _NATIVE.fullmatch(name):
            if isinstance(request, Quantity) and isinstance(limit, Quantity) and request > limit:
                yield invalid(at, f"must not be more than its limit of {code(limit.text)}")
        elif limit is None and not holds_open(resources.get("limits")):
            yield missing(("limits", name), "beside a request for it")
        elif isinstance(request, Quantity) and isinstance(limit, Quantity) and request != limit:
            yield invalid(at, f"must be equal to its limit of {code(limit.text)}")
    for name, limit in limits.items():
        is_counted = "/" in name and not _NATIVE.fullmatch(name)
        if is_counted and isinstance(limit, Quantity) and limit.amount % 1:
            yield invalid(("limits", name), "must be a whole number")


def _field_path(holder: _Struct, choices: tuple[str, ...]) -> Iterator[Refusal]:
    path = known(dig(holder, "fieldRef.fieldPath"), str)
    if path and path not in choices and not _ONE_ENTRY.fullmatch(path):
        yield not_among(("fieldRef", "fieldPath"), choices)


def _divisor(selector: _Struct) -> Iterator[Refusal]:
    divisor, resource = selector.get("divisor"), known(selector.get("resource"), str)
    choices = _DIVISORS["cpu" if (resource or "").endswith(".cpu") else ""]
    if resource and isinstance(divisor, Quantity) and divisor not in map(Quantity.parse, choices):
        yield not_among(("divisor",), choices)


def _projection(volume: _Struct) -> Iterator[Refusal]:
    paths = []
    for at, source in each(volume, "sources"):
        for sort in ("secret", "configMap", "downwardAPI"):
            for here, item in each(source.get(sort), "items"):
                if (path := known(item.get("path"), str)) and path in paths:
                    yield invalid((*at, sort, *here, "path"), "repeats that of another file")
                paths.append(path)


def _in_pod(holder: _Struct) -> Iterator[Refusal]:
    spec = entries(holder.get("spec"))
    yield from (found.below("spec") for found in unmounted(spec, []))
    for at, container in containers(spec):
        if (image := known(container.get("image"), str)) and image != image.strip():
            yield invalid(("spec", *at, "image"), "must not start or end with a space")


CHECKS = {
    "core/v1.Container": _container,
    "core/v1.DownwardAPIVolumeFile": lambda file: _field_path(file, _IN_FILES),
    "core/v1.EnvVarSource": lambda source: _field_path(source, _IN_VARIABLES),
    "core/v1.Pod": _in_pod,
    "core/v1.PodSpec": _pod,
    "core/v1.ProjectedVolumeSource": _projection,
    "core/v1.ResourceFieldSelector": _divisor,
    "core/v1.ResourceRequirements": _resources,
}
