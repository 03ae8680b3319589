"""A Resource before and after."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

from bot.model.diff import Differ
from bot.model.resource import Field, Resource

R_co = TypeVar("R_co", bound=Resource, covariant=True)


class Difference(NamedTuple):
    before: Field
    after: Field

    @property
    def name(self) -> str:
        """Head's path, or base's for what is removed."""
        return (self.before if self.after.is_absent else self.after).name


@dataclass(frozen=True, eq=False)
class Change(Generic[R_co]):
    before: R_co | None
    """None for a Resource that the change adds."""
    after: R_co | None
    """None for a Resource that the change removes."""

    @property
    def resource(self) -> R_co:
        """Head's Resource, or base's where head has none."""
        resource = self.after or self.before
        assert resource is not None
        return resource

    @cached_property
    def kept(self) -> dict[object, Any]:
        """Holds work on this Change that the Plan and several rules need, so it is done once."""
        return {}

    @cached_property
    def is_edit(self) -> bool:
        """False for a Resource that was only reformatted, or moved without changing its owner."""
        before, after = self.before, self.after
        if not (before and after and before.same_as(after)):
            return True
        return before.target.is_declared and before.target.name != after.target.name

    @cached_property
    def differences(self) -> list[Difference]:
        """The fields that differ. An added or removed block is one difference."""
        if not (self.before and self.after and self.is_edit):
            return []
        deltas = Differ().deltas(self.before.body, self.after.body)
        return [
            Difference(self.before.at(delta.old_path or delta.path), self.after.at(delta.path))
            for delta in sorted(deltas, key=lambda delta: repr(delta.path))
        ]
