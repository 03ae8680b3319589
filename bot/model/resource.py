"""Something that is deployed, whatever language declares it, and the places within it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from posixpath import commonpath
from typing import Any, ClassVar, Protocol, TypeVar

from bot.model.answer import Answer
from bot.model.field_value import FieldValue, State, as_text
from bot.model.paths import Address, FieldPath, Named, PathStep, format_path, item_steps
from bot.model.secrets.data import Redactor
from bot.model.secrets.prose import HIDDEN
from bot.model.target import Target, environment_of
from bot.model.text import Span, Splice
from bot.model.values import Maybe, OpenMap, Unknown, same_value
from bot.model.wording import code

R = TypeVar("R", bound="Resource")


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


@dataclass(eq=False, slots=True, init=False)
class Field(FieldValue):
    """A place in a Resource, whether or not anything is there. Looking further never raises."""

    resource: Resource
    path: FieldPath
    address: Address

    def __init__(self, resource: Resource, path: FieldPath, address: Address, raw: Any) -> None:
        self.resource, self.path, self.address, self.raw = resource, path, address, raw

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
        return code(as_text(self.redacted(self.raw)))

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


class Source(Protocol):
    """Where a Resource is written. Each reader supplies one for its syntax.

    `earlier` is the body as base had it. It places a field that the change removed where that
    field used to stand, which is inside the pull request's diff.
    """

    @property
    def path(self) -> str: ...

    def extent(self) -> Span:
        """The whole declaration."""

    def locate(self, address: Address, earlier: Any = None) -> Span:
        """Where the field is written, or for an absent one, where it belongs."""

    def literal(self, address: Address) -> str | None:
        """A bare scalar as it is spelled, such as `1.10` or `yes`. None for anything else."""

    def spell(self, edits: Sequence[FieldEdit], earlier: Any = None) -> list[Splice] | None:
        """The edits as text, or None where they cannot be written safely."""


class Traced(ABC):
    """A Source that knows where a field's value comes from."""

    @abstractmethod
    def origins(self, address: Address) -> list[Span]:
        """The places that decide the value, the nearest first."""


@dataclass(frozen=True, eq=False)
class Resource:
    type: str
    name: str
    body: dict[str, Any]
    source: Source
    target: Target

    is_object: ClassVar[bool] = False
    """An API server holds it. `Side.objects` and `Review.added` give only these."""
    is_package: ClassVar[bool] = False
    """It ships other Resources, so it is judged after them."""

    @property
    def identity(self) -> Hashable:
        """Equal for the Resources that stand for one live thing."""
        return self.type, self.name

    @property
    def label(self) -> str:
        return f"{self.type} {self.name}"

    @property
    def root(self) -> Field:
        return Field(self, (), (), self.body)

    def at(self, path: str | FieldPath) -> Field:
        return self.root.at(path)

    def same_as(self, other: Resource) -> bool:
        return same_value(self.body, other.body)

    @property
    def environment(self) -> frozenset[str]:
        known = self.target.environment
        return environment_of(self.source.path) if known is None else known

    @property
    def place(self) -> Hashable:
        """Equal for Resources that have the same ones beside them."""
        return self.target, self.source.path if self.target.is_loose else ""

    @property
    def environment_name(self) -> str:
        """For people. Empty where nothing tells one Environment from another."""
        return ", ".join(sorted(self.environment))

    @property
    def doubt(self) -> str:
        """Why the real one may differ, as a sentence. It makes an error a warning."""
        return ""

    @property
    def peers(self) -> Sequence[Resource]:
        """Those whose conditions are checked again when this one is edited."""
        return ()

    def is_called(self, name: str | None, namespace: str | None) -> Answer:
        """Whether it is deployed under the name and in the namespace. None stands for any."""
        return Answer.YES if name in (None, self.name) else Answer.NO

    def is_copy_of(self, other: Resource) -> bool:
        """Whether one finding will do for both."""
        return self.same_as(other)

    def restarts_from(self, before: Resource) -> bool:
        """Whether the update from `before` starts its processes anew."""
        return False

    @property
    def shown_body(self) -> dict[str, Any] | None:
        """What the Plan's diff compares, without bookkeeping. None shows no value at all."""
        return None

    def summary_since(self, before: Resource | None) -> Iterable[str]:
        """Lines of the diff that stand for what `shown_body` leaves out for its size."""
        return ()

    @property
    def series(self) -> Hashable:
        """Equal for the Resources that are named anew whenever their content changes."""
        return self.identity

    def may_meet(self, other: Resource) -> bool:
        """Whether both can end up in one cluster, unlike staging's and production's."""
        return self.may_be_with(other.target, other.environment)

    def may_be_with(self, target: Target, environment: frozenset[str]) -> bool:
        own = self.environment
        return (own <= environment or environment <= own) and not self.target.rivals(target)

    def neighbours_among(self, others: Iterable[R]) -> list[R]:
        """Those that it may meet, the one whose file lies nearest first."""
        return sorted(
            filter(self.may_meet, others),
            key=lambda other: -len(commonpath([other.source.path, self.source.path])),
        )

    def is_secret(self, path: FieldPath) -> bool:
        """Whether the type keeps a secret at, or somewhere below, the path, under any name."""
        return False

    def secrets(self) -> list[str]:
        """The values in it that are never shown."""
        redactor = Redactor(self.is_secret)
        redactor.redacted(self.body)
        return redactor.found

    def is_fingerprinted(self, path: FieldPath) -> bool:
        """Whether a finding's fingerprint holds the value. Stored ones rest on the answer."""
        return not self.is_secret(path)

    def spelling_of(self, key: str, holder: Mapping[str, Any]) -> str:
        """How `holder` spells a key, in languages that allow several spellings."""
        return key


def spans_of(field: Field) -> list[Span]:
    """Where the parts of a value are written."""
    source = field.resource.source
    return source.origins(field.address) if isinstance(source, Traced) else []
