"""`wedgewatch: ignore[rule] reason`, in a comment on or above a finding's line."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.model import Settings, Severity
from bot.model.report import Finding, Suppressed
from bot.model.text import Span
from bot.review.findings import Placed

_SUPPRESSION = re.compile(r"(?:#|//|/\*)\s*wedgewatch:\s*ignore\[([\w\s,-]+)\](.*)")
_COMMENT_LINE = re.compile(r"\s*(#|//|/\*)")


def apply_suppression(placed: Placed, settings: Settings) -> Finding | Suppressed:
    finding = placed.finding
    reasons = [reason for span in placed.spans for reason in _reasons(span, finding.rule)]
    if not reasons:
        return finding
    reason = max(reasons, key=bool)
    if not reason:
        return _with_note(finding, "Its suppression does not count, because it gives no reason.")
    is_new = not any(reason in _reasons(span, finding.rule) for span in placed.in_base)
    if is_new and finding.severity is Severity.ERROR and not settings.allow_new_suppressions:
        return _with_note(finding, "A suppression that the same change adds cannot clear an error.")
    return Suppressed(finding.rule, finding.path, finding.line, reason, finding.fingerprint)


def _reasons(span: Span, rule: str) -> Iterator[str]:
    """From the span's lines, and from the comment lines right above them."""
    first = span.line
    while first > 1 and _COMMENT_LINE.match(span.file.lines(first - 1, first - 1)):
        first -= 1
    for rules, reason in _SUPPRESSION.findall(span.file.lines(first, span.end_line)):
        if rule in map(str.strip, rules.split(",")):
            yield reason.partition("*/")[0].strip(" \t\r:-")


def _with_note(finding: Finding, note: str) -> Finding:
    return replace(finding, message=f"{finding.message} {note}")
