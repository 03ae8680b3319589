"""A reason for the server to refuse an update, and how a finding words it."""

import json
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from bot.model import Field, FieldPath, KubernetesObject, Severity, code, format_path
from bot.model.kubernetes.quantity import Quantity
from bot.model.secrets import HIDDEN
from bot.model.wording import code_span
from wedgewatch_rules.api_server.simulation.values import ASSIGNED, Delta

_MAX_DESCRIBED = 2
_MAX_SHOWN_CHARS = 80


@dataclass(frozen=True)
class Refusal:
    path: FieldPath
    """The field that the limit is on."""
    limit: str
    """Completes a sentence that starts with the field's name."""
    deltas: Sequence[Delta]
    remedy: str = "recreate"
    doubt: str = ""
    """A sentence on what the verdict rests on, where the repository does not show that."""
    severity_in_doubt: Severity = Severity.WARNING
    is_from_admission: bool = False
    """Forbidden by a plugin, as opposed to invalid."""

    @property
    def severity(self) -> Severity:
        return self.severity_in_doubt if self.doubt else Severity.ERROR

    @property
    def evidence(self) -> Hashable:
        return tuple((format_path(it.path), _text(it.new)) for it in self.deltas)

    def message(self, obj: KubernetesObject, cause: str, advice: str) -> str:
        verb = "may" if self.doubt else "will"
        start = f"The API server {verb} refuse this update of {code(obj.label)}: {cause}."
        return " ".join(filter(None, [start, self.doubt, advice]))

    def explained(self, obj: KubernetesObject) -> str:
        subject = code(format_path(self.path)) if self.path else "it"
        return f"{subject} {self.limit}, and {described(self.deltas, obj, self.path)}"


def common_field(deltas: Sequence[Delta], obj: KubernetesObject) -> Field:
    """The innermost field that holds every difference."""
    levels = zip(*(it.path for it in deltas), strict=False)
    shared = takewhile(lambda steps: len(set(steps)) == 1, levels)
    return obj.at(tuple(steps[0] for steps in shared))


def first_field(deltas: Sequence[Delta], obj: KubernetesObject) -> Field:
    """The first difference that head spells out, for the finding's line."""
    fields = [obj.at(it.path) for it in deltas]
    if obj.type == "Secret":
        fields = [obj.at(("stringData", *it.path[1:])) for it in deltas if it.path[1:]] + fields
    return next((it for it in fields if it.is_written), obj.at(deltas[0].path))


def described(deltas: Sequence[Delta], obj: KubernetesObject, subject: FieldPath) -> str:
    clauses = []
    for path, old, new in deltas[:_MAX_DESCRIBED]:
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
