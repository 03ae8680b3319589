"""Runs the rules over the Changes."""

import logging
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass

from bot.git.repository import GitError
from bot.model import Change, Outcome, Problem, Resource, Review, Rule, Unchecked, code
from bot.model.rule import Check

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Result:
    rule: Rule
    outcome: Outcome


def run_rules(rules: Iterable[Rule], review: Review) -> Iterator[Result]:
    edits = [change for change in review.changes if change.is_edit]
    for rule in rules:
        for check in rule.checks:
            for change in _subjects(check, edits, review):
                yield from (Result(rule, it) for it in _run(rule, check, change, review))


def _subjects(
    check: Check, edits: list[Change[Resource]], review: Review
) -> list[Change[Resource]]:
    if not any(change.resource.type in check.watches for change in edits):
        return [change for change in edits if check.applies_to(change.resource)]
    changes = {change.after: change for change in review.changes}
    return [changes.get(it) or Change(it, it) for it in review.head.objects(*check.types)]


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
    if not (now and change.before):
        return now
    known = set().union(*map(_offences, check.function(change.before, review.base)))
    return [outcome for outcome in now if not _offences(outcome) <= known]


def _offences(outcome: Outcome) -> set[Hashable]:
    if not isinstance(outcome, Problem):
        return {outcome}
    evidence = outcome.evidence
    parts = evidence if isinstance(evidence, frozenset) else [evidence]
    return {(outcome.at.path, part) for part in parts}
