"""What the standard libraries do with text."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import islice

from bot.languages.programs.dialect import Arguments
from bot.languages.programs.library import Use, on_scalars
from bot.languages.programs.values import (
    MAX_ITEMS,
    MAX_TEXT_CHARS,
    Computed,
    Scalar,
    Series,
    Struct,
    Value,
    caused_by,
    derived,
    joined,
    member,
    text_in,
)

_PERCENT = re.compile(r"%(?:\((\w+)\))?([-+# 0-9.]*)([a-zA-Z%])")
_BRACES = re.compile(r"\{\{|\}\}|\{(\w*)([^{}]*)\}")
# Alternatives of single characters or classes, for which matching cannot take long.
_SIMPLE_PATTERN = re.compile(r"(?:\^?(?:\[[^\]]+\]|\\.|[^\\\[(){}|+*?^$])[+*]?\$?(?:\||$))+")


def _replaced(text: str, old: str, new: str, times: int = -1) -> str:
    if text.count(old) * len(new) > MAX_TEXT_CHARS:
        raise ValueError
    return text.replace(old, new, times)


def _substituted(pattern: str, new: str, text: str, times: int = 0) -> str:
    is_small = len(text) * max(len(new), 1) < 1000 and len(pattern) < 100
    if not (is_small and _SIMPLE_PATTERN.fullmatch(pattern)) or re.search(r"[\\$]", new):
        raise ValueError
    try:
        return re.sub(pattern, new, text, count=times, flags=re.ASCII)
    except re.error:
        raise ValueError from None


def _padded(text: str, width: int, filling: str = " ") -> str:
    return text.rjust(min(width, MAX_TEXT_CHARS + 1), filling)


lower, upper, strip = on_scalars(str.lower), on_scalars(str.upper), on_scalars(str.strip)
starts_with, ends_with = on_scalars(str.startswith), on_scalars(str.endswith)
without_prefix, without_suffix = on_scalars(str.removeprefix), on_scalars(str.removesuffix)
split, padded = on_scalars(str.split), on_scalars(_padded)
replace_all, substituted = on_scalars(_replaced), on_scalars(_substituted)
replace_first = on_scalars(lambda text, old, new: _replaced(text, old, new, 1))


def text(use: Use) -> Value:
    return joined(use.arguments.positional.items)


def join(use: Use) -> Value:
    """Takes the list, and then the separator."""
    items = use[0]
    if not (isinstance(items, Series) and items.is_exact):
        return derived([*(item.value for item in use.items()), use[1]])
    return joined([part for item in items.items for part in (use[1], item)][1:])


def format_percent(use: Use) -> Value:
    return percent_formatted(use.arguments)


def percent_formatted(given: Arguments) -> Value:
    positions = iter(range(1, MAX_ITEMS))

    def filled(found: re.Match[str]) -> Value:
        if found[3] == "%":
            return Scalar("%")
        value = member(given.get(1), found[1]) if found[1] else given.get(next(positions, 0))
        return value if found[3] in "svd" and not found[2] else derived([value], found[0])

    return _formatted(given, _PERCENT, filled)


def format_braces(use: Use) -> Value:
    positions = iter(range(MAX_ITEMS))

    def filled(found: re.Match[str]) -> Value:
        if found[1] is None:
            return Scalar(found[0][0])
        key = found[1] or str(next(positions, 0))
        value = use[int(key) + 1] if key.isdecimal() else member(use.arguments.named, key)
        return derived([value], found[2]) if found[2] else value

    return _formatted(use.arguments, _BRACES, filled)


def _formatted(
    given: Arguments, gaps: re.Pattern[str], filled: Callable[[re.Match[str]], Value]
) -> Value:
    if (pattern := text_in(given.get(0))) is None:
        return derived(given.values)
    parts: list[Value] = []
    end = 0
    for found in gaps.finditer(pattern):
        parts += [Scalar(pattern[end : found.start()]), filled(found)]
        end = found.end()
    return caused_by(joined([*parts, Scalar(pattern[end:])]), given.get(0))


def to_json(use: Use) -> Value:
    """With sorted keys and no spaces, whatever the call asks for, so that only content counts."""
    pieces = list(islice(_json_pieces(use[0], 0), MAX_TEXT_CHARS))
    return joined(pieces) if len(pieces) < MAX_TEXT_CHARS else use.unknown


def _json_pieces(value: Value, depth: int) -> Iterator[Value]:
    if isinstance(value, Scalar):
        yield Scalar(json.dumps(value.value, default=str), value.origins)
    elif isinstance(value, Struct) and not value.is_open and depth < 20:
        yield Scalar("{")
        for position, key in enumerate(sorted(value.slots)):
            yield Scalar(f"{',' * bool(position)}{json.dumps(key)}:")
            yield from _json_pieces(value.slots[key].value, depth + 1)
        yield Scalar("}")
    elif isinstance(value, Series) and depth < 20:
        yield Scalar("[")
        for position, item in enumerate(value.items):
            yield Scalar("," * bool(position))
            yield from _json_pieces(item, depth + 1)
        yield Scalar("]")
    elif isinstance(value, Computed) and value.shape != "{}":
        yield from (Scalar('"'), value, Scalar('"'))
    else:
        yield value


def serialized(use: Use) -> Value:
    """As YAML, say. The text is not worked out, but what is put into it counts."""
    pieces = islice(_json_pieces(use[0], 0), MAX_TEXT_CHARS)
    return derived([piece for piece in pieces if isinstance(piece, Computed)], use.arguments)
