"""What a rule says, before it is placed in a file."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from bot.model import Effect, Outcome, Problem, Rule, Severity
from bot.review.placing import Place

Placer = Callable[[Problem], Place]

_REVERT = (
    "It returns to the value before the base branch's last edit, which may never have applied."
)


class Blame(NamedTuple):
    """Why a plain upgrade fails for everyone who installs a package."""

    package: str
    reason: str


@dataclass(frozen=True)
class Verdict:
    rule: Rule
    outcome: Outcome
    is_condition: bool
    """It holds whatever is live, unlike the verdict on a Change."""
    blame: Blame | None = None

    @property
    def error(self) -> Problem | None:
        problem = self.outcome
        if (
            isinstance(problem, Problem)
            and (problem.severity or self.rule.severity) is Severity.ERROR
        ):
            return problem
        return None

    @property
    def effect(self) -> Effect:
        return (isinstance(self.outcome, Problem) and self.outcome.effect) or self.rule.effect

    def as_warning(self, why: str) -> "Verdict":
        """Anything but an error stays as it is."""
        if not (problem := self.error):
            return self
        message = f"{problem.message} {why}"
        return replace(self, outcome=replace(problem, message=message, severity=Severity.WARNING))

    def as_revert(self) -> "Verdict":
        """The edit that it undoes was probably refused too, so there is nothing to roll out."""
        assert self.error
        return replace(self, outcome=replace(self.error, steps=())).as_warning(_REVERT)


@dataclass(frozen=True)
class FileProblem:
    """One that is about no Resource. No comment suppresses it."""

    rule_id: str
    place: Place
    message: str
    severity: Severity | None = None
    targets: tuple[str, ...] = ()
    """Those that fail. The first then tells it from other problems, in place of the message."""
