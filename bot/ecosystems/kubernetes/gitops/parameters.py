"""Fills in the `{{ ... }}` of an ApplicationSet's template. What cannot be worked out stays."""

import re
import shlex
from collections.abc import Callable, Mapping
from posixpath import basename, dirname
from typing import Any

from bot.model.values import dig

_ACTION = re.compile(r"\{\{-?\s*([^{}]*?)\s*-?\}\}")


def normalized(name: str) -> str:
    return re.sub(r"[^a-z0-9.-]", "-", name.lower()).strip("-.")


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "base": basename,
    "dir": dirname,
    "default": lambda fallback, value: value or fallback,
    "index": lambda data, *steps: dig(data, steps),
    "lower": str.lower,
    "normalize": normalized,
    "replace": lambda old, new, text: text.replace(old, new),
    "toString": str,
    "trimPrefix": lambda prefix, text: text.removeprefix(prefix),
    "trimSuffix": lambda suffix, text: text.removesuffix(suffix),
    "upper": str.upper,
}


def filled(data: Any, parameters: Mapping[str, Any]) -> Any:
    if isinstance(data, dict):
        return {filled(key, parameters): filled(value, parameters) for key, value in data.items()}
    if isinstance(data, list):
        return [filled(item, parameters) for item in data]
    if not isinstance(data, str):
        return data
    return _ACTION.sub(lambda action: as_text(_value(action[1], parameters), action[0]), data)


def as_text(value: Any, otherwise: str = "") -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, str | int | float) else otherwise


def _value(expression: str, parameters: Mapping[str, Any]) -> Any:
    """Both syntaxes: `path.basename` and `path[0]`, or Go's `.path.basename | lower`."""
    if plain := re.fullmatch(r"([\w./-]+)(?:\[(\d+)\])?", expression):
        if plain[2]:
            return dig(_operand(f".{plain[1]}.segments", parameters), [int(plain[2])])
        value = parameters.get(expression, _operand(f".{expression.lstrip('.')}", parameters))
        return value.get("path") if expression == "path" and isinstance(value, dict) else value
    piped: list[Any] = []
    try:
        for stage in expression.split("|"):
            name, *words = shlex.split(stage, posix=False)
            operands = [*(_operand(word, parameters) for word in words), *piped]
            piped = [_FUNCTIONS[name](*operands) if operands else _operand(name, parameters)]
    except (KeyError, TypeError, ValueError, AttributeError):
        return None
    return piped[0]


def _operand(word: str, parameters: Mapping[str, Any]) -> Any:
    if word.startswith("."):
        return dig(parameters, word.split(".")[1:])
    return int(word) if word.isdecimal() else word[1:-1] if word[0] in '"`' else None
