"""Truth, comparisons and arithmetic, as far as the values are known."""

import operator
import posixpath
from collections.abc import Callable, Sequence
from typing import Any

from bot.languages.programs.dialect import Dialect
from bot.languages.programs.values import (
    NOTHING,
    Computed,
    Handle,
    Hole,
    Scalar,
    Series,
    Struct,
    Value,
    as_slots,
    derived,
    joined,
    origins_of,
    text_in,
)
from bot.languages.programs.variables import Closure, Type
from bot.model.text import Span

_MAX_NUMBER = 2**63
_ARITHMETIC: dict[str, Callable[[Any, Any], object]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "%": operator.mod,
    "//": operator.floordiv,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def truth(value: Value, dialect: Dialect) -> bool | None:
    if isinstance(value, Scalar):
        return bool(value.value)
    if isinstance(value, Series) and dialect.empty_is_false:
        return bool(value.slots) if value.is_exact else None
    if isinstance(value, Struct) and dialect.empty_is_false and not (value.cls or value.type_name):
        return None if value.is_open and not value.slots else bool(value.slots)
    if isinstance(value, Computed):
        return True if value.shape.replace("{}", "") else None
    return True if is_something(value) else None


def is_something(value: Value) -> bool:
    """Whether it is certainly not null."""
    if isinstance(value, Computed):
        hole = value.parts[0]
        is_output = isinstance(hole, Hole) and bool(hole.owners) and hole.term.isidentifier()
        return value.shape != "{}" or is_output
    if isinstance(value, Struct):
        return not value.term
    return isinstance(value, Series | Handle | Closure | Type) or (
        isinstance(value, Scalar) and value != NOTHING
    )


def operate(name: str, operands: Sequence[Value], dialect: Dialect) -> Value:
    first, second = operands[0], operands[-1]
    result: object
    if name == "not":
        result = _negated(truth(first, dialect))
    elif name in ("==", "!="):
        result = _equal(first, second, dialect)
        result = result if name == "==" else _negated(result)
    elif name == "in":
        result = contains(second, first)
    elif name == "/" and None not in (steps := [text_in(first), text_in(second)]):
        # Only paths can be divided.
        result = posixpath.normpath(posixpath.join(*map(str, steps)))
    else:
        result = _calculated(name, first, second, dialect)
    return derived(operands, name) if result is None else Scalar(result, origins_of(operands))


def added(parts: Sequence[Value], span: Span, dialect: Dialect) -> Value:
    if any(isinstance(part, Series) for part in parts) and text_in(parts[0]) is None:
        return Series(tuple(slot for part in parts for slot in as_slots(part, span)))
    if len(parts) == 2 and any(_number(part) is not None for part in parts):
        has_text = any(text_in(part) is not None for part in parts)
        if not has_text and not any(
            isinstance(part, Computed) and part.parts[1:] for part in parts
        ):
            return operate("+", parts, dialect)
    return joined(parts)


def contains(whole: Value, part: Value) -> bool | None:
    text = text_in(part)
    if isinstance(whole, Struct) and text is not None:
        if slot := whole.slots.get(text):
            return True if isinstance(slot.value, Scalar) or is_something(slot.value) else None
        return None if whole.is_open else False
    if isinstance(whole, Series) and isinstance(part, Scalar):
        is_known = all(isinstance(item, Scalar) for item in whole.items)
        return part in whole.items or (False if is_known else None)
    if isinstance(whole, Series) and isinstance(part, Struct | Handle):
        is_known = all(isinstance(item, Struct | Handle) for item in whole.items)
        # Two objects may be equal, in a language that compares their contents.
        return part in whole.items or (False if is_known and not whole.slots else None)
    within = text_in(whole)
    return text in within if text is not None and within is not None else None


def _equal(one: Value, other: Value, dialect: Dialect) -> bool | None:
    if isinstance(one, Scalar) and isinstance(other, Scalar):
        if dialect.nothing_is_zero and NOTHING in (one, other):
            return not (one.value or other.value)
        return one.value == other.value
    for value, rest in ((one, other), (other, one)):
        if value == NOTHING and is_something(rest):
            return False
        if value == Scalar("") and isinstance(rest, Computed) and truth(rest, dialect):
            return False
    return None


def _calculated(name: str, one: Value, other: Value, dialect: Dialect) -> object:
    left, right = (
        0 if dialect.nothing_is_zero and operand == NOTHING else _number(operand)
        for operand in (one, other)
    )
    if name[0] in "<>" and None not in (texts := [text_in(one), text_in(other)]):
        return _ARITHMETIC[name](*texts) if name in _ARITHMETIC else None
    if name not in _ARITHMETIC or left is None or right is None:
        return None
    return None if name in ("%", "//") and not right else _ARITHMETIC[name](left, right)


def _number(value: Value) -> float | None:
    number = value.value if isinstance(value, Scalar) else None
    is_number = isinstance(number, int | float) and not isinstance(number, bool)
    return number if is_number and abs(number) < _MAX_NUMBER else None  # type: ignore[arg-type, return-value]


def _negated(known: bool | None) -> bool | None:
    return None if known is None else not known
