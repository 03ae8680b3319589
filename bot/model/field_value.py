"""What is known of one field's value."""

import json
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from bot.model.values import Maybe, Unknown
from bot.model.wording import code_span


class State(Enum):
    ABSENT = auto()
    KNOWN = auto()
    UNKNOWN = auto()
    """Set, to a value that the reader could not work out."""
    MAYBE = auto()
    """Set under a condition, or by code that the reader could not follow."""


# Not frozen, which would triple the cost of making one.
@dataclass(eq=False, slots=True)
class FieldValue:
    raw: Any
    """The body's data with its stand-ins. None where absent, as `null` is to an API server."""

    @property
    def state(self) -> State:
        if self.raw is None:
            return State.ABSENT
        if isinstance(self.raw, Maybe):
            return State.MAYBE
        return State.UNKNOWN if isinstance(self.raw, Unknown) else State.KNOWN

    @property
    def is_absent(self) -> bool:
        """Certainly not set. A field can be neither absent nor set: see `State.MAYBE`."""
        return self.raw is None

    @property
    def is_set(self) -> bool:
        """Certainly set, though perhaps to an unknown value."""
        return self.state in (State.KNOWN, State.UNKNOWN)

    @property
    def is_written(self) -> bool:
        """Set by something that the reader saw, though perhaps under a condition."""
        return self.possible_value is not None

    @property
    def possible_value(self) -> Any:
        """The data that the field has if it is set at all."""
        return self.raw.value if isinstance(self.raw, Maybe) else self.raw

    @property
    def value(self) -> Any:
        """The value where it is known, else None."""
        return self.raw if self.state is State.KNOWN else None

    @property
    def text(self) -> str | None:
        """The value where it is a known string, else None."""
        return self.raw if isinstance(self.raw, str) else None

    @property
    def texts(self) -> list[str]:
        """The known strings in a list."""
        items = self.raw if isinstance(self.raw, list) else []
        return [item for item in items if isinstance(item, str)]

    @property
    def evidence(self) -> str:
        """Tells one value from another in a Problem, secrets too. Fingerprints rest on its form."""
        if self.state is State.KNOWN:
            return code_span(as_text(self.raw))
        return "unset" if self.is_absent else "a computed value"


def as_text(value: Any) -> str:
    if value and isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, default=lambda _: "…")
