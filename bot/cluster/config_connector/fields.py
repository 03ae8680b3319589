"""Finds the table's paths in an object, and tells real values from stand-ins."""

import re
from collections.abc import Iterator

from bot.model import Field, KubernetesObject, Maybe, OpenMap, Unknown, walk

_PLACEHOLDER = re.compile(
    r"\$\{.*\}|\$\(\w+\)|\{\{|^<[\w -]+>$|PLACEHOLDER|(CHANGE|REPLACE)[-_]?ME|\bPROJECT_ID\b"
)
_SETTER = re.compile(r"#.*(kpt-set|\$kustomize)")


def fields_at(holder: Field, path: str) -> Iterator[Field]:
    """One for each list item on the way. `[]` marks a list."""
    first, is_list, rest = path.partition("[].")
    field = holder.at(first)
    if not is_list:
        yield field
        return
    for index in range(len(field.children())):
        yield from fields_at(field[index], rest)


def is_stand_in(field: Field) -> bool:
    """Whether something else fills in the value, or a part of it."""
    obj = field.resource
    is_filled_in = isinstance(obj, KubernetesObject) and obj.provenance.has_setters_applied
    for address, value in walk(field.raw):
        if isinstance(value, Unknown | Maybe | OpenMap) or (
            isinstance(value, str) and _PLACEHOLDER.search(value)
        ):
            return True
        if value is not None and not (is_filled_in or isinstance(value, dict)):
            span = field.resource.source.locate(field.at(address).address)
            if _SETTER.search(span.file.lines(span.line, span.line)):
                return True
    return False
