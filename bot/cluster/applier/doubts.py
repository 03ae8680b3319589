"""Why a real apply may get past a refusal. Each gives a sentence, or nothing."""

import re
from collections.abc import Iterable
from typing import Any

from bot.cluster.applier.merging import Mode
from bot.cluster.refusal import Refusal
from bot.cluster.values import dig, items
from bot.model import FieldPath
from bot.model.diff import Delta
from bot.model.kubernetes.placeholders import PLACEHOLDER

# A cluster drops these unless their feature gate is on, which in 1.34 it is not by default.
_GATED_FIELD = re.compile(
    r"\b(stopSignal|hostnameOverride|restartPolicyRules|fileKeyRef|distinctAttribute|volumes\.image"
    r"|sources\.(clusterTrustBundle|podCertificate)|dataSourceRef\.namespace"
    r"|(exactly|firstAvailable)\.(capacity|tolerations)|(initC|c)ontainers\.restartPolicy)\b"
)
_GATE_IS_OFF = "It is accepted where that field's feature gate is off."


def gate_doubt(path: FieldPath) -> str:
    return _GATE_IS_OFF if _is_gated(Delta(path, None, None)) else ""


def doubt_of(refusal: Refusal, live: dict[str, Any], mode: Mode) -> str:
    if dig(live, "spec.ttlSecondsAfterFinished") is not None:
        return "It is accepted once `ttlSecondsAfterFinished` has removed the old Job."
    if all(map(_is_gated, refusal.deltas)):
        return _GATE_IS_OFF
    if mode is Mode.CLIENT_SIDE and all(map(_repeats_a_name, refusal.deltas)):
        return "It is accepted if kubectl merges the items that share a name."
    return placeholder_doubt(refusal.deltas)


def _is_gated(delta: Delta) -> bool:
    name = ".".join(step for step in delta.path if isinstance(step, str))
    is_sidecar = name.endswith("initContainers.restartPolicy") and "Always" in (
        delta.old,
        delta.new,
    )
    return bool(_GATED_FIELD.search(name)) and not is_sidecar


def _repeats_a_name(delta: Delta) -> bool:
    before, after = (
        [str(dig(entry, "name") or entry) for entry in items(side)]
        for side in (delta.old, delta.new)
    )
    return len(before) != len(after) and set(before) == set(after)


def placeholder_doubt(deltas: Iterable[Delta]) -> str:
    is_open = all(map(_may_be_equal, deltas))
    return "It is accepted if the value is the same once it is filled in." if is_open else ""


def _may_be_equal(delta: Delta) -> bool:
    sides = [
        value.decode(errors="replace") if isinstance(value, bytes) else value
        for value in (delta.old, delta.new)
    ]
    if None in sides:
        return False
    old, new = (str(getattr(value, "text", value)) for value in sides)
    return _fits(old, new) or _fits(new, old)


def _fits(template: str, text: str) -> bool:
    first, *rest = PLACEHOLDER.split(template)
    return (
        bool(rest)
        and text.startswith(first)
        and text.endswith(rest[-1])
        and all(part in text for part in rest)
    )
