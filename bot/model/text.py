"""Source text, places in it, and the conversion of character splices to line edits."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

BOM = "\ufeff"


@dataclass(frozen=True, eq=False)
class TextFile:
    """A decoded file. Lines end at `\\n` and count from 1, as in git."""

    path: str
    text: str
    has_bom: bool = False

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(r"\n(?!\Z)", self.text))]

    def line_of(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def start_of(self, line: int) -> int:
        starts = self._line_starts
        return starts[line - 1] if line <= len(starts) else len(self.text)

    def lines(self, first: int, last: int) -> str:
        return self.text[self.start_of(first) : self.start_of(last + 1)]

    def at(self, offset: int) -> "Span":
        return Span(self, offset, offset)

    def column_of(self, offset: int) -> int:
        return offset - self.start_of(self.line_of(offset))

    def end_of_line(self, offset: int) -> int:
        """Where the line that holds `offset` ends, before its line break."""
        line = self.line_of(offset)
        return self.start_of(line) + len(self.lines(line, line).rstrip("\r\n"))

    def indent_at(self, offset: int) -> str:
        before = self.text[self.start_of(self.line_of(offset)) : offset]
        return before[: len(before) - len(before.lstrip(" \t"))]

    def starts_line(self, offset: int) -> bool:
        return len(self.indent_at(offset)) == self.column_of(offset)

    def newline_at(self, offset: int) -> str:
        """The line break in use at `offset`."""
        line = self.line_of(offset)
        nearby = self.lines(max(1, line - 1), line)
        return "\r\n" if nearby[: nearby.rfind("\n")].endswith("\r") else "\n"


@dataclass(frozen=True)
class Span:
    """The characters from `start` up to, and not including, `end`."""

    file: TextFile
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.file.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.file.line_of(self.start)

    @property
    def end_line(self) -> int:
        return self.file.line_of(max(self.start, self.end - 1))

    def first_line(self) -> "Span":
        return Span(self.file, self.start, min(self.end, self.file.end_of_line(self.start)))

    def shares_line_with(self, path: str, line: int, end_line: int) -> bool:
        return self.file.path == path and self.line <= end_line and line <= self.end_line


@dataclass(frozen=True)
class Splice:
    """New text for a span. Its `\\n` become the file's own line breaks."""

    span: Span
    text: str


@dataclass(frozen=True)
class Edit:
    """Replaces the lines from `line` to `end_line`, which read `old_text`, with `text`."""

    path: str
    line: int
    end_line: int
    text: str
    old_text: str


def spliced(whole: Span, splices: Iterable[Splice]) -> str:
    """The text of `whole` after the splices, which must lie inside it and not overlap."""
    file, position, parts = whole.file, whole.start, []
    for splice in sorted(splices, key=_position):
        newline = file.newline_at(splice.span.start)
        parts += [file.text[position : splice.span.start], splice.text.replace("\n", newline)]
        position = splice.span.end
    return "".join([*parts, file.text[position : whole.end]])


def to_edits(splices: Iterable[Splice]) -> tuple[Edit, ...]:
    """Whole-line edits that do not overlap. Splices on adjoining lines share one."""
    edits = []
    ordered = sorted(
        dict.fromkeys(splices), key=lambda splice: (splice.span.file.path, _position(splice))
    )
    for _, in_file in groupby(ordered, key=lambda splice: splice.span.file.path):
        groups: list[list[Splice]] = []
        for splice in in_file:
            if groups and splice.span.line <= _last_line(groups[-1][-1]) + 1:
                groups[-1].append(splice)
            else:
                groups.append([splice])
        edits += [_to_edit(group) for group in groups]
    return tuple(edits)


def _position(splice: Splice) -> tuple[int, int]:
    return splice.span.start, splice.span.end


def _last_line(splice: Splice) -> int:
    span = splice.span
    drops_whole_lines = not splice.text and span.file.column_of(span.start) == 0
    return span.end_line if drops_whole_lines else span.file.line_of(span.end)


def _to_edit(splices: list[Splice]) -> Edit:
    file = splices[0].span.file
    first, last = splices[0].span.line, _last_line(splices[-1])
    text = spliced(Span(file, file.start_of(first), file.start_of(last + 1)), splices)
    bom = BOM if first == 1 and file.has_bom else ""
    return Edit(file.path, first, last, bom + text, bom + file.lines(first, last))
