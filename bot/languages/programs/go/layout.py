"""gofmt lines up the values of entries on neighbouring lines."""

import re
from collections.abc import Sequence

from bot.languages.programs.syntax import Bracketed, Item
from bot.model.text import Span, Splice

_GAP = re.compile(r"\w+:( +)")


def has_own_line(item: Item) -> bool:
    span = item.span
    return bool(item.key) and span.file.starts_line(span.start) and span.line == span.end_line


def padded(items: Sequence[Item], keys: Sequence[str], width: int) -> list[Splice]:
    """The gaps that put each value after a key of that width, for items that get those keys."""
    splices = []
    for item, key in zip(items, keys, strict=True):
        file, wanted = item.span.file, " " * (width - len(key) + 1)
        found = _GAP.match(file.text, item.span.start)
        if found and found[1] != wanted:
            splices.append(Splice(Span(file, *found.span(1)), wanted))
    return splices


def realigned(literal: Bracketed, index: int, key: str | None) -> list[Splice]:
    """For an entry that gets another key, or with None, goes."""
    items, edited = literal.items, literal.items[index]
    if not has_own_line(edited):
        return []
    offset = edited.span.line - index
    in_line = [
        has_own_line(item) and item.is_identifier and item.span.line - n == offset
        for n, item in enumerate(items)
    ]
    first = next((n + 1 for n in range(index, -1, -1) if not in_line[n]), 0)
    last = next((n for n in range(index, len(items)) if not in_line[n]), len(items))
    block = [item for item in items[first:last] if key or item is not edited]
    keys = [(key if item is edited else item.key) or "" for item in block]
    return padded(block, keys, max(map(len, keys), default=0))
