"""Edits to a comma-separated list in brackets, laid out like the items already there."""

import re
from dataclasses import dataclass

from bot.model.text import Span, Splice

_COMMA = re.compile(r"\s*,")
_REST_OF_ITEM_LINE = re.compile(r"[ \t]*,?[ \t]*((#|//).*)?\r?\n")


@dataclass(frozen=True)
class Brackets:
    whole: Span
    """From the opening bracket to the closing one."""
    items: tuple[Span, ...]

    def insert(self, index: int, text: str) -> list[Splice]:
        """Add an item, which then has that index."""
        file = self.whole.file
        if not self.items:
            return [Splice(file.at(self.whole.start + 1), text)]
        neighbour = self.items[min(index, len(self.items) - 1)]
        indent = file.indent_at(neighbour.start)
        own_line = file.starts_line(neighbour.start)
        if index < len(self.items):
            gap = f"\n{indent}" if own_line else " "
            return [Splice(file.at(neighbour.start), f"{text},{gap}")]
        if not own_line:
            return [Splice(file.at(neighbour.end), f", {text}")]
        if not _REST_OF_ITEM_LINE.match(file.text, neighbour.end):
            return [Splice(file.at(neighbour.end), f",\n{indent}{text}")]
        line_end = file.at(file.end_of_line(neighbour.end))
        if _COMMA.match(file.text, neighbour.end):
            return [Splice(line_end, f"\n{indent}{text},")]
        return [Splice(file.at(neighbour.end), ","), Splice(line_end, f"\n{indent}{text}")]

    def append(self, text: str) -> list[Splice]:
        return self.insert(len(self.items), text)

    def remove(self, index: int) -> list[Splice]:
        file, item = self.whole.file, self.items[index]
        is_last = index == len(self.items) - 1
        comma = _COMMA.match(file.text, item.end)
        rest = _REST_OF_ITEM_LINE.match(file.text, item.end)
        if file.starts_line(item.start) and rest:
            splices = [Splice(Span(file, file.start_of(item.line), rest.end()), "")]
            earlier = _COMMA.match(file.text, self.items[index - 1].end) if index else None
            if is_last and earlier and not comma:
                splices.append(Splice(Span(file, earlier.end() - 1, earlier.end()), ""))
            return splices
        if not is_last:
            return [Splice(Span(file, item.start, self.items[index + 1].start), "")]
        if index:
            return [Splice(Span(file, self.items[index - 1].end, item.end), "")]
        return [Splice(Span(file, item.start, comma.end() if comma else item.end), "")]
