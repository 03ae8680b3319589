"""Something that is deployed, whatever language declares it."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from posixpath import commonpath
from typing import Any, ClassVar, Protocol, TypeVar

from bot.model.answer import Answer
from bot.model.field import Field, FieldEdit
from bot.model.paths import Address, FieldPath
from bot.model.secrets.data import Redactor
from bot.model.target import Target, environment_of
from bot.model.text import Span, Splice
from bot.model.values import same_value

R = TypeVar("R", bound="Resource")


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

    def same_as(self, other: "Resource") -> bool:
        return same_value(self.body, other.body)

    @property
    def environment(self) -> frozenset[str]:
        known = self.target.environment
        return environment_of(self.source.path) if known is None else known

    @property
    def environment_name(self) -> str:
        """For people. Empty where nothing tells one Environment from another."""
        return ", ".join(sorted(self.environment))

    @property
    def doubt(self) -> str:
        """Why the real one may differ, as a sentence. It makes an error a warning."""
        return ""

    @property
    def peers(self) -> Sequence["Resource"]:
        """Those whose conditions are checked again when this one is edited."""
        return ()

    def is_called(self, name: str | None, namespace: str | None) -> Answer:
        """Whether it is deployed under the name and in the namespace. None stands for any."""
        return Answer.YES if name in (None, self.name) else Answer.NO

    def is_copy_of(self, other: "Resource") -> bool:
        """Whether one finding will do for both."""
        return self.same_as(other)

    def restarts_from(self, before: "Resource") -> bool:
        """Whether the update from `before` starts its processes anew."""
        return False

    def may_meet(self, other: "Resource") -> bool:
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
