"""Fields by their addresses and by patterns."""

from collections.abc import Iterable

from bot.model import Field, Resource
from bot.model.paths import PathStep


def field_at(resource: Resource, steps: Iterable[PathStep]) -> Field:
    """With a list's items named, so that the path survives a reordering."""
    field = resource.root
    for step in steps:
        items = field.children() if isinstance(step, int) else []
        field = items[step] if isinstance(step, int) and step < len(items) else field[step]
    return field


def fields_at(start: Field, pattern: str) -> list[Field]:
    """Those that are set, at a dotted path with `*` for each item or entry, and `a|b`."""
    found = [start]
    for step in filter(None, pattern.split(".")):
        keys = step.split("|")
        inner = (one.children() if step == "*" else [one[key] for key in keys] for one in found)
        found = [field for fields in inner for field in fields if field.is_written]
    return found
