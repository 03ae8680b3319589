"""Changes in place, which a branch can take back, so that several can start from one state."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from bot.model.text import Span
from bot.readers.programs.values import (
    MAX_ITEMS,
    UNKNOWN,
    Holder,
    Series,
    Slot,
    Struct,
    Value,
    as_slots,
    either,
    possible,
    tick,
    uncertain,
)

States = dict[Holder, Holder]


class Memory:
    def __init__(self) -> None:
        self._journals: list[tuple[int, States]] = []

    def touch(self, holder: Holder) -> None:
        if self._journals:
            since, saved = self._journals[-1]
            if holder.born < since and holder not in saved:
                saved[holder] = holder.state()

    @contextmanager
    def apart(self) -> Iterator[States]:
        """Takes back the block's changes, and leaves their end states in what it yields."""
        saved: States = {}
        ends: States = {}
        self._journals.append((tick(), saved))
        try:
            yield ends
        finally:
            self._journals.pop()
            for holder, state in saved.items():
                ends[holder] = holder.state()
                holder.take([state])

    def join(self, holder: Holder, branches: Sequence[States]) -> None:
        self.touch(holder)
        holder.take([it.get(holder, holder) for it in branches])

    def set(self, struct: Struct, key: str | None, slot: Slot) -> None:
        self.touch(struct)
        if key is None:
            struct.is_open = True
        else:
            struct.slots[key] = slot

    def add(self, series: Series, slots: Sequence[Slot]) -> None:
        self.touch(series)
        if len(series.slots) <= MAX_ITEMS:
            series.slots = (*series.slots, *slots)

    def open(self, value: Value, span: Span) -> None:
        """Code that was not followed had the chance to add to it."""
        value = possible(value)
        if isinstance(value, Struct):
            self.set(value, None, Slot(UNKNOWN, span))
        elif isinstance(value, Series) and value.is_exact:
            self.add(value, as_slots(UNKNOWN, span))

    def blur(self, value: Value, span: Span) -> None:
        """It was changed in a way that is not worked out."""
        value = possible(value)
        self.open(value, span)
        if isinstance(value, Struct):
            value.slots = {
                key: uncertain(replace(it, value=either([it.value, UNKNOWN])))
                for key, it in value.slots.items()
            }
        elif isinstance(value, Series):
            self.touch(value)
            value.slots = tuple(map(uncertain, value.slots))
