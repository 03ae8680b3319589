"""Where a release's values are written."""

import re
from collections.abc import Iterator

from bot.model import Field, Release, Review
from bot.model.kubernetes.release import ValuesKey


def fellows_of(release: Release, key: ValuesKey, review: Review) -> Iterator[Release]:
    """The other releases that take the file in which a key is set."""
    path = release.source.locate(release.override(key).address).file.path
    for other in (change.after for change in review.changes):
        if isinstance(other, Release) and other is not release and other.override(key).is_set:
            yield from (
                [other]
                if other.source.locate(other.override(key).address).file.path == path
                else []
            )


def has_anchor(field: Field) -> bool:
    """Such a key is there to be copied elsewhere."""
    span = field.resource.source.locate(field.address)
    return bool(re.search(r"[:-] +&[\w-]", span.file.lines(span.line, span.end_line)))
