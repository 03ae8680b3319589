"""Turns the rules' Problems into Findings: one for each cause, placed, with its fix spelled."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

from bot.model import Field, FieldEdit, Fix, Problem, Resource, Review, Rule, code_list, same_value
from bot.model.report import Finding, Patch
from bot.model.resource import Action
from bot.model.secrets import HIDDEN
from bot.model.secrets.names import mentions_a_secret
from bot.model.secrets.source import Trust
from bot.model.text import Span, Splice, TextFile, to_edits
from bot.review.ecosystems import Ecosystems
from bot.review.placing import Place
from bot.review.secrecy import Censor
from bot.review.verdict import FileProblem

_SECRET_FIX = " `wedgewatch fix` mends it. The patch is not shown, because it holds a secret."


@dataclass(frozen=True)
class Placed:
    """A Finding, with the text in which to look for its suppression."""

    finding: Finding
    spans: tuple[Span, ...]
    in_base: tuple[Span, ...]
    """What base had in those places."""


@dataclass(frozen=True)
class _Occurrence:
    rule: Rule
    problem: Problem
    span: Span
    in_base: bool

    @property
    def resource(self) -> Resource:
        return self.problem.at.resource

    @property
    def fingerprint(self) -> str:
        resource, at = self.resource, self.problem.at
        offence = self.problem.evidence if resource.is_fingerprinted(at.path) else None
        return fingerprint(self.rule.id, resource.target.name, resource.identity, at.name, offence)


def fingerprint(*parts: object) -> str:
    stable = [sorted(map(ascii, part)) if isinstance(part, frozenset) else part for part in parts]
    return hashlib.sha256(ascii(stable).encode()).hexdigest()[:16]


def file_finding(rule: Rule, problem: FileProblem) -> Placed:
    at, in_base = problem.place
    # In a file that does not parse, any line may be a secret's.
    is_shown = not (problem.targets or mentions_a_secret(at.file.text))
    finding = Finding(
        rule=rule.id,
        severity=problem.severity or rule.severity,
        effect=rule.effect,
        path=at.file.path,
        line=at.line,
        end_line=at.line,
        in_base=in_base,
        message=problem.message,
        fingerprint=fingerprint(rule.id, at.file.path, (*problem.targets, problem.message)[0]),
        targets=problem.targets,
        excerpt=Censor(()).excerpt(at.first_line(), Trust.TRACED) if is_shown else "",
    )
    return Placed(finding, (), ())


class FindingMaker:
    def __init__(self, review: Review, ecosystems: Ecosystems) -> None:
        self._review, self._ecosystems = review, ecosystems
        self.censor = Censor(review.changes)

    def make(self, problems: Iterable[tuple[Rule, Problem]]) -> list[Placed]:
        occurrences = [
            _Occurrence(rule, problem, *self.place(problem)) for rule, problem in problems
        ]
        occurrences.sort(
            key=lambda found: (found.span.file.path, found.span.start, found.resource.target.name)
        )
        return _with_distinct_fingerprints(
            [self._finding(cause) for cause in _by_cause(occurrences)]
        )

    def place(self, problem: Problem) -> Place:
        """Where the author edited: the problem's own field, unless only its cause was touched."""
        field, cause = problem.written_at or problem.at, problem.cause
        if (
            cause
            and not self._is_edited(problem.at)
            and self._review.change_of(cause.resource).is_edit
        ):
            field = cause
        return self._ecosystems.place(field, self._review.change_of(field.resource))

    def _is_edited(self, field: Field) -> bool:
        """Whether the change touched the field. A top-level list counts as a whole."""
        change = self._review.change_of(field.resource)
        is_in_list = isinstance(field.resource.at(field.path[:1]).raw, list)
        section = field.path[:1] if is_in_list else field.path
        if not (change.before and change.after):
            return True
        return not same_value(change.before.at(section).raw, change.after.at(section).raw)

    def _earlier_body(self, resource: Resource) -> object:
        before = self._review.change_of(resource).before
        return before.body if before and before is not resource else None

    def _finding(self, group: list[_Occurrence]) -> Placed:
        first = min(
            group,
            key=lambda occurrence: (occurrence.problem.severity or occurrence.rule.severity).rank,
        )
        rule, problem, span, resource = first.rule, first.problem, first.span, first.resource
        fix, is_secret_fix = self._patch([occurrence.problem.fix for occurrence in group])
        finding = Finding(
            rule=rule.id,
            severity=problem.severity or rule.severity,
            effect=problem.effect or rule.effect,
            path=span.file.path,
            line=span.line,
            end_line=span.end_line,
            in_base=first.in_base,
            message=problem.message + _reach(first, group) + _SECRET_FIX * is_secret_fix,
            fingerprint=first.fingerprint,
            resource=resource.label,
            field=problem.at.name or None,
            targets=tuple(sorted({occurrence.resource.target.name for occurrence in group})),
            environments=tuple(sorted({each.resource.environment_name for each in group} - {""})),
            reach=tuple(
                sorted({(_deployed_as(each.resource), each.fingerprint) for each in group})
            ),
            fix=None if is_secret_fix else fix,
            secret_fix=fix if is_secret_fix else None,
            steps=tuple(
                dict.fromkeys(step for occurrence in group for step in occurrence.problem.steps)
            ),
            excerpt=self._excerpt(problem, span),
        )
        own = resource.source.locate(problem.at.address, self._earlier_body(resource))
        return Placed(finding, (span, own), self._in_base(resource, span))

    def _excerpt(self, problem: Problem, span: Span) -> str:
        """A line that leads to a secret may hold it under any name, or in another form."""
        fields = filter(None, (problem.at, problem.written_at, problem.cause))
        secret = [field for field in fields if field.is_secret]
        if any(not field.path for field in secret):
            return ""
        traced = self.censor.excerpt(span, Trust.TRACED)
        is_declared = any(field.resource.is_secret(field.path) for field in secret)
        is_missed = bool(secret) and HIDDEN not in traced
        return self.censor.excerpt(span, Trust.SECRET) if is_declared or is_missed else traced

    def _in_base(self, resource: Resource, span: Span) -> tuple[Span, ...]:
        before = self._review.change_of(resource).before
        spans = [before.source.extent()] if before else []
        if (path := span.file.path) != resource.source.path:
            text = self._review.base.texts([path]).get(path, "")
            spans.append(Span(TextFile(path, text), 0, len(text)))
        return tuple(spans)

    def _patch(self, fixes: list[Fix | None]) -> tuple[Patch | None, bool]:
        """With whether it holds a secret."""
        splices = self._splices(fixes)
        if not (fixes[0] and splices):
            return None, False
        edits = to_edits(splices)
        shown = self.censor.showable(edits, (splice.span.file for splice in splices))
        if not shown or any(_shows_a_secret(edit) for fix in fixes if fix for edit in fix.edits):
            return Patch(fixes[0].title, edits), True
        return Patch(fixes[0].title, shown), False

    def _splices(self, fixes: list[Fix | None]) -> list[Splice] | None:
        """For every occurrence, since anything less would not clear the finding."""
        splices: dict[tuple[str, int, int, str], Splice] = {}
        for fix in fixes:
            if fix is None:
                return None
            for resource in dict.fromkeys(edit.field.resource for edit in fix.edits):
                own = [edit for edit in fix.edits if edit.field.resource is resource]
                earlier = self._earlier_body(resource)
                if (spelled := self._ecosystems.spell(resource, own, earlier)) is None:
                    return None
                found = {
                    (splice.span.file.path, splice.span.start, splice.span.end, splice.text): splice
                    for splice in spelled
                }
                if any(
                    _collide(splices[old], found[new])
                    for old in splices.keys() - found
                    for new in found.keys() - splices
                ):
                    return None
                splices |= found
        return list(splices.values())


def _shows_a_secret(edit: FieldEdit) -> bool:
    """The line of a key that is renamed holds its value only if that is text."""
    is_bare_key = edit.action is Action.RENAME and isinstance(edit.field.raw, dict | bool)
    return edit.field.is_secret and (edit.field.resource.is_object or not is_bare_key)


def _deployed_as(resource: Resource) -> str:
    target = resource.target
    return resource.source.path if target.is_loose and not target.is_program else target.name


def _collide(one: Splice, other: Splice) -> bool:
    first, second = one.span, other.span
    return (
        first.file.path == second.file.path
        and first.start <= second.end
        and second.start <= first.end
    )


def _reach(first: _Occurrence, group: list[_Occurrence]) -> str:
    """Sentences on the other files, objects and Targets that have the same problem."""
    resource = first.resource
    if copies := sorted(
        {occurrence.span.file.path for occurrence in group} - {first.span.file.path}
    ):
        return f" Also in {code_list(copies)}."
    if resource.target.is_loose:
        return ""
    targets = sorted({occurrence.resource.target.name for occurrence in group})
    near = (
        occurrence.resource for occurrence in group if occurrence.resource.target == resource.target
    )
    others = sorted({other.label for other in near} - {resource.label})
    also = f" The same goes for {code_list(others)}." if others else ""
    is_obvious = len(targets) == 1 and (
        not resource.target.is_mentioned
        or targets[0] == first.span.file.path
        or resource.target.is_declared
        or first.span.file.path.startswith(f"{targets[0]}/")
    )
    return also + (
        ""
        if is_obvious or resource.target.name in first.problem.message
        else f" It reaches {code_list(targets)}."
    )


def _by_cause(occurrences: list[_Occurrence]) -> list[list[_Occurrence]]:
    """Group those on one piece of source text, and those on identical copies of an object."""
    groups: list[list[_Occurrence]] = []
    by_text: dict[Hashable, list[_Occurrence]] = {}
    by_object: dict[Hashable, list[list[_Occurrence]]] = defaultdict(list)
    for occurrence in occurrences:
        at, evidence = occurrence.problem.at, occurrence.problem.evidence
        # One line renders other names and values for each Target.
        is_rendered = not (occurrence.problem.written_at or at).resource.target.is_loose
        offence = at.path[:2] if is_rendered else (at.path[-1:], evidence)
        text_key = (
            occurrence.rule.id,
            occurrence.span.file.path,
            occurrence.span.start,
            occurrence.in_base,
            offence,
        )
        namesakes = by_object[occurrence.rule.id, occurrence.resource.identity, at.path, evidence]
        copies = (group for group in namesakes if _is_copy(group[0], occurrence))
        group = by_text.get(text_key) or next(copies, [])
        if not group:
            groups.append(group)
            namesakes.append(group)
        group.append(occurrence)
        by_text[text_key] = group
    return groups


def _is_copy(one: _Occurrence, other: _Occurrence) -> bool:
    return one.span.file.path != other.span.file.path and one.resource.is_copy_of(other.resource)


def _with_distinct_fingerprints(placed: list[Placed]) -> list[Placed]:
    """Namesakes within a Target are told apart by their file, and then by their order."""
    totals = Counter(entry.finding.fingerprint for entry in placed)
    seen: Counter[tuple[str, str]] = Counter()
    distinct = []
    for entry in placed:
        key = entry.finding.fingerprint, entry.finding.path
        seen[key] += 1
        own = fingerprint(*key, seen[key]) if totals[key[0]] > 1 else key[0]
        distinct.append(replace(entry, finding=replace(entry.finding, fingerprint=own)))
    return distinct
