"""Which refusals a Change brings about, and how sure each is, given its applier."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar
from weakref import WeakKeyDictionary

from bot.model import Change, KubernetesObject, Side
from bot.model.kubernetes.placeholders import PLACEHOLDER
from bot.providers.kubernetes import is_not_sent
from wedgewatch_rules.api_server.refusals.refusal import Refusal
from wedgewatch_rules.api_server.simulation.merging import Mode
from wedgewatch_rules.api_server.simulation.update import Update
from wedgewatch_rules.api_server.simulation.values import Delta, dig, items

R = TypeVar("R", bound=Refusal)

# A cluster drops these unless their feature gate is on, which in 1.34 it is not by default.
_GATED_FIELD = re.compile(
    r"\b(stopSignal|hostnameOverride|restartPolicyRules|fileKeyRef|distinctAttribute|volumes\.image"
    r"|sources\.(clusterTrustBundle|podCertificate)|dataSourceRef\.namespace"
    r"|(exactly|firstAvailable)\.(capacity|tolerations)|(initC|c)ontainers\.restartPolicy)\b"
)

# Several rules ask about one Change.
_UPDATES: WeakKeyDictionary[Change[KubernetesObject], Update] = WeakKeyDictionary()


def update_of(change: Change[KubernetesObject]) -> Update | None:
    """None where no live object is updated, or where the two versions cannot be compared."""
    before, after = change.before, change.after
    if not (before and after) or after.is_hook or after.is_never_updated:
        return None
    if before.version != after.version or before.at("metadata.name").is_absent:
        return None
    if is_not_sent(before.provenance.declared_by, after.provenance.declared_by):
        return None
    return _UPDATES.setdefault(change, Update(before, after, Mode.of(after)))


def new_refusals(
    judge: Callable[[Update, Side], Iterable[R]], update: Update, side: Side
) -> list[R]:
    """Leaves out what applying base once more would already have met."""
    refusals = list(judge(update, side))
    if not refusals:
        return []
    again = Update(update.before, update.before, Mode.of(update.before))
    known = {(it.path, it.evidence) for it in judge(again, side)}
    certain = {it.path for it in refusals}
    if _is_mode_assumed(update):
        other = Mode.CLIENT_SIDE if update.mode is Mode.SERVER_SIDE else Mode.SERVER_SIDE
        certain &= {it.path for it in judge(replace(update, mode=other), side)}
    return [
        replace(it, doubt=it.doubt or _doubt(it, update, it.path in certain))
        for it in refusals
        if (it.path, it.evidence) not in known
    ]


def _is_mode_assumed(update: Update) -> bool:
    applier = update.after.target.applier
    usual = Mode.SERVER_SIDE if applier.server_side else Mode.CLIENT_SIDE
    return applier.assumed and update.mode is usual


def _doubt(refusal: Refusal, update: Update, holds_in_both_modes: bool) -> str:
    if not holds_in_both_modes:
        return f"That holds if it is applied {update.mode.value}."
    if dig(update.old, "spec.ttlSecondsAfterFinished") is not None:
        return "It is accepted once `ttlSecondsAfterFinished` has removed the old Job."
    if all(map(_is_gated, refusal.deltas)):
        return "It is accepted where that field's feature gate is off."
    if update.mode is Mode.CLIENT_SIDE and all(map(_repeats_a_name, refusal.deltas)):
        return "It is accepted if kubectl merges the items that share a name."
    return placeholder_doubt(refusal.deltas)


def _is_gated(delta: Delta) -> bool:
    name = ".".join(step for step in delta.path if isinstance(step, str))
    is_sidecar = name.endswith("initContainers.restartPolicy") and "Always" in delta[1:]
    return bool(_GATED_FIELD.search(name)) and not is_sidecar


def _repeats_a_name(delta: Delta) -> bool:
    before, after = ([str(dig(it, "name") or it) for it in items(side)] for side in delta[1:])
    return len(before) != len(after) and set(before) == set(after)


def placeholder_doubt(deltas: Iterable[Delta]) -> str:
    is_open = all(map(_may_be_equal, deltas))
    return "It is accepted if the value is the same once it is filled in." if is_open else ""


def _may_be_equal(delta: Delta) -> bool:
    sides = [it.decode(errors="replace") if isinstance(it, bytes) else it for it in delta[1:]]
    if None in sides:
        return False
    old, new = (str(getattr(it, "text", it)) for it in sides)
    return _fits(old, new) or _fits(new, old)


def _fits(template: str, text: str) -> bool:
    first, *rest = PLACEHOLDER.split(template)
    return (
        bool(rest)
        and text.startswith(first)
        and text.endswith(rest[-1])
        and all(it in text for it in rest)
    )
