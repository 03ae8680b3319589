"""What a Resource's body is made of: JSON data, and stand-ins for what a reader cannot know."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from bot.model.paths import Address


@dataclass(frozen=True)
class Unknown:
    """A value that is certainly set, but computed."""

    shape: str = "{}"
    """The known text around the computed parts, such as `{}-storage`."""


@dataclass(frozen=True)
class Random(Unknown):
    """A value that differs from one render to the next."""


@dataclass(frozen=True)
class Maybe:
    """A value that is set only under a condition."""

    value: Any = None
    """None where nothing was seen to set it, but code that was not followed could."""


class OpenMap(dict[str, Any]):
    """A map that may hold more keys than it lists."""


def dig(data: Any, address: Iterable[object]) -> Any:
    """What lies at a sequence of keys and indexes, or None."""
    for step in address:
        if isinstance(data, list):
            data = data[step] if isinstance(step, int) and 0 <= step < len(data) else None
        else:
            data = data.get(step) if isinstance(data, dict) else None
    return data


def walk(data: Any, above: Address = ()) -> Iterator[tuple[Address, Any]]:
    """Every value in the data with its address, holders before what they hold."""
    yield above, data
    if isinstance(data, dict | list):
        for step, item in data.items() if isinstance(data, dict) else enumerate(data):
            yield from walk(item, (*above, step))


def same_value(one: Any, other: Any) -> bool:
    """Equality that, unlike Python's, tells `true` from `1`."""
    return one is other or (one == other and _same_booleans(one, other))


def _same_booleans(one: Any, other: Any) -> bool:
    if one is other:
        return True
    if isinstance(one, dict):
        return all(_same_booleans(value, other[key]) for key, value in one.items())
    if isinstance(one, list):
        return all(map(_same_booleans, one, other))
    return isinstance(one, bool) == isinstance(other, bool)


def mapping(data: Any) -> dict[str, Any]:
    return data if isinstance(data, dict) else {}


def as_list(data: Any) -> list[Any]:
    return data if isinstance(data, list) else []


def maps(data: Any) -> list[dict[str, Any]]:
    return [item for item in as_list(data) if isinstance(item, dict)]


def edited_values(old: Any, new: Any, above: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """The innermost keys of nested maps under which two differ."""
    if isinstance(new, dict) and new and isinstance(old, dict | None):
        for key in new | (old or {}):
            is_new_and_empty = key not in (old or {}) and new[key] is None
            inner = edited_values((old or {}).get(key), new.get(key), (*above, key))
            yield from [(*above, key)] if is_new_and_empty else inner
    elif above and not same_value(old, new):
        yield above
