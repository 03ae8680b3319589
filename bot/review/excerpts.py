"""Each finding of a report in the diff of its file."""

import re
from collections.abc import Iterator
from dataclasses import replace
from textwrap import dedent

from bot.files.decoding import read_texts
from bot.files.hunks import Hunk, hunks_between
from bot.git.repository import Repository
from bot.git.snapshot import Snapshot
from bot.model.replay import DiffLine, Excerpt
from bot.model.report import Finding, Report
from bot.model.secrets import HIDDEN, KnownSecrets
from bot.model.secrets.source import Source, Trust
from bot.model.text import TextFile
from bot.model.wording import split_lines

_CONTEXT_LINES = 4
_MAX_LINES = 30
_MAX_LINE_CHARS = 300


def excerpts_of(repository: Repository, report: Report) -> list[Excerpt]:
    """One for each finding, in order. It is empty where the file is not text."""
    if not (report.findings and report.head):
        return []
    paths = {finding.path for finding in report.findings}
    base, head = (
        {file.path: file for file in read_texts(Snapshot.of_commit(repository, commit), paths)}
        for commit in (report.base, report.head)
    )
    diffs = {
        path: _FileDiff(path, base.get(path), head.get(path), report.secrets) for path in paths
    }
    return [diffs[finding.path].around(finding) for finding in report.findings]


class _FileDiff:
    def __init__(
        self, path: str, base: TextFile | None, head: TextFile | None, known: KnownSecrets
    ) -> None:
        old, new = (split_lines(file.text) if file else [] for file in (base, head))
        self._lines = list(_merged(old, new, list(hunks_between(base, head))))
        self._sources = [Source(path, "\n".join(lines), known) for lines in (old, new)]

    def around(self, finding: Finding) -> Excerpt:
        lines = self._lines
        own = [
            index
            for index, line in enumerate(lines)
            if finding.line
            <= ((line.old if finding.in_base else line.new) or 0)
            <= finding.end_line
        ]
        if not own:
            return Excerpt()
        # What a line replaced may stand well above it.
        edit = own[0]
        while edit and not (lines[edit - 1].old and lines[edit - 1].new):
            edit -= 1
        start = max(0, (edit if own[0] - edit <= _MAX_LINES // 2 else own[0]) - _CONTEXT_LINES)
        window = range(start, min(len(lines), own[-1] + 1 + _CONTEXT_LINES, start + _MAX_LINES))

        # The review has traced the finding's own lines, and so those that they replace.
        quoted = dict(zip(own, split_lines(finding.excerpt), strict=False))
        trusts = {
            index: Trust.TRACED if text == lines[index].text else Trust.UNTRACED
            for index, text in quoted.items()
        }
        by_key = {_key_of(lines[index].text): trust for index, trust in trusts.items()}
        for index in range(edit, own[0]):
            if not lines[index].new:
                trusts[index] = by_key.get(_key_of(lines[index].text), Trust.UNTRACED)
        texts = {
            index: self._shown(lines[index], trusts.get(index, Trust.UNTRACED)) for index in window
        }
        texts |= {
            index: text for index, text in quoted.items() if index in texts and HIDDEN in text
        }
        shown = zip(window, dedent("\n".join(texts.values())).split("\n"), strict=True)
        return Excerpt(
            tuple(
                replace(lines[index], text=_cut(text), is_finding=index in own)
                for index, text in shown
            ),
            any(texts[index] != lines[index].text for index in window),
        )

    def _shown(self, line: DiffLine, trust: Trust) -> str:
        """A line that both sides have is hidden if either side hides it."""
        numbers = zip(self._sources, (line.old, line.new), strict=True)
        texts = (source.lines(trust)[number - 1] for source, number in numbers if number)
        return max(texts, key=lambda text: text.count(HIDDEN))


def _key_of(line: str) -> str:
    """With its indentation."""
    return re.split(r":\s|=", line, maxsplit=1)[0]


def _merged(old: list[str], new: list[str], hunks: list[Hunk]) -> Iterator[DiffLine]:
    """The whole file. As in git, a run of edits shows its removed lines first."""
    removed = {number for hunk in hunks for number in hunk.old}
    added = {number for hunk in hunks for number in hunk.new}
    one = other = 1
    while one <= len(old) or other <= len(new):
        if one in removed:
            line = DiffLine(one, None, old[one - 1])
        else:
            line = DiffLine(None if other in added else one, other, new[other - 1])
        yield line
        one, other = one + bool(line.old), other + bool(line.new)


def _cut(text: str) -> str:
    return text if len(text) <= _MAX_LINE_CHARS else f"{text[:_MAX_LINE_CHARS]}…"
