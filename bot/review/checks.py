"""Runs the rules over the Changes."""

import logging
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from posixpath import dirname

from bot.git.repository import GitError
from bot.model import (
    Change,
    Chart,
    Effect,
    KubernetesObject,
    Outcome,
    Problem,
    PulumiResource,
    Resource,
    Review,
    Rule,
    Severity,
    Unchecked,
    code,
    same_value,
)
from bot.model.rule import Check

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Result:
    rule: Rule
    outcome: Outcome
    is_condition: bool
    """It holds whatever the cluster has, unlike the verdict on a Change."""

    @property
    def error(self) -> Problem | None:
        problem = self.outcome if isinstance(self.outcome, Problem) else None
        return (
            problem
            if problem and (problem.severity or self.rule.severity) is Severity.ERROR
            else None
        )

    @property
    def effect(self) -> Effect:
        return (isinstance(self.outcome, Problem) and self.outcome.effect) or self.rule.effect

    def as_warning(self, why: str) -> "Result":
        problem = self.outcome
        assert isinstance(problem, Problem)
        return replace(
            self,
            outcome=replace(problem, message=f"{problem.message} {why}", severity=Severity.WARNING),
        )


def run_rules(rules: Iterable[Rule], review: Review, *, on_charts: bool) -> Iterator[Result]:
    edits = [change for change in review.changes if change.is_edit]
    for rule in rules:
        for check in (it for it in rule.checks if (it.resource_class is Chart) == on_charts):
            for change in _subjects(check, edits, review):
                outcomes = _run(rule, check, change, review)
                yield from (Result(rule, it, check.is_condition) for it in outcomes)


def clears_a_finding(rules: Iterable[Rule], review: Review) -> bool:
    """Whether a Resource that stays had a problem in base that head no longer has."""
    edits = [
        Change(it.after, it.before)
        for it in review.changes
        if it.before and it.after and it.is_edit
    ]
    backwards = replace(review, base=review.head, head=review.base, changes=edits)
    return any(
        isinstance(outcome, Problem)
        for rule in rules
        for check in rule.checks
        for change in (edits if check.is_condition else ())
        if check.applies_to(change.resource)
        for outcome in _run(rule, check, change, backwards)
    )


def _subjects(
    check: Check, edits: list[Change[Resource]], review: Review
) -> list[Change[Resource]]:
    own = [change for change in edits if check.applies_to(change.resource)]
    others: Sequence[Resource]
    if check.is_condition and check.resource_class is PulumiResource:
        touched = (it.after for it in edits if isinstance(it.after, PulumiResource))
        stacks = dict.fromkeys(it.stack for it in touched)
        others = [it for stack in stacks for it in stack.resources if check.applies_to(it)]
    elif any(change.resource.type in check.watches for change in edits):
        others = review.head.objects(*check.types)
    else:
        stirred = (it.resource for it in edits if it.resource.type in check.beside)
        places = {
            (it.target, dirname(it.source.path)): it
            for it in stirred
            if isinstance(it, KubernetesObject)
        }
        others = [it for obj in places.values() for it in review.head.beside(obj, *check.types)]
    changes = {it.resource: it for it in [*own, *map(review.change_of, others)]}
    return list(changes.values())


def _run(rule: Rule, check: Check, change: Change[Resource], review: Review) -> list[Outcome]:
    """A rule that crashes leaves one Resource unchecked, and the others carry on."""
    try:
        if check.is_condition:
            return _new_problems(check, change, review)
        return list(check.function(change, review))
    except (GitError, MemoryError):
        raise
    except Exception as error:
        log.exception("the rule %s crashed", rule.id)
        reason = f"the rule {code(rule.id)} crashed with {code(type(error).__name__)}"
        return [Unchecked(change.resource.source.path, reason)]


def _new_problems(check: Check, change: Change[Resource], review: Review) -> list[Outcome]:
    now = list(check.function(change.after, review.head)) if change.after else []
    earlier = predecessors(change, review) if now else []
    known = set().union(
        *(_offences(it) for old in earlier for it in check.function(old, review.base))
    )
    return [_sparing_edits(it, change) for it in now if not _offences(it) <= known]


def _sparing_edits(outcome: Outcome, change: Change[Resource]) -> Outcome:
    muted = outcome.mutes if isinstance(outcome, Problem) else None
    if not (isinstance(outcome, Problem) and muted and change.before):
        return outcome
    if same_value(change.before.at(muted.path).raw, muted.raw):
        return outcome
    return replace(
        outcome, fix=None, message=f"{outcome.message} Do that once this edit is deployed."
    )


def predecessors(change: Change[Resource], review: Review) -> list[Resource]:
    """A new overlay or values file is not to blame for what its sources always had."""
    new = change.resource
    if change.before:
        return [change.before]
    if new.target.is_loose or review.base.has_target(new.target):
        return []
    return [it for it in review.base.objects(new.type) if it.source.path == new.source.path]


def _offences(outcome: Outcome) -> set[Hashable]:
    if not isinstance(outcome, Problem):
        return {outcome}
    evidence = outcome.evidence
    parts = evidence if isinstance(evidence, frozenset) else [evidence]
    return {(outcome.at.path, part) for part in parts}
