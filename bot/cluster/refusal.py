"""A reason for the server to refuse an object."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from bot.model import FieldPath
from bot.model.diff import Delta


class Cause(Enum):
    """Which check refuses. They stand in the order of the server's steps."""

    STRAY_ROLLING_UPDATE = auto()
    SELECTOR_MISMATCH = auto()
    STAYS_HEADLESS = auto()

    NO_STORAGE_CLASS = auto()
    CLASS_CANNOT_EXPAND = auto()
    CONFIG_CONNECTOR = auto()

    UPDATE_LIMIT = auto()
    TEAM_LIMIT = auto()
    STORED_VERSION = auto()
    TRANSITION_RULE = auto()


CONFLICTS = (Cause.STRAY_ROLLING_UPDATE, Cause.SELECTOR_MISMATCH, Cause.STAYS_HEADLESS)
RESIZES = (Cause.NO_STORAGE_CLASS, Cause.CLASS_CANNOT_EXPAND)


@dataclass(frozen=True)
class Refusal:
    cause: Cause
    path: FieldPath
    """The field that the limit is on."""
    limit: str
    """Completes a sentence that starts with the field's name. That of a conflict is a clause."""
    deltas: Sequence[Delta]
    doubt: str = ""
    """A sentence on what the verdict rests on, where the repository does not show that."""
    is_unlikely: bool = False
    """What the doubt names is seldom so."""
    expression: str = ""
    """The CEL rule that does not hold."""
