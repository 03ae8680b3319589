"""The values of a decoded object, and how two objects differ."""

from collections.abc import Iterator
from enum import Enum
from typing import Any, TypeVar

from bot.model import FieldPath, Maybe, OpenMap, Unknown, same_value, walk
from bot.model.diff import Delta, Differ
from bot.model.kubernetes.placeholders import may_be_filled_in
from bot.model.paths import Address

_T = TypeVar("_T")


class Assigned(Enum):
    """Stands for what the cluster chose, such as an address or a volume's name."""

    VALUE = "assigned"


ASSIGNED = Assigned.VALUE


def dig(data: Any, path: str | FieldPath) -> Any:
    """The value at a dotted path, or None."""
    for key in path.split(".") if isinstance(path, str) else path:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def entries(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


class _AsServerSees(Differ):
    """It gives only what certainly differs. A list that gains or loses a nameless item is one."""

    def is_same(self, old: Any, new: Any) -> bool:
        return same_value(old, new) or any(isinstance(side, Unknown | Maybe) for side in (old, new))

    def in_lists(self, lists: Delta) -> Iterator[Delta]:
        return super().in_lists(lists) if lists.old and lists.new else iter([lists])

    def in_resized_lists(self, lists: Delta) -> Iterator[Delta]:
        yield lists


deltas = _AsServerSees().deltas


def holds_stand_in(value: Any) -> bool:
    """Whether a reader could not work out some part of the value."""
    if isinstance(value, dict | list):
        return any(map(holds_stand_in, value.values() if isinstance(value, dict) else value))
    return isinstance(value, Unknown | Maybe)


def is_open(value: Any) -> bool:
    """Whether a value itself is not known, or not final. What it holds is not looked at."""
    if isinstance(value, str):
        return may_be_filled_in(value)
    return value is ASSIGNED or isinstance(value, Unknown | Maybe)


def holds_open(value: Any) -> bool:
    return any(is_open(part) or isinstance(part, OpenMap) for _, part in walk(value))


def each(data: Any, key: str) -> Iterator[tuple[Address, dict[str, Any]]]:
    """The maps in the list under a key, with their addresses."""
    for index, item in enumerate(items(entries(data).get(key))):
        if isinstance(item, dict):
            yield (key, index), item


def known(value: Any, sort: type[_T]) -> _T | None:
    return value if isinstance(value, sort) and not is_open(value) else None
