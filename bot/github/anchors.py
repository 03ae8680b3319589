"""Where in a pull request's diff GitHub accepts a comment or a suggestion."""

import re
from dataclasses import dataclass

from bot.model.report import Finding
from bot.model.text import Edit

_HUNK_HEADER = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@")


@dataclass(frozen=True)
class Anchor:
    path: str
    line: int
    end_line: int
    side: str = "RIGHT"

    def as_json(self) -> dict[str, object]:
        start = {"start_line": self.line, "start_side": self.side}
        end = {"path": self.path, "line": self.end_line, "side": self.side}
        return end | start if self.line < self.end_line else end


class FileDiff:
    def __init__(self, patch: str) -> None:
        self._deleted: set[int] = set()
        self._stretches: dict[int, int] = {}
        """For each line of head in the diff, its stretch. A deletion or a hunk starts a new one."""
        old = new = stretch = 0
        for line in patch.split("\n"):
            if header := _HUNK_HEADER.match(line):
                old, new, stretch = int(header[1]), int(header[2]), stretch + 1
            elif line.startswith("-"):
                self._deleted.add(old)
                old, stretch = old + 1, stretch + 1
            elif line.startswith((" ", "+")):
                self._stretches[new] = stretch
                old, new = old + line.startswith(" "), new + 1

    def for_suggestion(self, edit: Edit) -> Anchor | None:
        """A suggestion cannot span two hunks, nor be applied across a deleted line."""
        stretch = self._stretches.get(edit.line)
        fits = stretch is not None and stretch == self._stretches.get(edit.end_line)
        return Anchor(edit.path, edit.line, edit.end_line) if fits else None

    def for_finding(self, finding: Finding) -> Anchor | None:
        """The first of the finding's lines that the diff shows."""
        shown, side = (self._deleted, "LEFT") if finding.in_base else (self._stretches, "RIGHT")
        lines = (it for it in range(finding.line, finding.end_line + 1) if it in shown)
        return next((Anchor(finding.path, line, line, side) for line in lines), None)
