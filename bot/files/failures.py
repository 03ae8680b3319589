"""What a reader returns, and how it says that it cannot read a file."""

import logging
from dataclasses import dataclass, field

from bot.git.repository import GitError
from bot.model import Resource, code
from bot.model.text import Span

log = logging.getLogger(__name__)


class Unreadable(Exception):
    """A file cannot be read. The reason never quotes the file, which may hold secrets."""

    def __init__(self, reason: str, at: Span | None = None, *, refused: bool = False) -> None:
        super().__init__(reason)
        self.reason = reason
        self.at = at
        self.refused = refused
        """The real tool cannot read it either, as opposed to a limit of ours."""

    def __str__(self) -> str:
        return f"{self.reason} (line {self.at.line})" if self.at else self.reason


class Unsupported(Unreadable):
    """A sort of input that is never checked, so that no change is to blame."""


class NotReviewed(Unsupported):
    """No reader takes the file. All that have one reason are listed as one."""


class OtherToolsFile(Unreadable):
    """Shows no sign of being a manifest, so it matters only if it was one in base."""


def crash_reason(error: Exception) -> str:
    """For a reader's bug, which costs its Target alone. Trouble with the machine is raised."""
    if isinstance(error, GitError | MemoryError | OSError):
        raise error
    log.error("a reader crashed", exc_info=error)
    return f"reading it crashed with {code(type(error).__name__)}, which is a bug in wedgewatch"


@dataclass
class Reading:
    resources: list[Resource] = field(default_factory=list)
    failures: dict[str, Unreadable] = field(default_factory=dict)
    """By path."""

    def extend(self, other: "Reading") -> None:
        self.resources += other.resources
        self.failures |= other.failures
