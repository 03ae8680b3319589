"""The Pod Security Standards, as a namespace's labels enforce them."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from bot.cluster.admission.pods import Pod, pod_of
from bot.cluster.refusal import Cause, Refusal
from bot.cluster.values import dig, each, entries, holds_open, is_open, items
from bot.model import Depth, Field, KubernetesObject, Side, code, load_table
from bot.model.paths import Address

ENFORCE = "pod-security.kubernetes.io/enforce"

_LEVELS = {"baseline": ("baseline",), "restricted": ("baseline", "restricted")}
_FILLED_IN = "It is accepted if a webhook, such as OpenShift's, fills that in."


class _Breach(NamedTuple):
    at: Address
    limit: str
    since: int = 0
    doubt: str = ""


def check(obj: KubernetesObject, side: Side) -> Iterator[Refusal]:
    pod = pod_of(obj)
    if not (pod and (label := _enforced(obj, side))):
        return
    pinned = label.resource.at("metadata.labels")[f"{ENFORCE}-version"].text or ""
    minor = (
        int(pinned[3:]) if re.fullmatch(r"v1\.\d{1,3}", pinned) else side.settings.kubernetes_minor
    )
    for level in _LEVELS[str(label.text)]:
        breaches = [*_forbidden(pod, level), *(_omitted(pod) if level == "restricted" else ())]
        for breach in (breach for breach in breaches if breach.since <= (minor or breach.since)):
            limit = f"{breach.limit} at the level {label.shown}"
            yield Refusal(Cause.POD_SECURITY, breach.at, limit, doubt=breach.doubt, by=label)


def _enforced(obj: KubernetesObject, side: Side) -> Field | None:
    def label_of(namespace: KubernetesObject) -> Field:
        return namespace.at("metadata.labels")[ENFORCE]

    if not obj.namespace or not any(
        label_of(one).text in _LEVELS for one in side.at_hand("Namespace")
    ):
        return None
    environment = side.environment_of(obj)
    found = environment.find("Namespace", name=obj.namespace, depth=Depth.OWN_FILES, word=ENFORCE)
    labels = [label_of(one) for one in found.resources if one not in found.guesses]
    # Where its copies disagree, nothing says which one the cluster has.
    is_agreed = len({label.text for label in labels if label.is_set}) == 1
    return next((label for label in labels if is_agreed and label.text in _LEVELS), None)


def _forbidden(pod: Pod, level: str) -> Iterator[_Breach]:
    holders = [((*pod.at, "spec"), pod.spec), *pod.containers]
    for row in load_table(__file__, "pod_security.yaml")[level]:
        if row.get("unless-own-users") and pod.spec.get("hostUsers") is False:
            continue
        for above, holder in holders:
            for at, value in _values(holder, row["path"].split("."), above):
                is_allowed = value != row["not"] if "not" in row else value in row.get("may", ())
                if not (is_allowed or is_open(value)):
                    yield _Breach(at, "is not allowed", row.get("since", 0))
    if level == "restricted":
        allowed = load_table(__file__, "pod_security.yaml")["volumes"]
        for at, volume in each(pod.spec, "volumes"):
            for sort in volume.keys() - {"name", "hostPath", *allowed}:
                yield _Breach((*pod.at, "spec", *at, sort), "is not allowed")


def _values(value: Any, steps: list[str], at: Address) -> Iterator[tuple[Address, Any]]:
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _values(item, steps, (*at, index))
    elif steps and steps[0] in entries(value):
        yield from _values(value[steps[0]], steps[1:], (*at, steps[0]))
    elif not steps:
        yield at, value


def _omitted(pod: Pod) -> Iterator[_Breach]:
    shared, is_linux = pod.spec.get("securityContext"), dig(pod.spec, "os.name") != "windows"
    for above, container in pod.containers:
        own, at = container.get("securityContext"), (*above, "securityContext")
        if holds_open([shared, own]) or is_open(container):
            continue
        dropped = items(dig(own, "capabilities.drop"))
        demands = {
            "runAsNonRoot": ("must be `true`", 0, pod.spec.get("hostUsers") is False),
            "seccompProfile.type": (f"must be {code('RuntimeDefault')}", 19, not is_linux),
            "allowPrivilegeEscalation": ("must be `false`", 8, not is_linux),
            "capabilities.drop": ("must hold `ALL`", 22, not is_linux or "ALL" in dropped),
        }
        for path, (limit, since, is_excused) in demands.items():
            is_given = path != "capabilities.drop" and (dig(own, path), dig(shared, path)) != (
                None,
                None,
            )
            if not (is_excused or is_given):
                yield _Breach((*at, *path.split(".")), limit, since, _FILLED_IN)
