"""How a finding words the server's refusal, and where it points."""

import json
from collections.abc import Hashable, Sequence
from itertools import takewhile
from typing import Any

from bot.cluster.refusal import CONFLICTS, Cause, Refusal
from bot.cluster.values import ASSIGNED
from bot.model import Field, FieldPath, KubernetesObject, Severity, code, format_path
from bot.model.diff import Delta
from bot.model.kubernetes.quantity import Quantity
from bot.model.secrets import HIDDEN
from bot.model.wording import code_span

_MAX_DESCRIBED = 2
_MAX_SHOWN_CHARS = 80


def severity_of(refusal: Refusal) -> Severity:
    if refusal.is_unlikely:
        return Severity.NOTICE
    return Severity.WARNING if refusal.doubt else Severity.ERROR


def evidence_of(refusal: Refusal) -> Hashable:
    return tuple((format_path(delta.path), _text(delta.new)) for delta in refusal.deltas)


def refused(refusal: Refusal, obj: KubernetesObject, advice: str) -> str:
    """The whole message."""
    verb, cause = "may" if refusal.doubt else "will", explained(refusal, obj)
    start = f"The API server {verb} refuse this update of {code(obj.label)}: {cause}."
    return " ".join(filter(None, [start, refusal.doubt, advice]))


def explained(refusal: Refusal, obj: KubernetesObject) -> str:
    """Why it is refused, as a clause."""
    if refusal.cause is Cause.SELECTOR_MISMATCH:
        label = refusal.deltas[0]
        return f"{refusal.limit}, whose label {code(label.path[-1])} is {shown(label.new)}"
    if refusal.cause is Cause.STRAY_ROLLING_UPDATE and not obj.at(refusal.path).is_written:
        return f"{refusal.limit}, and the live object keeps the default one"
    if refusal.cause in CONFLICTS:
        return refusal.limit
    subject = code(format_path(refusal.path)) if refusal.path else "it"
    return f"{subject} {refusal.limit}, and {_described(refusal.deltas, obj, refusal.path)}"


def common_field(deltas: Sequence[Delta], obj: KubernetesObject) -> Field:
    """The innermost field that holds every difference."""
    levels = zip(*(delta.path for delta in deltas), strict=False)
    shared = takewhile(lambda steps: len(set(steps)) == 1, levels)
    return obj.at(tuple(steps[0] for steps in shared))


def first_field(deltas: Sequence[Delta], obj: KubernetesObject) -> Field:
    """The first difference that head spells out, for the finding's line."""
    fields = [obj.at(delta.path) for delta in deltas]
    if obj.type == "Secret":
        fields = [
            obj.at(("stringData", *delta.path[1:])) for delta in deltas if delta.path[1:]
        ] + fields
    return next((field for field in fields if field.is_written), obj.at(deltas[0].path))


def _described(deltas: Sequence[Delta], obj: KubernetesObject, subject: FieldPath) -> str:
    clauses = []
    for delta in deltas[:_MAX_DESCRIBED]:
        path, old, new = delta.path, delta.old, delta.new
        name = code(format_path(path[len(subject) :])) if path[len(subject) :] else "it"
        field = obj.at(path)
        before, after = (field.redacted(value) for value in (old, new))
        if obj.is_secret(path) or HIDDEN in (before, after) or before == after:
            verb = "is added" if old is None else "is removed" if new is None else "changes"
            clauses.append(f"{name} {verb}")
        else:
            clauses.append(f"{name} goes from {shown(before)} to {shown(after)}")
    more = len(deltas) - len(clauses)
    return " and ".join(clauses) + (f", with {more} more changed" if more else "")


def shown(value: Any) -> str:
    if value is None:
        return "unset"
    if value is ASSIGNED:
        return "what the cluster assigned"
    text = _text(value)
    is_long = isinstance(value, dict | list) and len(text) > _MAX_SHOWN_CHARS
    return code_span(f"{text[:_MAX_SHOWN_CHARS]}…" if is_long else text)


def _text(value: Any) -> str:
    plain = value if isinstance(value, str | dict | list | int | float | None) else _plain(value)
    if isinstance(plain, str):
        return plain
    return json.dumps(plain, ensure_ascii=False, default=_plain)


def _plain(value: object) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value.text if isinstance(value, Quantity) else "…"
