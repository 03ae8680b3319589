"""A number for how a value is computed, so that two runs can tell whether an unknown was edited.

Equal recipes mean the same operations on the same literals and the same outside things. They do
not depend on layout, or on the variables and helpers that a value passes through. They can be
compared only within one process.
"""

import re
from collections.abc import Iterable
from functools import cached_property

_LAYOUT = re.compile(r"(?m)^[ \t]*(//|#).*|\s|[,;](?=\s*[)\]}])")


class Ingredient:
    def essence(self) -> Iterable[object]:
        """What tells it from others of its class: Ingredients, and anything hashable."""
        return ()


class Immutable(Ingredient):
    @cached_property
    def recipe(self) -> int:
        return hash((type(self), recipe_of(*self.essence())))


def recipe_of(*ingredients: object) -> int:
    return _hashed(ingredients, {})


def _hashed(parts: Iterable[object], known: dict[int, tuple[int, object]]) -> int:
    hashable: list[object] = []
    for part in parts:
        if isinstance(part, Immutable):
            hashable.append(part.recipe)
        elif isinstance(part, Ingredient):
            if (key := id(part)) not in known:
                # It may hold itself. Keeping it keeps its id from being used again.
                known[key] = 0, part
                known[key] = hash((type(part), _hashed(part.essence(), known))), part
            hashable.append(known[key][0])
        else:
            hashable.append(part)
    return hash(tuple(hashable))


def without_layout(code: str) -> str:
    """What stands for code that is not worked out."""
    return _LAYOUT.sub("", code).replace("'", '"')
