"""Turns the rules' Problems into Findings: one for each cause, placed, with its fix spelled."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace

from bot.model import Change, Field, Fix, Problem, Resource, Rule, code_list
from bot.model.report import Finding, Patch
from bot.model.text import Span, Splice, to_edits

_MAX_EXCERPT_LINES = 8
_MAX_EXCERPT_CHARS = 1_000
_SIGN_OF_SECRET = re.compile(r"""\b(kind["']?\s*:\s*["']?Secret\b|(string)?[dD]ata["']?\s*:)""")


@dataclass(frozen=True)
class Placed:
    """A Finding, with the text in which to look for its suppression."""

    finding: Finding
    spans: tuple[Span, ...]
    in_base: Span | None
    """What base had in this place: the Resource's declaration, or the file."""


@dataclass(frozen=True)
class _Occurrence:
    rule: Rule
    problem: Problem
    span: Span

    @property
    def resource(self) -> Resource:
        return self.problem.at.resource


def fingerprint(*parts: object) -> str:
    stable = [sorted(map(ascii, it)) if isinstance(it, frozenset) else it for it in parts]
    return hashlib.sha256(ascii(stable).encode()).hexdigest()[:16]


def excerpt(span: Span) -> str:
    text = span.file.lines(span.line, min(span.end_line, span.line + _MAX_EXCERPT_LINES - 1))
    return "" if _SIGN_OF_SECRET.search(text) else text[:_MAX_EXCERPT_CHARS]


class FindingMaker:
    def __init__(self, changes: Sequence[Change[Resource]]) -> None:
        self._before = {it.after: it.before for it in changes if it.after}
        self._edited = {it.after for it in changes if it.is_edit}
        self._of_base = {it.before for it in changes}

    def make(self, problems: Iterable[tuple[Rule, Problem]]) -> list[Placed]:
        occurrences = [_Occurrence(rule, it, self._place(it)) for rule, it in problems]
        occurrences.sort(key=lambda it: (it.span.file.path, it.span.start))
        return _with_distinct_fingerprints([self._finding(it) for it in _by_cause(occurrences)])

    def _place(self, problem: Problem) -> Span:
        """Where the author edited: the problem's own field, unless only its cause was touched."""
        is_untouched = problem.at.resource not in self._edited
        if problem.cause and is_untouched and problem.cause.resource in self._edited:
            return self._locate(problem.cause)
        return self._locate(problem.written_at or problem.at)

    def _locate(self, field: Field) -> Span:
        return field.resource.source.locate(field.address, self._earlier_body(field.resource))

    def _earlier_body(self, resource: Resource) -> object:
        before = self._before.get(resource)
        return before.body if before else None

    def _finding(self, group: list[_Occurrence]) -> Placed:
        first = group[0]
        rule, problem, span, resource = first.rule, first.problem, first.span, first.resource
        copies = sorted({it.span.file.path for it in group} - {span.file.path})
        is_secret = resource.is_secret(())
        offence = None if resource.is_secret(problem.at.path) else problem.evidence
        finding = Finding(
            rule=rule.id,
            severity=min(
                (it.problem.severity or rule.severity for it in group), key=lambda it: it.rank
            ),
            effect=problem.effect or rule.effect,
            path=span.file.path,
            line=span.line,
            end_line=span.end_line,
            in_base=resource in self._of_base and resource not in self._before,
            message=problem.message + (f" Also in {code_list(copies)}." if copies else ""),
            fingerprint=fingerprint(
                rule.id, resource.target.name, resource.identity, problem.at.name, offence
            ),
            resource=resource.label,
            field=problem.at.name or None,
            targets=tuple(sorted({it.resource.target.name for it in group})),
            fix=self._patch([it.problem.fix for it in group]),
            steps=tuple(dict.fromkeys(step for it in group for step in it.problem.steps)),
            excerpt="" if is_secret else excerpt(span),
        )
        before = self._before.get(resource, resource)
        spans = (span, self._locate(problem.at))
        return Placed(finding, spans, before.source.extent() if before else None)

    def _patch(self, fixes: list[Fix | None]) -> Patch | None:
        """One patch for every occurrence, since anything less would not clear the finding."""
        splices: list[Splice] = []
        for fix in fixes:
            if fix is None:
                return None
            for resource in dict.fromkeys(edit.field.resource for edit in fix.edits):
                own = [edit for edit in fix.edits if edit.field.resource is resource]
                spelled = resource.source.spell(own, self._earlier_body(resource))
                if spelled is None or resource.is_secret(()):
                    return None
                splices += spelled
        edits = to_edits(splices)
        if not (fixes[0] and edits) or any(_SIGN_OF_SECRET.search(it.old_text) for it in edits):
            return None
        return Patch(fixes[0].title, edits)


def _by_cause(occurrences: list[_Occurrence]) -> list[list[_Occurrence]]:
    """Group those on one piece of source text, and those on identical copies of an object."""
    groups: list[list[_Occurrence]] = []
    by_text: dict[Hashable, list[_Occurrence]] = {}
    by_object: dict[Hashable, list[list[_Occurrence]]] = defaultdict(list)
    for it in occurrences:
        at, evidence = it.problem.at, it.problem.evidence
        text_key = it.rule.id, it.span.file.path, it.span.start, at.path[-1:], evidence
        namesakes = by_object[it.rule.id, it.resource.identity, at.path, evidence]
        copies = (group for group in namesakes if _is_copy(group[0], it))
        group = by_text.get(text_key) or next(copies, [])
        if not group:
            groups.append(group)
            namesakes.append(group)
        group.append(it)
        by_text[text_key] = group
    return groups


def _is_copy(one: _Occurrence, other: _Occurrence) -> bool:
    return one.span.file.path != other.span.file.path and one.resource.same_as(other.resource)


def _with_distinct_fingerprints(placed: list[Placed]) -> list[Placed]:
    """Namesakes within a Target are told apart by their file, and then by their order."""
    totals = Counter(it.finding.fingerprint for it in placed)
    seen: Counter[tuple[str, str]] = Counter()
    distinct = []
    for it in placed:
        key = it.finding.fingerprint, it.finding.path
        seen[key] += 1
        own = fingerprint(*key, seen[key]) if totals[key[0]] > 1 else key[0]
        distinct.append(replace(it, finding=replace(it.finding, fingerprint=own)))
    return distinct
