"""The whole repository, in base or in head, as a rule sees it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from posixpath import dirname
from typing import Any, TypeVar, cast

from bot.model.environment import Definition, Deployments, Depth, Environment, Question
from bot.model.resource import R
from bot.model.settings import Settings
from bot.model.shelf import Shelf
from bot.model.target import Target

D = TypeVar("D", bound=Deployments)


@dataclass(eq=False)
class Side:
    settings: Settings
    paths: Collection[str]
    texts: Callable[[Iterable[str]], dict[str, str]]
    """The text of those files that exist and can be read."""
    _deployments: Callable[[], Sequence[Deployments]]
    _doubts: list[str] = field(default_factory=list, init=False)
    kept: dict[object, Any] = field(default_factory=dict, init=False)
    """Holds work on this side that several rules need, so it is done once."""

    def environment_of(self, resource: R) -> Environment[R]:
        """The cluster or stack to which a Resource of either side goes."""
        where = resource.target, dirname(resource.source.path), resource.environment
        found = self.kept.setdefault((Environment, type(resource), *where), {})
        return Environment(resource, self._deployments, found)

    def objects(self, *types: str) -> list[Any]:
        """Every deployed object of the types, changed or not, in all Environments.

        A list cannot say that something went unread. Where it did, the check's errors only warn.
        """
        parts = [part.find(Question(type_)) for type_ in types for part in self._deployments()]
        self._doubts += (doubt for part in parts for doubt in part.doubts)
        return [resource for part in parts for resource in part.resources]

    def at_hand(self, *types: str) -> list[Any]:
        """Those of the Targets that the change reaches, and the others as their files spell them.

        It renders nothing, so it misses what templates make, and does not apply patches.
        """
        questions = (Question(type_, depth=Depth.AT_HAND) for type_ in types)
        parts = (part.find(question) for question in questions for part in self._deployments())
        return [resource for part in parts for resource in part.resources]

    def beside(self, resource: R, *types: str, holding: Collection[str] = ()) -> list[R]:
        """Those of the types, or of any, that are applied together with one from either side.

        They are the ones of its Target, or for a loose file, of its folder. `holding` leaves out
        those that certainly lack one of these values, and takes no longer in a large Target.
        """
        key = Side.beside, resource.place
        if key not in self.kept:
            found = [other for part in self._deployments() for other in part.beside(resource)]
            self.kept[key] = Shelf(found)
        shelf: Shelf[R] = self.kept[key]
        return shelf.of(types, holding)

    def has_target(self, target: Target) -> bool:
        return any(part.has_target(target) for part in self._deployments())

    def definition_of(self, resource: R) -> Definition | None:
        """The nearest one of a Resource's type. One that is deployed comes before any other."""
        found = (part.definition_of(resource) for part in self._deployments())
        return next(filter(None, found), None)

    def including(self, more: Deployments) -> "Side":
        """With objects that are only tried out."""
        return Side(self.settings, self.paths, self.texts, lambda: [more, *self._deployments()])

    def part(self, kind: Callable[..., D]) -> D:
        """One ecosystem's own view, for the questions that only it can answer."""
        own = (part for part in self._deployments() if kind in type(part).__mro__)
        return cast(D, next(own))

    @contextmanager
    def noting_doubts(self) -> Iterator[list[str]]:
        """Collects why `objects` may have left something out."""
        self._doubts = doubts = list[str]()
        yield doubts
