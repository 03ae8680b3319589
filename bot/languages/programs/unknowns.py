"""Where a value is not known, and the recipe of each such part."""

from collections.abc import Callable, Iterator

from bot.languages.programs.recipes import recipe_of
from bot.languages.programs.values import MAX_ITEMS, Perhaps, Scalar, Series, Struct, Value
from bot.model.wording import folded

Place = tuple[str, ...]
"""Folded keys, without list positions."""

_MAX_DEPTH = 40


def unknowns_in(root: Value, is_known: Callable[[Value], bool]) -> dict[Place, int]:
    """Most lists are sets, so the order of their items does not count."""
    budget = 20 * MAX_ITEMS

    def parts(value: Value, place: Place, depth: int) -> Iterator[tuple[Place, int]]:
        nonlocal budget
        budget -= 1
        is_followed = budget > 0 and depth < _MAX_DEPTH
        if isinstance(value, Series) and is_followed:
            for item in value.items:
                yield from parts(item, place, depth + 1)
        elif isinstance(value, Struct) and is_followed:
            if value.is_open:
                yield place, value.unseen
            for key, slot in value.slots.items():
                yield from parts(slot.value, (*place, folded(key)), depth + 1)
        elif isinstance(value, Perhaps) and isinstance(value.value, Struct) and is_followed:
            yield place, value.condition
            for key, slot in value.value.slots.items():
                yield from parts(Perhaps(slot.value), (*place, folded(key)), depth + 1)
            yield place, value.value.unseen
        elif not (isinstance(value, Scalar) or is_known(value)):
            yield place, recipe_of(value)

    found: dict[Place, list[int]] = {}
    for place, recipe in parts(root, (), 0):
        found.setdefault(place, []).append(recipe)
    return {place: recipe_of(*sorted(recipes)) for place, recipes in found.items()}
