"""The functions of kpt's catalogue, other than `apply-setters`, that a review follows."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from bot.ecosystems.kubernetes.kpt.items import Item
from bot.model import walk
from bot.model.kubernetes.cel.patterns import matches_whole
from bot.model.paths import Address
from bot.model.values import as_list, mapping
from bot.tools.cache import digest

Mutator = Callable[[Sequence[Item], Any], bool]
"""Takes the objects and the function's config. False where it could not do all that is asked."""

ONLY_READING = (
    *("format", "gatekeeper", "generate-kpt-pkg-docs", "kubeconform", "kubeval", "list-setters"),
    "remove-local-config-resources",
)

_WORKLOADS = ("Deployment", "ReplicaSet", "DaemonSet", "StatefulSet")
_PODS: dict[str, list[Address]] = {
    **{kind: [("spec", "template")] for kind in (*_WORKLOADS, "Job", "ReplicationController")},
    "CronJob": [("spec", "jobTemplate"), ("spec", "jobTemplate", "spec", "template")],
}
_SELECTORS: dict[str, Address] = {
    **dict.fromkeys(_WORKLOADS, ("spec", "selector", "matchLabels")),
    **dict.fromkeys(("Service", "ReplicationController"), ("spec", "selector")),
}
_SERVICE_NAMESPACES: dict[str, Address] = {
    "Namespace": ("metadata", "name"),
    "APIService": ("spec", "service", "namespace"),
    "CustomResourceDefinition": (
        *("spec", "conversion", "webhook", "clientConfig", "service", "namespace"),
    ),
}
_DEPENDS_ON = ("metadata", "annotations", "config.kubernetes.io/depends-on")
_HAS_SELECTORS = (*_PODS, "PodDisruptionBudget", "NetworkPolicy")
_OLD_SET_NAMESPACE = re.compile(r"v0\.[0-3]\b")


def settings_in(config: Any, key: str = "") -> dict[str, str]:
    """A ConfigMap's data, or what a config of the function's own kind holds."""
    is_own = key and config.get("kind") != "ConfigMap"
    found = mapping(config.get(key if is_own else "data"))
    return {name: "" if value is None else str(value) for name, value in found.items()}


def _applied(items: Sequence[Item]) -> Iterator[Item]:
    return (item for item in items if not item.is_local_config)


def _set_labels(items: Sequence[Item], config: Any) -> bool:
    labels = settings_in(config, "labels")
    for item in _applied(items):
        claims = range(len(as_list(item.at("spec", "volumeClaimTemplates"))))
        holders = [*_holders(item), *(("spec", "volumeClaimTemplates", n) for n in claims)]
        places: list[Address] = [(*holder, "metadata", "labels") for holder in holders]
        places += [_SELECTORS[item.kind]] if item.kind in _SELECTORS else []
        # Any other selector changes only in the labels that it has.
        others = [
            address
            for address, _ in walk(item.body if item.kind in _HAS_SELECTORS else {})
            if address[-3:-1] in (("selector", "matchLabels"), ("podSelector", "matchLabels"))
            if address[-1] in labels
        ]
        for address in [*((*place, key) for place in places for key in labels), *others]:
            item.put(address, labels[str(address[-1])])
    return "additionalLabelFields" not in config


def _set_annotations(items: Sequence[Item], config: Any) -> bool:
    for item in _applied(items):
        for holder in _holders(item):
            for key, value in settings_in(config, "annotations").items():
                item.put((*holder, "metadata", "annotations", key), value)
    return "additionalAnnotationFields" not in config


def _holders(item: Item) -> list[Address]:
    return [(), *(address for address in _PODS.get(item.kind, ()) if item.at(*address))]


def _set_namespace(items: Sequence[Item], config: Any) -> bool:
    given = settings_in(config) if config.get("kind") == "ConfigMap" else config
    new, only = given.get("namespace") or given.get("name"), given.get("namespaceMatcher")
    if not isinstance(new, str):
        return False
    moved = {}
    for item in _applied(items):
        is_bound = item.kind in ("RoleBinding", "ClusterRoleBinding")
        subjects = range(len(as_list(item.at("subjects"))) if is_bound else 0)
        places: list[Address] = [("subjects", n, "namespace") for n in subjects]
        places.append(_SERVICE_NAMESPACES.get(item.kind, ("metadata", "namespace")))
        before = _reference_to(item)
        for place in places:
            is_implied = place == ("metadata", "namespace") and not item.written.is_custom
            if (old := item.at(*place) or ("default" if is_implied else None)) and only in (
                None,
                old,
            ):
                item.put(place, new)
        moved[before] = _reference_to(item)
    for item in _applied(items):
        if heir := moved.get(str(item.at(*_DEPENDS_ON))):
            item.put(_DEPENDS_ON, heir)
    return True


def _reference_to(item: Item) -> str:
    namespace, name = item.at("metadata", "namespace"), item.at("metadata", "name")
    return f"{item.written.group}/namespaces/{namespace}/{item.kind}/{name}"


def _search_replace(items: Sequence[Item], config: Any) -> bool:
    """What an expression finds becomes unknown, in a way that still shows an edit."""
    given = settings_in(config)
    if "put-value" not in given:
        return "put-comment" not in given
    if given.keys() - {"by-value", "by-value-regex", "put-value"}:
        return False
    for item in items:
        for address, value in list(walk(item.body)):
            if isinstance(value, dict | list):
                continue
            if str(value) == given.get("by-value"):
                item.put(address, given["put-value"])
            elif "by-value-regex" in given and matches_whole(given["by-value-regex"], str(value)):
                item.put(address, f"${{replaced-{digest(str(value), repr(given))[:8]}}}")
    return True


def _acts_on(kind: str) -> Mutator:
    """For a generator that is not run. It has nothing to do without an object of its kind."""
    return lambda items, _: all(item.kind != kind for item in items)


_MUTATORS: dict[str, Mutator] = {
    "set-labels": _set_labels,
    "set-annotations": _set_annotations,
    "set-namespace": _set_namespace,
    "search-replace": _search_replace,
    "enable-gcp-services": _acts_on("ProjectServiceSet"),
    "generate-folders": _acts_on("ResourceHierarchy"),
}


def mutator(name: str, tag: str) -> Mutator | None:
    is_other = name == "set-namespace" and _OLD_SET_NAMESPACE.match(tag)
    return None if is_other else _MUTATORS.get(name)
