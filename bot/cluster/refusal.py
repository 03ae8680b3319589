"""A reason for the server to refuse an object."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any

from bot.model import Field, FieldPath, code_list
from bot.model.diff import Delta
from bot.model.field_value import as_text
from bot.model.paths import PathStep


class Cause(Enum):
    """Which check refuses. They stand in the order of the server's steps."""

    UNKNOWN_FIELD = auto()
    NOT_A_STRING = auto()
    WRONG_TYPE = auto()

    MISSING = auto()
    INVALID = auto()
    STRAY_ROLLING_UPDATE = auto()
    SELECTOR_MISMATCH = auto()
    STAYS_HEADLESS = auto()

    POD_SECURITY = auto()
    LIMIT_RANGE = auto()
    QUOTA = auto()
    POLICY = auto()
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
    deltas: Sequence[Delta] = ()
    doubt: str = ""
    """A sentence on what the verdict rests on, where the repository does not show that."""
    is_unlikely: bool = False
    """What the doubt names is seldom so."""
    expression: str = ""
    """The CEL rule that does not hold."""
    meant: FieldPath | None = None
    """Where an unknown field probably belongs, and under which name."""
    choices: Sequence[Any] = ()
    """The values that it may have."""
    by: Field | None = None
    """The part of another object that denies this one."""

    def below(self, *steps: PathStep) -> "Refusal":
        return replace(self, path=(*steps, *self.path))

    def among(self, choices: Sequence[Any]) -> "Refusal":
        return replace(self, choices=choices)


def invalid(path: FieldPath, limit: str) -> Refusal:
    return Refusal(Cause.INVALID, path, limit)


def missing(path: FieldPath, when: str = "") -> Refusal:
    return Refusal(Cause.MISSING, path, f"is required {when}".strip())


def not_among(path: FieldPath, choices: Sequence[Any]) -> Refusal:
    listed = code_list((as_text(choice) for choice in choices if choice != ""), "or")
    return Refusal(Cause.INVALID, path, f"must be {listed}", choices=choices)
