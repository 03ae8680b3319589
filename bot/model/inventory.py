"""Every Target of one commit, or of the working tree."""

from dataclasses import dataclass
from enum import StrEnum

from bot.model.target import Applier


class Coverage(StrEnum):
    CHECKED = "checked"
    PARTLY = "partly-checked"
    UNCHECKED = "unchecked"


@dataclass(frozen=True)
class FoundTarget:
    name: str
    kind: str
    path: str
    """The file or folder that declares it."""
    applier: Applier
    resources: int
    reasons: tuple[str, ...] = ()
    """Why it is unchecked, wholly or in part."""
    parent: str | None = None
    """The Target that deploys the object which declares this one."""
    stack: str | None = None

    @property
    def coverage(self) -> Coverage:
        if not self.reasons:
            return Coverage.CHECKED
        return Coverage.PARTLY if self.resources else Coverage.UNCHECKED


@dataclass(frozen=True, order=True)
class Omission:
    path: str
    reason: str


@dataclass(frozen=True)
class Inventory:
    targets: tuple[FoundTarget, ...] = ()
    unreadable: tuple[Omission, ...] = ()
    """The files that cannot be read, and that belong to no Target."""
    passed_over: tuple[Omission, ...] = ()
    """The projects that are taken as not deployed."""
    warnings: tuple[str, ...] = ()
