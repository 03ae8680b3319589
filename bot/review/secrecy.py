"""Applies the policy on secrets to a review: to its excerpts, its patches and its words."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from bot.model import Change, Resource, Step
from bot.model.report import Finding, Patch, Report
from bot.model.secrets import KnownSecrets
from bot.model.secrets.source import Source, Trust
from bot.model.text import Edit, Span, TextFile

_MAX_EXCERPT_LINES = 8
_MAX_EXCERPT_CHARS = 1_000


class Censor:
    """Knows the secrets of a review's Resources, and so spots them wherever they are copied."""

    def __init__(self, changes: Iterable[Change[Resource]]) -> None:
        self._changes = changes
        self._sources: dict[tuple[str, str], Source] = {}

    def excerpt(self, span: Span, trust: Trust) -> str:
        last = min(span.end_line, span.line + _MAX_EXCERPT_LINES - 1)
        return self._shown(span.file, span.line, last, trust)[:_MAX_EXCERPT_CHARS]

    def showable(self, edits: Iterable[Edit], files: Iterable[TextFile]) -> tuple[Edit, ...] | None:
        """The same edits on lines that hold no secret, or None. An edit is never masked."""
        by_path, shown = {file.path: file for file in files}, list[Edit]()
        for edit in edits:
            file = by_path[edit.path]
            spellings = (other for other in _spellings(edit, file) if self._is_open(other, file))
            if (chosen := next(spellings, None)) is None:
                return None
            if shown and shown[-1].path == chosen.path and shown[-1].end_line >= chosen.line:
                return None
            shown.append(chosen)
        return tuple(shown)

    def report(self, report: Report) -> Report:
        """The last pass, for a rule or a tool that quotes a secret without asking."""
        if not (report.needs_attention or report.unchecked or report.suppressed or report.charts):
            return report
        redact = self.known.redact
        return replace(
            report,
            findings=tuple(map(self._finding, report.findings)),
            steps=tuple(map(self._step, report.steps)),
            charts=tuple(
                replace(bump, reasons=tuple(map(redact, bump.reasons))) for bump in report.charts
            ),
            unchecked=tuple(replace(gap, reason=redact(gap.reason)) for gap in report.unchecked),
            suppressed=tuple(
                replace(entry, reason=redact(entry.reason)) for entry in report.suppressed
            ),
            secrets=self.known,
        )

    def _finding(self, finding: Finding) -> Finding:
        return replace(
            finding,
            message=self.known.redact(finding.message),
            steps=tuple(map(self._step, finding.steps)),
            fix=self._titled(finding.fix),
            secret_fix=self._titled(finding.secret_fix),
        )

    def _titled(self, patch: Patch | None) -> Patch | None:
        return patch and replace(patch, title=self.known.redact(patch.title))

    def _step(self, step: Step) -> Step:
        redact = self.known.redact
        return replace(step, text=redact(step.text), command=step.command and redact(step.command))

    def _is_open(self, edit: Edit, file: TextFile) -> bool:
        lines = edit.line, edit.end_line
        if self._shown(file, *lines, Trust.TRACED) != file.lines(*lines):
            return False
        return "\n".join(Source(file.path, edit.text, self.known).lines(Trust.TRACED)) == edit.text

    def _shown(self, file: TextFile, first: int, last: int, trust: Trust) -> str:
        key = file.path, file.text
        if key not in self._sources:
            self._sources[key] = Source(*key, self.known)
        ending = "\n" * file.lines(first, last).endswith("\n")
        return "\n".join(self._sources[key].lines(trust)[first - 1 : last]) + ending

    @cached_property
    def known(self) -> KnownSecrets:
        sides = [
            (resource, change.is_edit)
            for change in self._changes
            for resource in (change.before, change.after)
            if resource
        ]
        values = (
            value
            for resource, is_edit in sides
            if is_edit or resource.is_secret(())
            for value in resource.secrets()
        )
        names = {
            name
            for resource, _ in sides
            for name in (resource.label, resource.source.path, resource.target.name)
        }
        return KnownSecrets(values, public="\n".join(names))


def _spellings(edit: Edit, file: TextFile) -> Iterator[Edit]:
    """An insertion repeats a neighbouring line, and either neighbour will do."""
    yield edit
    if edit.text.startswith(edit.old_text):
        line, added = edit.end_line + 1, edit.text.removeprefix(edit.old_text)
        if below := file.lines(line, line):
            yield Edit(edit.path, line, line, added + below, below)
    elif edit.text.endswith(edit.old_text) and (line := edit.line - 1) > file.has_bom:
        above = file.lines(line, line)
        yield Edit(edit.path, line, line, above + edit.text.removesuffix(edit.old_text), above)
