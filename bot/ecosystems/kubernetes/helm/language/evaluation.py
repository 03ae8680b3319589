"""Works a term out for given values, as far as conditions need that."""

import operator
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from bot.ecosystems.kubernetes.helm.language.flow import Condition
from bot.ecosystems.kubernetes.helm.language.terms import (
    EACH,
    Applied,
    Constant,
    Entries,
    Term,
    Value,
    ValuePath,
)
from bot.model import Unknown


class _Something(Unknown):
    """Not known, but not empty."""


_UNKNOWN, _SOMETHING = Unknown(), _Something()
_KINDS = {bool: "bool", str: "string", list: "slice", dict: "map", type(None): "invalid"}
_TYPES = {bool: "bool", str: "string", list: "[]interface {}", dict: "map[string]interface {}"}
_NEVER_EMPTY = {"printf", "toYaml", "toJson", "quote", "append", "prepend", "sha256sum"}
_KEEP_EMPTINESS = {"trunc", "trimSuffix", "trimPrefix", "replace", "indent", "nindent", "b64enc"}


def as_printed(value: Any) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _number(value: Any) -> int:
    return int(value) if isinstance(value, int | float) or str(value).isdecimal() else 0


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "eq": lambda one, *others: one in others,
    "ne": operator.ne,
    **{name: getattr(operator, name) for name in ("lt", "le", "gt", "ge")},
    **dict.fromkeys(("int", "int64", "float64", "atoi"), _number),
    **dict.fromkeys(("include", "toString"), as_printed),
    "present": lambda value: value is not None,
    "len": lambda value: len(value or ()),
    "keys": lambda value: list(value or ()),
    "list": lambda *items: list(items),
    "concat": lambda *lists: [item for items in lists for item in items or ()],
    "append": lambda items, item: [*items, item],
    "without": lambda items, *unwanted: [item for item in items if item not in unwanted],
    "omit": lambda whole, *keys: {key: whole[key] for key in whole if key not in keys},
    "has": lambda item, items: item in (items or ()),
    "join": lambda joint, items: joint.join(map(as_printed, items or ())),
    "text": lambda *parts: "".join(map(as_printed, parts)),
    "tpl": lambda text, _: text,
    "lower": str.lower,
    "upper": str.upper,
    "trim": str.strip,
    "contains": lambda part, text: part in text,
    "hasPrefix": lambda part, text: text.startswith(part),
    "hasSuffix": lambda part, text: text.endswith(part),
    "kindOf": lambda value: _KINDS.get(type(value), "float64"),
    "kindIs": lambda kind, value: kind == _KINDS.get(type(value), "float64"),
    "typeOf": lambda value: _TYPES.get(type(value), "float64"),
    "typeIs": lambda kind, value: kind == _TYPES.get(type(value), "float64"),
    "lookup": lambda *_: {},
}


def value_at(values: Any, path: ValuePath) -> Any:
    """The first item stands for each."""
    for step in path:
        if step == EACH and isinstance(values, list | dict):
            values = next(iter(values.values() if isinstance(values, dict) else values), None)
        else:
            values = values.get(step) if isinstance(values, Mapping) else None
    return values


class Evaluator:
    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = values
        self._results: dict[Term, Any] = {}

    def holds(self, conditions: Iterable[Condition]) -> bool | None:
        """None where that cannot be told."""
        is_known = True
        for term, wanted in conditions:
            if (truth := self.truth(term)) is (not wanted):
                return False
            is_known &= truth is not None
        return is_known or None

    def truth(self, term: Term) -> bool | None:
        return _truth(self.value(term))

    def value(self, term: Term) -> Any:
        if isinstance(term, Constant):
            return term.value
        if isinstance(term, Value):
            return value_at(self._values, term.path)
        if not isinstance(term, Applied):
            return {} if isinstance(term, Entries) and not term.entries else _SOMETHING
        if term not in self._results:
            self._results[term] = self._applied(term.function, term.arguments)
        return self._results[term]

    def _applied(self, function: str, terms: tuple[Term, ...]) -> Any:
        if function == "ternary" and len(terms) == 3:
            truth = self.truth(terms[2])
            return _UNKNOWN if truth is None else self.value(terms[not truth])
        values = list(map(self.value, terms[:1] if function == "tpl" else terms))
        truths = list(map(_truth, values))
        if function in ("not", "empty") and truths:
            return _UNKNOWN if truths[0] is None else not truths[0]
        if function in ("and", "or", "default", "coalesce") or "merge" in function.lower():
            order = slice(None, None, -1 if function == "default" else 1)
            return _deciding(values[order], truths[order], stops_at=function != "and")
        if function in _FUNCTIONS and not any(isinstance(value, Unknown) for value in values):
            try:
                return _FUNCTIONS[function](*values, *[None] * (function == "tpl"))
            except (TypeError, AttributeError, ValueError, OverflowError):
                return _UNKNOWN
        if function in _KEEP_EMPTINESS and truths and truths[-1] is not None:
            return _SOMETHING if truths[-1] else ""
        is_filled = function in ("text", "include", "list") and True in truths
        is_built_in = function.startswith((".Release", ".Chart")) and not terms
        return _SOMETHING if is_filled or is_built_in or function in _NEVER_EMPTY else _UNKNOWN


def _truth(value: Any) -> bool | None:
    return True if value is _SOMETHING else None if isinstance(value, Unknown) else bool(value)


def _deciding(values: list[Any], truths: list[bool | None], stops_at: bool) -> Any:
    """Go's `and` and `or` give the first operand that decides, or else the last."""
    if stops_at in truths:
        index = truths.index(stops_at)
        return values[index] if None not in truths[:index] else stops_at and _SOMETHING
    return _UNKNOWN if None in truths else [None, *values][-1]
