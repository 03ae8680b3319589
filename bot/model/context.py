"""What a rule may ask about the rest of the repository."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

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

    def definition_of(self, custom: KubernetesObject) -> "Definition | None":
        """The nearest CRD for a custom resource. One that is deployed comes before any other."""


class Definition(NamedTuple):
    crd: KubernetesObject
    is_deployed: bool
    """False for a copy among tests, examples or docs, which may be out of date."""


@dataclass(frozen=True)
class Review:
    base: Side
    head: Side
    changes: Sequence[Change[Resource]]
    history: Callable[[], Sequence[Collection[str]]]
    """The paths that each recent commit of the base branch touched, newest first."""
