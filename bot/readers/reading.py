"""What a reader returns, and how it says that it cannot read a file."""

from dataclasses import dataclass, field

from bot.model import Resource
from bot.model.text import Span


class Unreadable(Exception):
    """A file cannot be read. The reason never quotes the file, which may hold secrets."""

    def __init__(self, reason: str, at: Span | None = None, *, refused: bool = False) -> None:
        super().__init__(reason)
        self.reason = reason
        self.at = at
        self.refused = refused
        """kubectl cannot read it either, as opposed to a limit of ours."""

    def __str__(self) -> str:
        return f"{self.reason} (line {self.at.line})" if self.at else self.reason


class Unsupported(Unreadable):
    """A sort of input that is never checked, so that no change is to blame."""


class OtherToolsFile(Unreadable):
    """Shows no sign of being a manifest, so it matters only if it was one in base."""


@dataclass
class Reading:
    resources: list[Resource] = field(default_factory=list)
    failures: dict[str, Unreadable] = field(default_factory=dict)
    """By path."""

    def extend(self, other: "Reading") -> None:
        self.resources += other.resources
        self.failures |= other.failures
