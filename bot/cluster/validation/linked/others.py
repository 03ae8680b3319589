"""Configuration, storage, access and webhooks."""

import json
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from bot.cluster.refusal import Cause, Refusal, invalid, missing
from bot.cluster.values import dig, each, entries, holds_open, is_open, items, known
from bot.model import OpenMap, code, code_list
from bot.model.kubernetes.quantity import Quantity

_Struct = dict[str, Any]

_MAX_DATA_BYTES, _MAX_ANNOTATION_BYTES = 2**20, 2**18
_HIGHEST_PRIORITY = 10**9
_SECRET_KEYS: dict[str, list[tuple[str, ...]]] = {
    "kubernetes.io/dockercfg": [(".dockercfg",)],
    "kubernetes.io/dockerconfigjson": [(".dockerconfigjson",)],
    "kubernetes.io/basic-auth": [("username", "password")],
    "kubernetes.io/ssh-auth": [("ssh-privatekey",)],
    "kubernetes.io/tls": [("tls.crt",), ("tls.key",)],
}
"""For each type, groups of keys of which it needs one each."""
_ACCOUNT = "kubernetes.io/service-account.name"
_ASCENDING = ("min", "defaultRequest", "default", "max")


def _size(*maps: Any) -> int:
    values = (value for data in maps for value in entries(data).values())
    return sum(
        len(value.encode(errors="replace") if isinstance(value, str) else value)
        for value in values
        if isinstance(value, str | bytes)
    )


def _metadata(metadata: _Struct) -> Iterator[Refusal]:
    if _size(metadata.get("annotations")) > _MAX_ANNOTATION_BYTES:
        yield invalid(("annotations",), "must be at most 256 KiB")


def _config(config: _Struct) -> Iterator[Refusal]:
    if _size(config.get("data"), config.get("binaryData")) > _MAX_DATA_BYTES:
        yield invalid(("data",), "must be at most 1 MiB")
    for key in entries(config.get("data")).keys() & entries(config.get("binaryData")).keys():
        yield invalid(("binaryData", key), "is in `data` too")


def _secret(secret: _Struct) -> Iterator[Refusal]:
    yield from _config(secret)
    data, type_ = secret.get("data", {}), str(secret.get("type"))
    annotations = dig(secret, "metadata.annotations")
    is_token = type_.endswith("/service-account-token")
    if is_token and not (entries(annotations).get(_ACCOUNT) or holds_open(secret.get("metadata"))):
        yield missing(("metadata", "annotations", _ACCOUNT), f"for the type {code(type_)}")
    if not isinstance(data, dict) or isinstance(data, OpenMap) or any(map(is_open, data)):
        return
    for keys in _SECRET_KEYS.get(type_, ()):
        if data.keys().isdisjoint(keys):
            limit = f"needs the key {code_list(keys, 'or')} for the type {code(type_)}"
            yield Refusal(Cause.MISSING, ("data",), limit)
        elif "docker" in type_ and not _may_be_json(data[keys[0]]):
            yield invalid(("data", keys[0]), "must be a JSON object")


def _may_be_json(data: Any) -> bool:
    text = data.decode(errors="replace") if isinstance(data, bytes) else None
    try:
        return text is None or is_open(text) or isinstance(json.loads(text), dict | None)
    except (ValueError, RecursionError):
        return False


def _access_modes(spec: _Struct) -> Iterator[Refusal]:
    modes = items(spec.get("accessModes"))
    if "ReadWriteOncePod" in modes and any(mode != "ReadWriteOncePod" for mode in modes):
        yield invalid(("accessModes",), "cannot hold another mode beside `ReadWriteOncePod`")


def _limits(item: _Struct) -> Iterator[Refusal]:
    for lower, higher in combinations(_ASCENDING, 2):
        for name, low in entries(item.get(lower)).items():
            high = entries(item.get(higher)).get(name)
            if isinstance(low, Quantity) and isinstance(high, Quantity) and low > high:
                yield invalid((lower, name), f"must not be more than that in {code(higher)}")


def _role(role: _Struct) -> Iterator[Refusal]:
    for at, rule in each(role, "rules"):
        if "nonResourceURLs" in rule:
            yield invalid((*at, "nonResourceURLs"), "is allowed only in a ClusterRole")


def _cluster_binding(binding: _Struct) -> Iterator[Refusal]:
    for at, subject in each(binding, "subjects"):
        is_account = subject.get("kind") == "ServiceAccount" and not isinstance(subject, OpenMap)
        if is_account and "namespace" not in subject:
            yield missing((*at, "namespace"), "for a ServiceAccount")


def _priority(priority: _Struct) -> Iterator[Refusal]:
    is_system = str(dig(priority, "metadata.name")).startswith("system-")
    if (known(priority.get("value"), int) or 0) > _HIGHEST_PRIORITY and not is_system:
        yield invalid(("value",), f"must be at most {_HIGHEST_PRIORITY}")


def _wildcards(rule: _Struct) -> Iterator[Refusal]:
    for key in ("operations", "apiGroups", "apiVersions"):
        if "*" in (listed := items(rule.get(key))) and len(listed) > 1:
            yield invalid((key,), "cannot hold anything beside `*`")
    resources = [str(resource) for resource in items(rule.get("resources"))]
    plain = [resource for resource in resources if "/" not in resource]
    if ("*/*" in resources and len(resources) > 1) or ("*" in plain and plain[-1] != "*"):
        yield invalid(("resources",), "cannot hold what its wildcard covers")


def _webhook(webhook: _Struct) -> Iterator[Refusal]:
    versions = items(webhook.get("admissionReviewVersions"))
    if versions and not holds_open(versions) and not ("v1" in versions or "v1beta1" in versions):
        yield invalid(("admissionReviewVersions",), "must hold `v1` or `v1beta1`")


CHECKS = {
    "admissionregistration/v1.MutatingWebhook": _webhook,
    "admissionregistration/v1.NamedRuleWithOperations": _wildcards,
    "admissionregistration/v1.RuleWithOperations": _wildcards,
    "admissionregistration/v1.ValidatingWebhook": _webhook,
    "core/v1.ConfigMap": _config,
    "core/v1.LimitRangeItem": _limits,
    "core/v1.PersistentVolumeClaimSpec": _access_modes,
    "core/v1.PersistentVolumeSpec": _access_modes,
    "core/v1.Secret": _secret,
    "metav1.ObjectMeta": _metadata,
    "rbac/v1.ClusterRoleBinding": _cluster_binding,
    "rbac/v1.Role": _role,
    "scheduling/v1.PriorityClass": _priority,
}
