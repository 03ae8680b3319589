"""Label selectors. Each answer is None where an unknown value decides it."""

from collections.abc import Iterable, Mapping
from typing import Any

from bot.model import Field, OpenMap, Unknown


def has_labels(wanted: Field, labels: Any) -> bool | None:
    """For a plain map, as in a Service."""
    return _all(
        _is_among(_label(labels, str(label.path[-1])), [label.raw]) for label in wanted.children()
    )


def selects(selector: Field, labels: Any) -> bool | None:
    expressions = (
        _meets(expression, labels) for expression in selector["matchExpressions"].children()
    )
    return _all([has_labels(selector["matchLabels"], labels), *expressions])


def _meets(expression: Field, labels: Any) -> bool | None:
    value, operator = _label(labels, expression["key"].text or ""), expression["operator"].text
    if operator in ("Exists", "DoesNotExist"):
        answer = None if isinstance(value, Unknown) else value is not None
    else:
        answer = _is_among(value, [choice.raw for choice in expression["values"].children()])
    return None if answer is None else answer == (operator in ("In", "Exists"))


def _label(labels: Any, key: str) -> Any:
    if not isinstance(labels, Mapping):
        return labels and Unknown()
    return labels.get(key, Unknown() if isinstance(labels, OpenMap) else None)


def _is_among(value: Any, choices: list[Any]) -> bool | None:
    if value is not None and any(isinstance(candidate, Unknown) for candidate in (value, *choices)):
        return None
    return value in choices


def _all(answers: Iterable[bool | None]) -> bool | None:
    found = set(answers)
    return False if False in found else None if None in found else True
