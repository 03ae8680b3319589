"""The inline comment for a finding."""

from collections.abc import Mapping

from bot.github.anchors import Anchor, FileDiff
from bot.github.markers import Marker, Sort, field_mark
from bot.github.repository import Json
from bot.model import Severity
from bot.model.report import Finding
from bot.model.text import Edit
from bot.model.wording import split_lines
from bot.output.escaping import fenced, prose
from bot.output.markdown import ICONS, Links, patch_block

_MAX_SUGGESTION_CHARS = 20_000
_MAX_MESSAGE_CHARS = 10_000


def inline_comment(finding: Finding, patches: Mapping[str, str], links: Links) -> Json | None:
    """The comment as a review holds it, or None if the finding belongs in the summary."""
    if finding.severity is Severity.NOTICE and not finding.fix:
        return None
    diff = FileDiff(patches.get(finding.path, ""))
    suggestion = _suggestion(finding, diff)
    anchor = suggestion[1] if suggestion else diff.for_finding(finding)
    if anchor is None:
        return None
    parts = [_message(finding)]
    if suggestion:
        parts.append(fenced(split_lines(suggestion[0].text), "suggestion"))
    if finding.fix:
        others = [it for it in finding.fix.edits if not suggestion or it is not suggestion[0]]
        title = "the same elsewhere" if suggestion else finding.fix.title
        parts += [patch_block(title, others)] if others else []
    parts += [f"<sub>Rule: {links.rule(finding.rule)}</sub>", field_mark(finding)]
    body = Marker(Sort.FINDING, finding.fingerprint).above("\n\n".join(parts))
    return {**anchor.as_json(), "body": body}


def reworded_body(body: str, finding: Finding) -> str:
    """The same finding can come to reach other Targets, or have another severity."""
    lines = body.split("\n")
    return "\n".join([lines[0], _message(finding), *lines[2:]])


def closed_body(marker: Marker, body: str, outcome: str) -> str:
    """The comment without its suggestion, and with its message folded away."""
    message = "".join(body.splitlines()[1:2])
    text = f"{outcome}\n\n<details><summary>The finding</summary>\n\n{message}\n\n</details>"
    return Marker(Sort.CLOSED, marker.key).above(text)


def _message(finding: Finding) -> str:
    severity = f"{ICONS[finding.severity]} **{finding.severity.title()}:**"
    return f"{severity} {prose(finding.message[:_MAX_MESSAGE_CHARS])}"


def _suggestion(finding: Finding, diff: FileDiff) -> tuple[Edit, Anchor] | None:
    """Only a fix's sole edit to the file: one click must not leave the file half mended."""
    edits = [it for it in finding.fix.edits if it.path == finding.path] if finding.fix else []
    if len(edits) != 1 or len(edits[0].text) > _MAX_SUGGESTION_CHARS:
        return None
    # Markdown would take a lone carriage return for a line break.
    anchor = None if "\r" in edits[0].text.replace("\r\n", "") else diff.for_suggestion(edits[0])
    return (edits[0], anchor) if anchor else None
