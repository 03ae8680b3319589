"""What has become of the finding behind an inline comment."""

from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from bot.github.inline import closed_body, reworded_body
from bot.github.markers import Marker, field_mark, field_mark_in
from bot.github.repository import Comment
from bot.model.report import Finding, Report


def revisions(posted: Mapping[Marker, Comment], report: Report) -> dict[Comment, str]:
    """The new body of each open comment that no longer says what is so."""
    current = {finding.fingerprint: finding for finding in report.findings}
    commented = {marker.key for marker in posted}
    fresh = [finding for finding in report.findings if finding.fingerprint not in commented]
    bodies = {}
    for marker, comment in posted.items():
        if marker.key in current:
            bodies[comment] = reworded_body(comment.body, current[marker.key])
        elif outcome := _outcome(marker, comment, report, fresh):
            bodies[comment] = closed_body(marker, comment.body, outcome)
    return {comment: body for comment, body in bodies.items() if body != comment.body}


def _outcome(
    marker: Marker, comment: Comment, report: Report, fresh: Collection[Finding]
) -> str | None:
    """None if its file could not be checked this time."""
    commit = (report.head or "")[:7]
    if any(suppressed.fingerprint == marker.key for suppressed in report.suppressed):
        return f"🔕 Suppressed in {commit}."
    if any(_succeeds(finding, comment) for finding in fresh):
        return f"🔄 Changed in {commit}, but not fixed: a new finding takes its place."
    if _is_unread(comment.path or "", report):
        return None
    if comment.commit == report.head:
        return f"⚪ No longer reported for {commit}: the base, the settings or the rules changed."
    return f"✅ Fixed in {commit}."


def _succeeds(finding: Finding, comment: Comment) -> bool:
    """It is about the same field, or the same rule now objects to the same lines."""
    mark = field_mark_in(comment.body)
    if mark == field_mark(finding):
        return True
    # Without a mark, the rule and the file are all that a comment tells.
    is_there = mark is None or finding.line <= (comment.line or 0) <= finding.end_line
    footer = comment.body.rpartition("<sub>Rule: ")[2]
    return is_there and finding.path == comment.path and f"`{finding.rule}`" in footer


def _is_unread(path: str, report: Report) -> bool:
    return path in report.unreadable_paths or any(
        gap.is_new and PurePosixPath(path).is_relative_to(gap.path) for gap in report.unchecked
    )
