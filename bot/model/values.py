"""What a Resource's body is made of: JSON data, and stand-ins for what a reader cannot know."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Unknown:
    """A value that is certainly set, but computed."""

    shape: str = "{}"
    """The known text around the computed parts, such as `{}-storage`."""


@dataclass(frozen=True)
class Maybe:
    """A value that is set only under a condition."""

    value: Any = None
    """None where nothing was seen to set it, but code that was not followed could."""


class OpenMap(dict[str, Any]):
    """A map that may hold more keys than it lists."""


def same_value(one: Any, other: Any) -> bool:
    """Equality that, unlike Python's, tells `true` from `1`."""
    return one is other or (one == other and _same_booleans(one, other))


def _same_booleans(one: Any, other: Any) -> bool:
    if isinstance(one, dict):
        return all(_same_booleans(value, other[key]) for key, value in one.items())
    if isinstance(one, list):
        return all(map(_same_booleans, one, other))
    return isinstance(one, bool) == isinstance(other, bool)
