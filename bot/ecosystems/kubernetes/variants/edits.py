"""Which parts of a chart's templates a change touches, on one side."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property

from bot.ecosystems.kubernetes.helm.language.flow import Program, Spot, Use
from bot.ecosystems.kubernetes.helm.language.syntax import Block, Control, Node, Text, blocks_within
from bot.files.hunks import hunks_between
from bot.model.text import TextFile

_TESTS = re.compile(r"(^|/)templates/tests?/")


class Edits:
    def __init__(self, program: Program, other: Mapping[str, str], own: Iterable[str]) -> None:
        """`other` has the other side's templates. `own` are the paths that the repository holds."""
        self.program = program
        self._starts = cache(
            lambda path: [0, *(end.end() for end in re.finditer("\n", program.texts[path]))]
        )
        edited = (path for path in own if path in program.texts and not _TESTS.search(path))
        moved = set(other.values())
        self.lines = {
            path: _edited_lines(other.get(path, ""), program.texts[path])
            for path in edited
            if program.texts[path] not in moved
        }

    def line_of(self, path: str, offset: int) -> int:
        return bisect_right(self._starts(path), offset)

    def touches(self, spot: Spot, reach: int = 0) -> bool:
        if not (lines := self.lines.get(spot.path)):
            return False
        first, last = (self.line_of(spot.path, at) for at in (spot.node.start, spot.node.end - 1))
        return not lines.isdisjoint(range(first - reach, last + reach + 1))

    def is_behind(self, use: Use) -> bool:
        """Whether its statement is edited, or one that includes it."""
        return any(map(self.touches, use.spots))

    @cached_property
    def blocks(self) -> dict[Block, tuple[str, set[int]]]:
        """The file and the edited lines of each block. An `if` is a line of what holds it."""
        found: dict[Block, tuple[str, set[int]]] = {}
        for path, edited in self.lines.items():
            for block in self.program.file(path).blocks():
                own = {line for node in block.body for line in self._lines_of(path, node)}
                found |= {block: (path, own & edited)} if own & edited else {}
        return found

    @cached_property
    def holders(self) -> set[str]:
        """The files and named templates that have an edited line, or that include one which has."""
        names: dict[str, list[Block]] = defaultdict(list)
        for path in self.lines:
            file = self.program.file(path)
            for outer in (file.top, *file.definitions):
                names[outer.name or path] += blocks_within(outer)
        return self.program.including(
            name for name in names if not self.blocks.keys().isdisjoint(names[name])
        )

    @cached_property
    def roots(self) -> list[str]:
        return [
            root for root in self.program.roots if root in self.holders and not _TESTS.search(root)
        ]

    def _lines_of(self, path: str, node: Node) -> Iterator[int]:
        if isinstance(node, Control):
            for arm in (arm for arm in node.arms if arm.head.expression):
                yield from self._lines_of(path, arm.head)
            return
        first = self.line_of(path, node.start)
        for number, line in enumerate(self.program.texts[path][node.start : node.end].split("\n")):
            if line.strip() and not (isinstance(node, Text) and line.lstrip().startswith("#")):
                yield first + number


def _edited_lines(other: str, own: str) -> set[int]:
    hunks = hunks_between(*(TextFile("", text.replace("\r\n", "\n")) for text in (other, own)))
    return {line for hunk in hunks for line in hunk.new}
