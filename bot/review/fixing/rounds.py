"""Fixes and reviews again until nothing is left to fix, so that a second run changes nothing."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.git.repository import Repository
from bot.model.fixing import Fixes
from bot.model.report import Patch, Report
from bot.review.fixing.draft import Draft
from bot.review.fixing.files import CannotFix
from bot.review.pipeline import Commits, Diffs, review
from bot.tools.options import RenderOptions

SPARE_ROUNDS = 20
"""Beyond one for each of the first findings, since those that edit one line must take turns."""
_HOLDS_A_SECRET = "its lines hold a secret, so only `wedgewatch fix` without `--diff` applies it"


def work_out_fixes(
    checkout: Repository, commits: Commits, options: RenderOptions, *, is_shown: bool = False
) -> Fixes:
    """It writes nothing. It raises CannotFix where the fixes undo each other, or never end.

    Where the result `is_shown` as a patch, the fixes whose lines hold a secret are refused.
    """
    with TemporaryDirectory(prefix="wedgewatch-") as scratch:
        draft = Draft(checkout, Path(scratch))
        applied: list[Patch] = []
        refused: dict[Patch, str] = {}
        report = review(draft.repository, commits, options, Diffs.NOBODY)
        for _ in range(len(report.findings) + SPARE_ROUNDS):
            refused.clear()
            bumps = list(_bumps(report))
            # Bumps come last, because another fix can lessen the one that is needed.
            secret = [finding.secret_fix for finding in report.findings if finding.secret_fix]
            if is_shown:
                refused |= dict.fromkeys(secret, _HOLDS_A_SECRET)
            fixes = _fixes(report, bumps) + ([] if is_shown else secret)
            done = _apply(draft, fixes, refused) or _apply(draft, bumps, refused)
            if not done:
                return Fixes(draft.files, tuple(applied), tuple(refused.items()), report)
            applied += done
            draft.show_to_git()
            report = review(draft.repository, commits, options, Diffs.NOBODY)
    titles = "; ".join(dict.fromkeys(patch.title for patch in applied[-2:]))
    raise CannotFix(f"the fixes do not settle, so nothing was written. The last were: {titles}")


def _bumps(report: Report) -> Iterable[Patch]:
    """A suppression on a version's line holds for its bump too."""
    suppressed = {(entry.path, entry.line) for entry in report.suppressed}
    for patch in filter(None, (bump.patch for bump in report.charts)):
        if suppressed.isdisjoint((edit.path, edit.line) for edit in patch.edits):
            yield patch


def _fixes(report: Report, bumps: list[Patch]) -> list[Patch]:
    """The findings' fixes, less those that are one of the bumps."""
    bumping = {bump.edits for bump in bumps}
    return [
        finding.fix
        for finding in report.findings
        if finding.fix and finding.fix.edits not in bumping
    ]


def _apply(draft: Draft, patches: Iterable[Patch], refused: dict[Patch, str]) -> list[Patch]:
    """From the bottom up. One whose lines another has moved or touched waits for the next round."""
    applied = []
    highest: dict[str, int] = {}
    for patch in sorted(patches, key=lambda patch: -patch.edits[0].line):
        if any(
            edit.end_line + 1 >= highest[edit.path] for edit in patch.edits if edit.path in highest
        ):
            continue
        try:
            draft.apply(patch)
        except CannotFix as error:
            refused[patch] = str(error)
        else:
            applied.append(patch)
            highest |= {
                edit.path: edit.line for edit in sorted(patch.edits, key=lambda edit: -edit.line)
            }
    return sorted(applied, key=lambda patch: (patch.edits[0].path, patch.edits[0].line))
