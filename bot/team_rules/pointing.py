"""Which field a team rule's finding is about."""

from collections.abc import Sequence

from bot.model import Field, Named, Resource, same_value
from bot.model.selectors import EACH


def fields_at(field: Field, steps: Sequence[str]) -> list[Field]:
    """Those that a path from the settings leads to. In a list, a step is an index or a name."""
    if not steps:
        return [field]
    step = steps[0]
    if step == EACH:
        return [found for child in field.children() for found in fields_at(child, steps[1:])] or [
            field
        ]
    if isinstance(field.possible_value, list):
        return fields_at(field[int(step) if step.isdecimal() else Named(step)], steps[1:])
    return fields_at(field[step], steps[1:])


def likeliest(fields: list[Field], before: Resource | None) -> Field | None:
    """The first edited one that holds none of the others."""
    fields = [field for field in fields if _is_edited(field, before)] or fields
    holders = {field.path[:size] for field in fields for size in range(len(field.path))}
    return next((field for field in fields if field.path not in holders), None)


def first_edit(field: Field, before: Resource | None) -> Field:
    """Within a block that both sides have, the first value that head changes or adds."""
    if before is None or before.at(field.path).is_absent:
        return field
    edited = (child for child in field.children() if _is_edited(child, before))
    return next((first_edit(child, before) for child in edited), field)


def _is_edited(field: Field, before: Resource | None) -> bool:
    return before is None or not same_value(before.at(field.path).raw, field.raw)
