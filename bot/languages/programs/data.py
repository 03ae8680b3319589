"""Turns the evaluator's values into a Resource's body, and finds the way back."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from bot.languages.programs.values import (
    MAX_ITEMS,
    Computed,
    Perhaps,
    Scalar,
    Series,
    Slot,
    Struct,
    Value,
    origins_of,
    possible,
)
from bot.model import Maybe, OpenMap, Unknown
from bot.model.text import Span

_MAX_TRACED = 200


def slots_along(
    root: Value, address: Iterable[str | int], key_of: Callable[[str, Slot], str]
) -> list[Slot]:
    """As far as the address leads."""
    slots: list[Slot] = []
    for step in address:
        value = possible(slots[-1].value if slots else root)
        children: dict[str | int, Slot] = (
            dict(enumerate(value.slots)) if isinstance(value, Series) else {}
        )
        if isinstance(value, Struct):
            children = {key_of(key, slot): slot for key, slot in value.slots.items()}
        if step not in children:
            break
        slots.append(children[step])
    return slots


def origins_in(values: Iterable[Value]) -> list[Span]:
    """Where the values are written, with the first of their parts."""
    queue, found = list(values), list[Span]()
    for value in map(possible, islice(queue, _MAX_TRACED)):
        slots = value.slots.values() if isinstance(value, Struct) else getattr(value, "slots", ())
        queue += (slot.value for slot in slots)
        found += origins_of([value])
    return found


class DataWriter:
    """For one Resource. Past a budget, shared parts become unknown."""

    def __init__(self) -> None:
        self._budget = 20 * MAX_ITEMS

    def spend(self) -> bool:
        """Whether the budget allows one more value."""
        self._budget -= 1
        return self._budget >= 0

    def data(self, value: Value) -> Any:
        if not self.spend():
            return Unknown()
        if isinstance(value, Scalar):
            return value.value
        if isinstance(value, Perhaps):
            return Maybe(self.data(value.value))
        if isinstance(value, Series):
            return [self.data(slot.value) for slot in value.slots]
        if isinstance(value, Struct):
            entries = {key: self.data(slot.value) for key, slot in value.slots.items()}
            return OpenMap(entries) if value.is_open else entries
        return self.stand_in(value)

    def stand_in(self, value: Value) -> Any:
        return Unknown(value.shape) if isinstance(value, Computed) else Unknown()
