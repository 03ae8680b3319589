"""The smallest edits that a change is made of. Each can be undone alone."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from bot.model.text import Span, TextFile


@dataclass(frozen=True, eq=False)
class Hunk:
    base: TextFile | None
    head: TextFile | None
    old: range
    """Line numbers. An empty range starts at the line that follows the edit."""
    new: range

    @property
    def file(self) -> TextFile:
        file = self.head or self.base
        assert file
        return file

    @property
    def text(self) -> str:
        return _part(self.base, self.old) + _part(self.head, self.new)

    def undone(self) -> dict[str, str | None]:
        """Head's file without this edit, by its path."""
        if not (self.base and self.head):
            return {self.file.path: self.base.text if self.base else None}
        start, end = self.head.start_of(self.new.start), self.head.start_of(self.new.stop)
        text = self.head.text
        return {self.head.path: text[:start] + _part(self.base, self.old) + text[end:]}

    def touches(self, span: Span, in_base: bool) -> bool:
        lines = self.old if in_base else self.new
        # What is missing from head is placed on the line before the gap.
        first, last = (lines[0], lines[-1]) if lines else (lines.start - 1, lines.start - 1)
        return bool(lines or not in_base) and span.shares_line_with(self.file.path, first, last)

    def best_line(self, words: Iterable[str]) -> Span:
        """The line that holds the most of the words. It is base's only for a deleted file."""
        file, wanted = self.file, list(words)
        lines = (self.new if self.head else self.old) or [max(1, self.new.start - 1)]

        def likeness(line: int) -> tuple[bool, int]:
            text = file.lines(line, line).strip()
            return text[:1] not in ("", "#"), sum(word in text for word in wanted)

        start = file.start_of(max(lines, key=likeness))
        return Span(file, start, file.end_of_line(start))


def hunks_between(base: TextFile | None, head: TextFile | None) -> Iterator[Hunk]:
    old, new = (
        io.StringIO(file.text if file else "", newline="\n").readlines() for file in (base, head)
    )
    # The matcher is quadratic at worst, and most of a long file is the same.
    lead = _shared(old, new)
    trail = _shared(old[lead:][::-1], new[lead:][::-1])
    matcher = SequenceMatcher(None, old[lead : len(old) - trail], new[lead : len(new) - trail])
    for tag, *bounds in matcher.get_opcodes():
        start, end, new_start, new_end = (int(bound) + lead + 1 for bound in bounds)
        if tag == "equal":
            continue
        if end - start == new_end - new_start:
            for one, other in zip(range(start, end), range(new_start, new_end), strict=True):
                yield Hunk(base, head, range(one, one + 1), range(other, other + 1))
        else:
            yield Hunk(base, head, range(start, end), range(new_start, new_end))


def _shared(old: list[str], new: list[str]) -> int:
    differing = (n for n, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return next(differing, min(len(old), len(new)))


def _part(file: TextFile | None, lines: range) -> str:
    return file.lines(lines.start, lines.stop - 1) if file else ""
