"""Evaluates a CRD's CEL rule with Kubernetes' own functions, as far as they are rebuilt here."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

from bot.model import same_value
from rules.api_server.simulation.values import Quantity
from rules.crds._cel_values import duration, timestamp, typed
from rules.crds._schema import Schema

_UNCHANGED = re.compile(r"\s*(self\s*==\s*oldSelf|oldSelf\s*==\s*self)\s*")
_TIME_FUNCTION = re.compile(r"(?<![\w.])(duration|timestamp)\s*\(")
# The server meets these too, and refuses the object for them.
_FAULT_OF_THE_VALUE = re.compile("Key not found|Index error|divide by zero|none\\(\\) dereference")


class CannotEvaluate(Exception):
    """Says why, and never quotes a value."""


def holds(rule: str, schema: Schema, old: Any, new: Any, old_is_optional: bool) -> bool:
    # Nearly every transition rule is this one, and it needs no evaluator.
    if _UNCHANGED.fullmatch(rule) and not old_is_optional:
        return same_value(typed(old, schema), typed(new, schema))
    source = _TIME_FUNCTION.sub(r"\1InNanoseconds(", rule)
    if old_is_optional:
        source = f"[optional.{'none()' if old is None else 'of(oldSelf)'}].all(oldSelf, {source}\n)"
    values = {"self": typed(new, schema, True), "oldSelf": typed(old, schema, True)}
    try:
        result = _compiled(source).eval(data=values).value()
    except ImportError:
        raise CannotEvaluate("cel-expr-python is not installed") from None
    except RuntimeError:
        raise CannotEvaluate("it uses CEL that wedgewatch lacks") from None
    if isinstance(result, bool):
        return result
    if _FAULT_OF_THE_VALUE.search(str(result)):
        return False
    raise CannotEvaluate("its evaluation failed or took too long")


@cache
def _compiled(source: str) -> Any:
    return _environment().compile(source)


@cache
def _environment() -> Any:
    from cel_expr_python import cel
    from cel_expr_python.ext import ext_lists, ext_optional, ext_strings

    def declare(signature: str, function: Callable[..., Any]) -> Any:
        result, name, *parameters = signature.split()
        types = [getattr(cel.Type, it) for it in parameters]
        is_member, name = name.startswith("."), name.removeprefix(".")
        overload = cel.Overload(name, getattr(cel.Type, result), types, is_member, function)
        return cel.FunctionDecl(name, [overload])

    return cel.NewEnv(
        variables={"self": cel.Type.DYN, "oldSelf": cel.Type.DYN},
        extensions=[ext_lists.ExtLists(), ext_optional.ExtOptional(), ext_strings.ExtStrings()],
        functions=[declare(*it) for it in _FUNCTIONS.items()],
    )


def _quantity(text: str) -> float:
    quantity = Quantity.parse(text)
    if quantity is None:
        raise ValueError("not a quantity")
    return float(quantity.amount)


def _contains(whole: list[Any], part: list[Any]) -> bool:
    return all(it in whole for it in part)


# A leading dot marks a method. A quantity is its amount.
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "INT durationInNanoseconds STRING": duration,
    "INT timestampInNanoseconds STRING": timestamp,
    "DOUBLE quantity STRING": _quantity,
    "BOOL isQuantity STRING": lambda text: Quantity.parse(text) is not None,
    "INT .compareTo DOUBLE DOUBLE": lambda one, other: (one > other) - (one < other),
    "BOOL .isGreaterThan DOUBLE DOUBLE": lambda one, other: one > other,
    "BOOL .isLessThan DOUBLE DOUBLE": lambda one, other: one < other,
    "DOUBLE .add DOUBLE DYN": lambda one, other: one + other,
    "DOUBLE .sub DOUBLE DYN": lambda one, other: one - other,
    "DOUBLE .asApproximateFloat DOUBLE": float,
    "BOOL sets.contains LIST LIST": _contains,
    "BOOL sets.equivalent LIST LIST": lambda a, b: _contains(a, b) and _contains(b, a),
    "BOOL sets.intersects LIST LIST": lambda one, other: any(it in one for it in other),
}
