"""Runs the rules over the Plan."""

import logging
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from posixpath import dirname

from bot.git.repository import GitError
from bot.model import (
    Change,
    Depth,
    Outcome,
    Plan,
    Problem,
    Resource,
    Review,
    Rule,
    Unchecked,
    code,
    same_value,
)
from bot.model.rule import Check
from bot.review.verdict import Verdict

log = logging.getLogger(__name__)


def run_rules(rules: Iterable[Rule], review: Review, *, on_packages: bool) -> Iterator[Verdict]:
    for rule in rules:
        for check in rule.checks:
            if check.resource_class.is_package == on_packages:
                for change in _subjects(check, review):
                    yield from _verdicts(rule, check, change, review)


def clears_a_finding(rules: Iterable[Rule], review: Review) -> bool:
    """Whether a Resource that stays had a problem in base that head no longer has."""
    undone = [
        Change(edit.after, edit.before) for edit in review.plan.edits if edit.before and edit.after
    ]
    backwards = replace(review, base=review.head, head=review.base, plan=Plan(undone))
    return any(
        isinstance(outcome, Problem)
        for rule in rules
        for check in rule.checks
        for change in (undone if check.is_condition else ())
        if check.applies_to(change.resource)
        for outcome in _run(rule, check, change, backwards)
    )


def _subjects(check: Check, review: Review) -> list[Change[Resource]]:
    own = [edit for edit in review.plan.touched if check.applies_to(edit.resource)]
    others = filter(check.applies_to, _stirred(check, review) if check.is_condition else ())
    return list({edit.resource: edit for edit in [*own, *map(review.change_of, others)]}.values())


def _stirred(check: Check, review: Review) -> Iterator[Resource]:
    """The Resources whose condition an edit to another one may bring about."""
    edits = review.plan.edits
    edited = (edit.after for edit in edits if isinstance(edit.after, check.resource_class))
    for peers in {id(resource.peers): resource.peers for resource in edited}.values():
        yield from peers
    for watched in _one_a_place(edits, check.watches):
        environment = review.head.environment_of(watched)
        yield from environment.find(*check.types, depth=Depth.OWN_FILES).resources
    for neighbour in _one_a_place(edits, check.beside):
        yield from review.head.beside(neighbour, *check.types)


def _one_a_place(edits: Iterable[Change[Resource]], types: tuple[str, ...]) -> Iterable[Resource]:
    return {
        (resource.target, dirname(resource.source.path), resource.environment): resource
        for edit in (edits if types else ())
        for resource in (edit.before, edit.after)
        if resource and resource.type in types
    }.values()


def _verdicts(
    rule: Rule, check: Check, change: Change[Resource], review: Review
) -> Iterator[Verdict]:
    with review.head.noting_doubts() as unseen:
        outcomes = _run(rule, check, change, review)
    for outcome in outcomes:
        verdict = Verdict(rule, outcome, check.is_condition)
        if unseen:
            verdict = verdict.as_warning(f"Not all that is deployed was seen: {unseen[0]}.")
        yield _allowing_for_doubt(verdict, review)


def _allowing_for_doubt(verdict: Verdict, review: Review) -> Verdict:
    resource = verdict.error.at.resource if verdict.error else None
    if not (resource and resource.is_object):
        return verdict
    if resource.doubt:
        return verdict.as_warning(resource.doubt)
    old, new = (review.change_of(resource).before or resource).target, resource.target
    # What moves to another Environment may never have been applied where it was.
    is_guess = (
        old.name != new.name
        and not (old.is_loose or old.is_declared)
        and old.environment != new.environment
    )
    if is_guess and not verdict.is_condition:
        return verdict.as_warning(f"That holds if it takes the place of {code(old.name)}.")
    return verdict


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
    earlier = review.predecessors(change) if now else []
    known = set().union(
        *(_offences(outcome) for old in earlier for outcome in check.function(old, review.base))
    )
    return [_sparing_edits(outcome, change) for outcome in now if not _offences(outcome) <= known]


def _sparing_edits(outcome: Outcome, change: Change[Resource]) -> Outcome:
    muted = outcome.mutes if isinstance(outcome, Problem) else None
    if not (isinstance(outcome, Problem) and muted and change.before):
        return outcome
    if same_value(change.before.at(muted.path).raw, muted.raw):
        return outcome
    return replace(
        outcome, fix=None, message=f"{outcome.message} Do that once this edit is deployed."
    )


def _offences(outcome: Outcome) -> set[Hashable]:
    if not isinstance(outcome, Problem):
        return {outcome}
    evidence = outcome.evidence
    parts = evidence if isinstance(evidence, frozenset) else [evidence]
    # An item that only moves down its list keeps its offence.
    path = tuple(step for step in outcome.at.path if evidence is None or not isinstance(step, int))
    return {(path, part) for part in parts}
