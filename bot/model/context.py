"""What a rule may ask about the rest of the repository."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from bot.model.change import Change
from bot.model.kubernetes import KubernetesObject
from bot.model.resource import Resource
from bot.model.settings import Settings


class Side(Protocol):
    """The whole repository, in base or in head."""

    @property
    def settings(self) -> Settings: ...

    @property
    def paths(self) -> Collection[str]: ...

    def texts(self, paths: Iterable[str]) -> dict[str, str]:
        """The text of those files that exist and can be read."""

    def objects(self, *types: str) -> list[KubernetesObject]:
        """Every deployed object of the types, such as `Deployment.apps`, changed or not."""


@dataclass(frozen=True)
class Review:
    base: Side
    head: Side
    changes: Sequence[Change[Resource]]
    history: Callable[[], Sequence[frozenset[str]]]
    """The paths that each recent commit of the base branch touched, newest first."""
