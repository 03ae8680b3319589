"""The values of a decoded object, and how two objects differ."""

from collections.abc import Iterator
from enum import Enum
from typing import Any, NamedTuple

from bot.model import FieldPath, Maybe, Named, Unknown, same_value


class Assigned(Enum):
    """Stands for what the cluster chose, such as an address or a volume's name."""

    VALUE = "assigned"


ASSIGNED = Assigned.VALUE


class Delta(NamedTuple):
    path: FieldPath
    old: Any
    new: Any


def dig(data: Any, path: str | FieldPath) -> Any:
    """The value at a dotted path, or None."""
    for key in path.split(".") if isinstance(path, str) else path:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def entries(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def deltas(old: Any, new: Any, path: FieldPath = ()) -> Iterator[Delta]:
    """The innermost places that certainly differ."""
    if same_value(old, new) or isinstance(old, Unknown | Maybe) or isinstance(new, Unknown | Maybe):
        return
    if isinstance(old, dict) and isinstance(new, dict):
        for key in new | old:
            yield from deltas(old.get(key), new.get(key), (*path, key))
    elif isinstance(old, list) and isinstance(new, list):
        yield from _list_deltas(old, new, path)
    else:
        yield Delta(path, old, new)


def _list_deltas(old: list[Any], new: list[Any], path: FieldPath) -> Iterator[Delta]:
    before, after = _by_name(old), _by_name(new)
    if before and after:
        if [name for name in before if name in after] != [name for name in after if name in before]:
            yield Delta(path, list(before), list(after))
        for name in after | before:
            yield from deltas(before.get(name), after.get(name), (*path, Named(name)))
    elif len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from deltas(*pair, path=(*path, index))
    else:
        yield Delta(path, old, new)


def _by_name(listed: list[Any]) -> dict[str, Any]:
    """Empty unless each item has a name of its own."""
    named = {name: entry for entry in listed if isinstance(name := dig(entry, "name"), str)}
    return named if len(named) == len(listed) else {}


def holds_stand_in(value: Any) -> bool:
    """Whether a reader could not work out some part of the value."""
    if isinstance(value, dict | list):
        return any(map(holds_stand_in, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Unknown | Maybe)
