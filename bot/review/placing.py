"""Where a finding points: at the line that the author edited."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from bot.files.hunks import Hunk
from bot.model import Change, Field, Resource, Unchecked, same_value
from bot.model.resource import spans_of
from bot.model.text import Span
from bot.review.proposal import Proposal


class Place(NamedTuple):
    span: Span
    in_base: bool = False

    @classmethod
    def in_hunk(cls, hunk: Hunk, words: Iterable[str] = ()) -> "Place":
        """Its line that holds the most of the words."""
        return cls(hunk.best_line(words), in_base=hunk.head is None)

    @classmethod
    def as_written(cls, field: Field, change: Change[Resource]) -> "Place":
        in_base = field.resource is not change.after
        earlier = change.before.body if change.before and not in_base else None
        return cls(field.resource.source.locate(field.address, earlier), in_base)


def edited_origin(field: Field, change: Change[Resource], proposal: Proposal) -> Place:
    """A program's value may come from a constant, an argument or a file of settings."""

    def hunk_at(span: Span, in_base: bool) -> Hunk | None:
        hunks = (hunk for hunk in proposal.hunks(span.file.path) if in_base or hunk.new)
        return next((hunk for hunk in hunks if hunk.touches(span, in_base)), None)

    written = Place.as_written(field, change)
    for span in spans_of(field):
        if hunk_at(span, written.in_base):
            return written._replace(span=span)
    was = change.before.at(field.path) if change.before and not written.in_base else None
    for span in spans_of(was) if was and not same_value(was.raw, field.raw) else ():
        if (hunk := hunk_at(span, True)) and hunk.head:
            return Place.in_hunk(hunk)
    return written


def on_its_line(gap: Unchecked, proposal: Proposal) -> Unchecked:
    """At the edit behind it. Failing that, at the first edit to its own file."""
    if not gap.spans:
        return gap
    head = proposal.head.contents
    for span in gap.spans:
        path = span.file.path
        in_base = getattr(head.text(path), "text", None) != span.file.text
        for hunk in (
            one for one in proposal.hunks(path) if one.head and one.touches(span, in_base)
        ):
            lines = (line for line in hunk.new if in_base or line >= span.line)
            return replace(gap, path=path, line=next(lines, hunk.best_line(()).line))
    own = (hunk.best_line(()).line for hunk in proposal.hunks(gap.path) if hunk.head)
    return replace(gap, line=next(own, None))
