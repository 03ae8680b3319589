"""The defaults and the bounds of a namespace's LimitRanges."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from bot.cluster.admission.pods import Pod, amount, in_its_namespace, pod_of
from bot.cluster.decoding import decode
from bot.cluster.refusal import Cause, Refusal
from bot.cluster.schemas.shapes import shape_of
from bot.cluster.values import dig, each, entries, holds_open
from bot.model import Field, KubernetesObject, Side
from bot.model.kubernetes.quantity import Quantity
from bot.model.paths import Address

_Amounts = dict[str, Decimal | None]


def check(obj: KubernetesObject, side: Side) -> Iterator[Refusal]:
    pod, claims = pod_of(obj), claims_of(obj)
    limits = _limits(obj, side) if pod or claims else []
    if pod and limits and not holds_open([dig(one, "resources") for _, one in pod.containers]):
        yield from _add_defaults(pod, limits)
        yield from _of_pod(pod, limits)
    for limit in (limit for limit in limits if limit["type"].text == "PersistentVolumeClaim"):
        for at, claim in claims:
            size = {"storage": amount(dig(claim, "spec.resources.requests.storage"))}
            yield from (
                _bounds(limit, size, size, (*at, "spec", "resources")) if size["storage"] else ()
            )


def defaulted_pod(obj: KubernetesObject, side: Side) -> Pod | None:
    if pod := pod_of(obj):
        _add_defaults(pod, _limits(obj, side))
    return pod


def claims_of(obj: KubernetesObject) -> list[tuple[Address, dict[str, Any]]]:
    if obj.type not in ("PersistentVolumeClaim", "StatefulSet.apps"):
        return []
    body = decode(obj.body, shape_of(obj))
    templates = [
        (("spec", *at), claim) for at, claim in each(body.get("spec"), "volumeClaimTemplates")
    ]
    return templates if obj.kind == "StatefulSet" else [((), body)]


def _limits(obj: KubernetesObject, side: Side) -> list[Field]:
    ranges = in_its_namespace(obj, side, "LimitRange")
    return [limit for one in ranges for limit in one.at("spec.limits").children()]


def _quantities(*sections: Field) -> dict[str, tuple[Quantity, Field]]:
    """The first section that names a resource counts."""
    return {
        str(entry.path[-1]): (quantity, entry)
        for section in reversed(sections)
        for entry in section.children()
        if (quantity := Quantity.parse(entry.raw))
    }


def _add_defaults(pod: Pod, limits: list[Field]) -> list[Refusal]:
    refusals = []
    for limit in (limit for limit in limits if limit["type"].text == "Container"):
        highest = _quantities(limit["default"], limit["max"])
        usual = _quantities(limit["defaultRequest"], limit["default"], limit["max"], limit["min"])
        for at, container in pod.containers:
            own = container["resources"] = entries(container.get("resources"))
            requests, maxima = (entries(own.get(key)) for key in ("requests", "limits"))
            for name, (quantity, by) in highest.items():
                if name not in maxima and (amount(requests.get(name)) or 0) > quantity.amount:
                    text = f"needs a limit, since it is more than the default one of {by.shown}"
                    refusals.append(
                        Refusal(
                            Cause.LIMIT_RANGE, (*at, "resources", "requests", name), text, by=by
                        )
                    )
            own["limits"] = {name: found[0] for name, found in highest.items()} | maxima
            own["requests"] = {name: found[0] for name, found in usual.items()} | requests
    return refusals


def _of_pod(pod: Pod, limits: list[Field]) -> Iterator[Refusal]:
    for limit in limits:
        names = _quantities(limit["min"], limit["max"], limit["maxLimitRequestRatio"])
        if limit["type"].text == "Pod":
            requests, maxima = (
                {name: pod.total(section, name) or None for name in names}
                for section in ("requests", "limits")
            )
            for refusal in _bounds(limit, requests, maxima, ()):
                total = f"{refusal.path[0]} of {refusal.path[1]}"
                yield Refusal(
                    refusal.cause,
                    (*pod.at, "spec", "containers"),
                    f"together have {total} that {refusal.limit}",
                    by=refusal.by,
                )
        for at, container in pod.containers if limit["type"].text == "Container" else ():
            requests, maxima = (
                {name: amount(dig(container, ("resources", section, name))) for name in names}
                for section in ("requests", "limits")
            )
            yield from _bounds(limit, requests, maxima, (*at, "resources"))


def _bounds(limit: Field, requests: _Amounts, maxima: _Amounts, at: Address) -> Iterator[Refusal]:
    def refusal(section: str, name: str, text: str, by: Field) -> Refusal:
        section = "requests" if name == "storage" else section
        return Refusal(Cause.LIMIT_RANGE, (*at, section, name), f"{text} {by.shown}", by=by)

    for name, (least, by) in _quantities(limit["min"]).items():
        if name in requests and (requests[name] or 0) < least.amount:
            yield refusal("requests", name, "must be at least", by)
    for name, (most, by) in _quantities(limit["max"]).items():
        if name in maxima and ((given := maxima[name]) is None or given > most.amount):
            yield refusal(
                "limits",
                name,
                "must be set, to at most" if given is None else "must be at most",
                by,
            )
    for name, (ratio, by) in _quantities(limit["maxLimitRequestRatio"]).items():
        low, high = requests.get(name), maxima.get(name)
        if name in maxima and not (low and high and high / low <= ratio.amount):
            yield refusal("limits", name, "must exceed its request by a factor of at most", by)
