"""Splices that change one entry of a YAML or JSON document and leave the rest as it is."""

import re
from itertools import takewhile
from typing import Any

from bot.languages.brackets import Brackets
from bot.languages.yaml.nodes import Entry, Node, Shape
from bot.languages.yaml.writing import block, inline, inline_entry, needs_block
from bot.model.text import Span, Splice

_DEFAULT_INDENT = 2
_GAP = re.compile(r"(\s|#.*)*")
_QUOTABLE = re.compile(r"[\w./@+ -]*")


class Editor:
    def __init__(self, root: Node, is_json: bool) -> None:
        self._file = root.span.file
        self._is_json = is_json
        self._step = _indent_step(root)

    def replace(self, entry: Entry, value: Any) -> list[Splice]:
        old = entry.value
        keeps_flow = entry.parent.is_flow or (old.is_flow and old.entries)
        if needs_block(value) and not keeps_flow and entry.parent.shape is Shape.MAP:
            column = self._column(entry) + self._step
            return [
                Splice(self._after_colon(entry), ""),
                Splice(self._end_of_line(entry), block(value, column, self._step)),
            ]
        text, quote = inline(value, self._is_json), old.span.text[:1]
        if quote in ("'", '"') and isinstance(value, str) and _QUOTABLE.fullmatch(value):
            text = f"{quote}{value}{quote}"
        if entry.parent.shape is Shape.MAP and (not quote or old.span.line > entry.key_span.line):
            return [Splice(self._after_colon(entry), f" {text}")]
        return [Splice(old.span, text)]

    def insert(self, mapping: Node, after: Entry | None, key: str, value: Any) -> list[Splice]:
        """Add a key after an entry, or as the first."""
        if mapping.is_flow:
            index = mapping.entries.index(after) + 1 if after else 0
            return _brackets(mapping).insert(index, inline_entry(key, value, self._is_json))
        first = mapping.entries[0]
        lines = block({key: value}, self._column(first), self._step)
        if after is None and self._file.starts_line(first.span.start):
            return [
                Splice(self._file.at(first.span.start), f"{lines.lstrip()}\n{self._indent(first)}")
            ]
        return [Splice(self._end_of_line(after or first), lines)]

    def insert_below(self, entry: Entry, key: str, value: Any) -> list[Splice]:
        """Add a first key to an entry's block map, on the line after the entry's own key."""
        lines = block({key: value}, self._column(entry.value.entries[0]), self._step)
        return [Splice(self._file.at(self._file.end_of_line(entry.key_span.end)), lines)]

    def append(self, sequence: Node, value: Any) -> list[Splice]:
        if sequence.is_flow:
            return _brackets(sequence).append(inline(value, self._is_json))
        last = sequence.entries[-1]
        column = self._file.column_of(self._start(last))
        return [Splice(self._end_of_line(last), block([value], column, self._step))]

    def remove(self, entry: Entry) -> list[Splice]:
        siblings = entry.parent.entries
        index = siblings.index(entry)
        if entry.parent.is_flow:
            return _brackets(entry.parent).remove(index)
        file = self._file
        span = Span(file, self._start(entry), entry.span.end)
        if not file.starts_line(span.start):
            # The first entry within a list item shares its line with that item's dash.
            end = self._start(siblings[index + 1]) if siblings[index + 1 :] else span.end
            return [Splice(Span(file, span.start, end), "")]
        return [Splice(Span(file, file.start_of(span.line), file.start_of(span.end_line + 1)), "")]

    def _start(self, entry: Entry) -> int:
        """Where a block entry begins. An item's dash may stand lines above its value."""
        holder = entry.parent
        if not isinstance(entry.key, int):
            return entry.span.start
        position = holder.entries[entry.key - 1].span.end if entry.key else holder.span.start
        gap = _GAP.match(self._file.text, position)
        return gap.end() if gap else position

    def _after_colon(self, entry: Entry) -> Span:
        colon = self._file.text.find(":", entry.key_span.end, entry.span.end)
        return Span(self._file, colon + 1 if colon >= 0 else entry.span.end, entry.span.end)

    def _end_of_line(self, entry: Entry) -> Span:
        return self._file.at(self._file.end_of_line(entry.span.end))

    def _column(self, entry: Entry) -> int:
        return self._file.column_of(entry.span.start)

    def _indent(self, entry: Entry) -> str:
        return self._file.indent_at(entry.span.start)


def rewriting(span: Span, text: str) -> Splice:
    """What turns a span into a text. It leaves out the first and last lines where they agree."""
    old, new = span.text.split("\n"), text.split("\n")
    first = _agreeing(old[:-1], new[:-1])
    last = _agreeing(old[:first:-1], new[:first:-1])
    start = span.start + sum(len(item) + 1 for item in old[:first])
    was, now = (
        "\n".join(items[first : len(items) - last]).removesuffix("\r") for items in (old, new)
    )
    return Splice(Span(span.file, start, start + len(was)), now.replace("\r\n", "\n"))


def _agreeing(one: list[str], other: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def _brackets(node: Node) -> Brackets:
    return Brackets(node.span, tuple(entry.span for entry in node.entries))


def _indent_step(root: Node) -> int:
    file = root.span.file
    for entry in root.entries:
        if entry.value.shape is Shape.MAP and entry.value.entries and not entry.value.is_flow:
            inner = entry.value.entries[0]
            return max(1, file.column_of(inner.span.start) - file.column_of(entry.span.start))
    return _DEFAULT_INDENT
