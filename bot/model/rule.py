"""A rule, and what its checks report."""

import inspect
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any, TypeVar

from bot.model.change import Change
from bot.model.report import ChartBump, Effect, Manual, NoSchema, Severity, Step, Unchecked
from bot.model.resource import Field, FieldEdit, Resource
from bot.model.review import Review
from bot.model.side import Side


class Fix:
    """A remedy in the Resource's own terms. It is offered only if every edit can be spelled."""

    def __init__(self, title: str, *edits: FieldEdit) -> None:
        self.title = title
        self.edits = edits


@dataclass(frozen=True)
class Problem:
    """What a check reports. The review turns it into a Finding."""

    at: Field
    message: str
    """What will happen, why, and what to do. Quote the repository's text with `code`."""
    evidence: Hashable = None
    """The offending values, as text, numbers or tuples. With `at`, they tell this problem from
    another. A frozenset stands for several offences, and is new if any of them is."""
    fix: Fix | None = None
    severity: Severity | None = None
    effect: Effect | None = None
    steps: tuple[Step, ...] = ()
    written_at: Field | None = None
    """Where to point, if the offending text is not `at` itself."""
    cause: Field | None = None
    """Where to point if the change left that part of `at`'s Resource alone, and edited this."""
    mutes: Field | None = None
    """The fix makes edits to this field do nothing, so it is held back where the change has one."""


Outcome = Problem | ChartBump | Step | Unchecked | NoSchema

R = TypeVar("R", bound=Resource)
ChangeFunction = Callable[[Change[R], Review], Iterable[Outcome]]
ConditionFunction = Callable[[R, Side], Iterable[Outcome]]


@dataclass(frozen=True)
class Check:
    function: Callable[[Any, Any], Iterable[Outcome]]
    resource_class: type[Resource]
    types: tuple[str, ...]
    is_condition: bool = False
    watches: tuple[str, ...] = ()
    beside: tuple[str, ...] = ()

    def applies_to(self, resource: Resource) -> bool:
        return isinstance(resource, self.resource_class) and (
            not self.types or any(fnmatchcase(resource.type, pattern) for pattern in self.types)
        )


class Rule:
    """A rule's name, manual page and checks.

    The page's first line is the summary. `severity` and `effect` are those of a Problem that
    states none.
    """

    def __init__(self, id: str, page: str | None, severity: Severity, effect: Effect) -> None:
        summary, _, text = inspect.cleandoc(page or "").partition("\n")
        self.id = id
        self.manual = Manual(id, summary, text.strip())
        self.severity = severity
        self.effect = effect
        self.checks: list[Check] = []

    def on_change(
        self, resource_class: type[R], *types: str
    ) -> Callable[[ChangeFunction[R]], ChangeFunction[R]]:
        """Judge each added, edited or removed Resource of the types, which may hold `*`."""

        def register(function: ChangeFunction[R]) -> ChangeFunction[R]:
            self.checks.append(Check(function, resource_class, types))
            return function

        return register

    def condition(
        self,
        resource_class: type[R],
        *types: str,
        watches: tuple[str, ...] = (),
        beside: tuple[str, ...] = (),
    ) -> Callable[[ConditionFunction[R]], ConditionFunction[R]]:
        """State what is wrong with a Resource. Only what base did not have is reported.

        A change to an object of a type in `watches` also runs it on the untouched objects of
        `types`, which must then hold no `*`. One to a type in `beside` runs it only on those that
        are deployed with the changed object. A change to a resource of a stack runs it on the
        whole stack.
        """

        def register(function: ConditionFunction[R]) -> ConditionFunction[R]:
            self.checks.append(Check(function, resource_class, types, True, watches, beside))
            return function

        return register
