"""Fields of one object that are at odds with each other."""

from collections.abc import Iterator
from typing import Any

from bot.cluster.defaulting.services import HEADLESS
from bot.cluster.refusal import Cause, Refusal
from bot.cluster.values import dig, entries, holds_open, is_open, items
from bot.cluster.write import Update, Write
from bot.model import code
from bot.model.diff import Delta

_STRATEGIES = {"Deployment.apps": "strategy", "StatefulSet.apps": "updateStrategy"}
_WORKLOADS = (
    *_STRATEGIES,
    "DaemonSet.apps",
    "ReplicaSet.apps",
    "ReplicationController",
    "Job.batch",
)
TYPES = ("Service", *_WORKLOADS)


def check(write: Write) -> Iterator[Refusal]:
    type_, spec = write.manifest.type, entries(write.new.get("spec"))
    if key := _STRATEGIES.get(type_):
        yield from _strategy(key, entries(spec.get(key)))
    if type_ in _WORKLOADS:
        yield from _selector(spec, is_plain=type_ == "ReplicationController")
    if type_ == "Service":
        yield from _headless(write, spec)


def _strategy(key: str, strategy: dict[str, Any]) -> Iterator[Refusal]:
    if strategy.get("type") in ("Recreate", "OnDelete") and "rollingUpdate" in strategy:
        yield Refusal(
            Cause.STRAY_ROLLING_UPDATE,
            ("spec", key, "rollingUpdate"),
            f"{code(strategy['type'])} allows no `rollingUpdate`",
            [Delta(("spec", key, "type"), None, strategy["type"])],
        )


def _headless(write: Write, spec: dict[str, Any]) -> Iterator[Refusal]:
    # An update that takes the address away is refused for that.
    had_address = isinstance(write, Update) and dig(write.old, "spec.clusterIP") != HEADLESS
    is_exposed = spec.get("type") in ("NodePort", "LoadBalancer")
    if spec.get("clusterIP") == HEADLESS and is_exposed and not had_address:
        delta = Delta(("spec", "type"), None, spec["type"])
        limit = f"it is headless, which a {code(spec['type'])} Service cannot be"
        yield Refusal(Cause.STAYS_HEADLESS, delta.path, limit, [delta])


def _selector(spec: dict[str, Any], is_plain: bool) -> Iterator[Refusal]:
    labels, selector = entries(dig(spec, "template.metadata.labels")), spec.get("selector")
    if (
        not spec.get("template")
        or holds_open([dig(spec, "template.metadata"), selector])
        or is_open(spec["template"])
    ):
        return
    wanted = entries(selector if is_plain else dig(selector, "matchLabels"))
    requirements = [
        {"key": key, "operator": "In", "values": [value]} for key, value in wanted.items()
    ]
    requirements += map(entries, [] if is_plain else items(dig(selector, "matchExpressions")))
    if unmet := [requirement for requirement in requirements if not _meets(labels, requirement)]:
        key = str(unmet[0].get("key"))
        delta = Delta(("spec", "template", "metadata", "labels", key), None, labels.get(key))
        limit = "its selector does not match the pod template"
        yield Refusal(Cause.SELECTOR_MISMATCH, delta.path, limit, [delta])


def _meets(labels: dict[str, Any], requirement: dict[str, Any]) -> bool:
    key, values = str(requirement.get("key")), items(requirement.get("values"))
    is_listed = key in labels and labels[key] in values
    verdicts = {"In": is_listed, "NotIn": not is_listed, "Exists": key in labels}
    return (verdicts | {"DoesNotExist": key not in labels}).get(
        str(requirement.get("operator")), True
    )
