"""A kustomization that patches objects or replaces images, as one Target builds it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from bot.model.kubernetes.objects import KubernetesObject
from bot.model.paths import Address
from bot.model.resource import Resource


@dataclass(frozen=True, eq=False)
class Overlay(Resource):
    """Its `name` is its path, and its `body` the kustomization, or the Flux object."""

    digest: str
    """Changes whenever the Target's objects do."""
    matches: Callable[[], Mapping[Address, Sequence[KubernetesObject | None]] | None]
    """What each entry, such as `("patches", 0)`, selects, with None for an object that is then
    deleted. It costs a build, and is None where that fails."""

    @property
    def label(self) -> str:
        return self.name

    @property
    def identity(self) -> tuple[str, ...]:
        return self.type, self.name, self.target.name

    def same_as(self, other: Resource) -> bool:
        return isinstance(other, Overlay) and self.digest == other.digest and super().same_as(other)
