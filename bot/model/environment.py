"""All that is deployed to one cluster or one stack, and the questions that a rule may put to it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, Generic, NamedTuple

from bot.model.answer import Answer
from bot.model.resource import R, Resource
from bot.model.target import Target


class Depth(Enum):
    """How much is read to answer a question."""

    AT_HAND = auto()
    """The Targets that the change reaches, and all other files as they are written."""
    OWN_FILES = auto()
    """Also renders the Targets whose files in this repository name the type."""
    ALL = auto()
    """Also renders those that might make it unseen, such as a package from elsewhere."""


@dataclass(frozen=True)
class Question:
    type: str
    name: str | None = None
    namespace: str | None = None
    near: Resource | None = None
    """Whose Environment is meant. None stands for all of them."""
    depth: Depth = Depth.ALL
    word: str = ""
    """One that the wanted objects hold. Only the Targets whose files have it are rendered."""


@dataclass(frozen=True)
class Found(Generic[R]):
    resources: Sequence[R] = ()
    """All that may be what was asked for, the nearest first."""
    doubts: Sequence[str] = ()
    """Why there may be more, each as a clause."""
    guesses: Collection[R] = ()
    """Those of them that may not be deployed, or not under that name."""

    @property
    def answer(self) -> Answer:
        if any(resource not in self.guesses for resource in self.resources):
            return Answer.YES
        return Answer.CANNOT_TELL if self.resources or self.doubts else Answer.NO

    @property
    def nearest(self) -> R | None:
        return next(iter(self.resources), None)


class Definition(NamedTuple):
    crd: Any
    """The Resource that defines a type."""
    is_deployed: bool
    """False for a copy among tests, examples or docs, which may be out of date."""


class Deployments:
    """What one ecosystem deploys on one side, changed or not. It is read on demand."""

    def find(self, question: Question) -> Found[Any]:
        """At least all that fits, and a doubt for each Target that might and was not read."""
        return Found()

    def beside(self, resource: Resource) -> Sequence[Resource]:
        """What is applied together with a Resource of either side."""
        return ()

    def has_target(self, target: Target) -> bool:
        return False

    def definition_of(self, resource: Resource) -> Definition | None:
        return None


@dataclass(frozen=True)
class Environment(Generic[R]):
    """That of one Resource. Staging's holds nothing of production's."""

    _member: R
    _deployments: Callable[[], Iterable[Deployments]]
    _found: dict[object, Found[R]]
    """The answers so far. They hold for every Resource of the member's folder and Target."""

    @property
    def name(self) -> str:
        return self._member.environment_name

    def has(self, type_: str, name: str | None = None, namespace: str | None = None) -> Answer:
        """It says no only where it has seen all that could make one."""
        return self.find(type_, name=name, namespace=namespace).answer

    def find(
        self,
        *types: str,
        name: str | None = None,
        namespace: str | None = None,
        depth: Depth = Depth.ALL,
        word: str = "",
    ) -> Found[R]:
        """A lesser `depth` is quicker, and enough for a rule that concludes nothing from a no."""
        if (key := (types, name, namespace, depth, word)) not in self._found:
            self._found[key] = self._search(*key)
        return self._found[key]

    def _search(
        self, types: Iterable[str], name: str | None, namespace: str | None, depth: Depth, word: str
    ) -> Found[R]:
        questions = (Question(type_, name, namespace, self._member, depth, word) for type_ in types)
        parts = [part.find(question) for question in questions for part in self._deployments()]
        fits = {
            resource: Answer.CANNOT_TELL if resource in part.guesses else fit
            for part in parts
            for resource in filter(self._member.may_meet, part.resources)
            if (fit := resource.is_called(name, namespace)) is not Answer.NO
        }
        doubts = [doubt for part in parts for doubt in part.doubts]
        return Found(
            self._member.neighbours_among(fits),
            list(
                dict.fromkeys(
                    doubts if depth is Depth.ALL and not word else [*doubts, "not all was read"]
                )
            ),
            {resource for resource, fit in fits.items() if fit is not Answer.YES},
        )
