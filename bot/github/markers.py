"""The hidden first line by which wedgewatch recognises its own comments.

Markers are stored on GitHub, so every released form must stay readable.
"""

import hashlib
import re
from dataclasses import dataclass
from enum import StrEnum

from bot.model.report import Finding

_MARKER = re.compile(r"<!-- wedgewatch:v1:(finding|closed|summary|reply):(\w+) -->")
_FIELD_MARK = re.compile(r"<!-- wedgewatch:field:\w+ -->\Z")


class Sort(StrEnum):
    FINDING = "finding"
    CLOSED = "closed"
    """An inline comment whose finding is gone."""
    SUMMARY = "summary"
    REPLY = "reply"
    """The answer to a command."""


@dataclass(frozen=True)
class Marker:
    sort: Sort
    key: str
    """A finding's fingerprint, or a digest of the summary's content or of a reply's occasion."""

    @classmethod
    def of(cls, body: str) -> "Marker | None":
        """Only the very start counts, since the rest may quote the pull request."""
        match = _MARKER.match(body)
        return cls(Sort(match[1]), match[2]) if match else None

    def above(self, text: str) -> str:
        return f"<!-- wedgewatch:v1:{self.sort}:{self.key} -->\n{text}"


def field_mark(finding: Finding) -> str:
    """An inline comment's hidden last line. Unlike the fingerprint, it outlasts a new value."""
    field = (finding.resource, finding.field) if finding.resource else (finding.path, finding.rule)
    return f"<!-- wedgewatch:field:{digest(ascii(field))} -->"


def field_mark_in(body: str) -> str | None:
    match = _FIELD_MARK.search(body.rstrip())
    return match[0] if match else None


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
