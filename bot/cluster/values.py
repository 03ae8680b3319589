"""The values of a decoded object, and how two objects differ."""

from collections.abc import Iterator
from enum import Enum
from typing import Any

from bot.model import FieldPath, Maybe, Unknown, same_value
from bot.model.diff import Delta, Differ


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
