"""One field of a Resource: what is known of its value, and how to change it."""

from __future__ import annotations

import json
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING, Any

from bot.model.paths import Address, FieldPath, Named, PathStep, format_path, item_steps
from bot.model.secrets.data import Redactor
from bot.model.secrets.prose import HIDDEN
from bot.model.values import Maybe, OpenMap, Unknown
from bot.model.wording import code, code_span

if TYPE_CHECKING:
    from bot.model.resource import Resource


class State(Enum):
    ABSENT = auto()
    KNOWN = auto()
    UNKNOWN = auto()
    """Set, to a value that the reader could not work out."""
    MAYBE = auto()
    """Set under a condition, or by code that the reader could not follow."""


class Action(Enum):
    SET = auto()
    APPEND = auto()
    REMOVE = auto()
    RENAME = auto()


@dataclass(frozen=True)
class FieldEdit:
    """A change to a field, which the Resource's Source spells in its own syntax."""

    field: Field
    action: Action
    value: Any = None


# Not frozen, which would triple the cost of making one.
@dataclass(eq=False, slots=True)
class Field:
    """A place in a Resource, whether or not anything is there. Looking further never raises."""

    resource: Resource
    path: FieldPath
    address: Address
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
    def name(self) -> str:
        return format_path(self.path)

    @property
    def shown(self) -> str:
        """The value as a message may quote it, without its secrets."""
        if self.is_absent:
            return "unset"
        if self.is_secret:
            return "a hidden value"
        if self.state is not State.KNOWN:
            return "a computed value"
        return code(_as_text(self.redacted(self.raw)))

    @property
    def evidence(self) -> str:
        """Tells one value from another in a Problem, secrets too. Fingerprints rest on its form."""
        if self.state is State.KNOWN:
            return code_span(_as_text(self.raw))
        return "unset" if self.is_absent else "a computed value"

    @property
    def is_secret(self) -> bool:
        """Whether nothing of the value may be shown."""
        return self.resource.is_secret(self.path) or self.redacted(self.possible_value) == HIDDEN

    def redacted(self, value: Any) -> Any:
        """A value of this field, present or past, with a mask for each secret in it."""
        return Redactor(self.resource.is_secret).redacted(value, self.path, self.resource.body)

    @property
    def literal(self) -> str | None:
        """A bare YAML scalar as it is spelled, such as `1.10` or `yes`."""
        return self.resource.source.literal(self.address)

    def __getitem__(self, step: PathStep) -> Field:
        key, raw = self._look_up(step)
        if isinstance(self.raw, Maybe) and raw is not None and not isinstance(raw, Maybe):
            raw = Maybe(raw)
        return Field(self.resource, (*self.path, step), (*self.address, key), raw)

    # Python would otherwise iterate through __getitem__, for ever.
    __iter__ = None

    def at(self, path: str | FieldPath) -> Field:
        """The field at a dotted path. Use `[key]` for a key that itself holds a dot."""
        field = self
        for step in path.split(".") if isinstance(path, str) else path:
            field = field[step]
        return field

    def children(self) -> list[Field]:
        """The entries of a map, or the items of a list, as far as they are known."""
        holder = self.possible_value
        if isinstance(holder, dict):
            return [self[key] for key in holder]
        if not isinstance(holder, list):
            return []
        items = [self[index] for index in range(len(holder))]
        return [
            Field(self.resource, (*self.path, step), item.address, item.raw)
            for step, item in zip(item_steps(holder), items, strict=True)
        ]

    def set(self, value: Any) -> FieldEdit:
        """Give the field a value, creating the maps above it where needed."""
        return FieldEdit(self, Action.SET, value)

    def append(self, value: Any) -> FieldEdit:
        """Add an item to this list, creating the list where needed."""
        return FieldEdit(self, Action.APPEND, value)

    def remove(self) -> FieldEdit:
        return FieldEdit(self, Action.REMOVE)

    def rename(self, key: str) -> FieldEdit:
        """Give the value to another key of the same map."""
        return FieldEdit(self, Action.RENAME, key)

    def _look_up(self, step: PathStep) -> tuple[str | int, Any]:
        holder = self.possible_value
        if isinstance(holder, dict) and isinstance(step, str):
            key = self.resource.spelling_of(step, holder)
            return key, holder.get(key, Maybe() if isinstance(holder, OpenMap) else None)
        if isinstance(holder, list) and isinstance(step, int) and step < len(holder):
            return step, holder[step]
        if isinstance(holder, list) and isinstance(step, Named):
            for index, item in enumerate(holder):
                if isinstance(item, dict) and item.get("name") == step.name:
                    return index, item
        nowhere = -1 if isinstance(step, Named) else step
        is_unseen = isinstance(holder, Unknown) or (holder is None and self.raw is not None)
        return nowhere, Maybe() if is_unseen else None


def _as_text(value: Any) -> str:
    if value and isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, default=lambda _: "…")
