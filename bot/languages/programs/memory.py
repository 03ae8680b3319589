"""Changes in place, which a branch can take back, so that several can start from one state."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from bot.languages.programs.recipes import recipe_of
from bot.languages.programs.values import (
    MAX_ITEMS,
    Holder,
    Series,
    Slot,
    Struct,
    Value,
    as_slots,
    derived,
    either,
    opaque,
    possible,
    tick,
    uncertain,
)
from bot.model.text import Span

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

    def join(self, holder: Holder, branches: Sequence[States], condition: int) -> None:
        self.touch(holder)
        holder.take([branch.get(holder, holder) for branch in branches], condition)

    def set(self, struct: Struct, key: Value | str, slot: Slot) -> None:
        """A key that is not text is one that is not known."""
        self.touch(struct)
        if isinstance(key, str):
            struct.slots[key] = slot
        else:
            struct.is_open, struct.rest = True, recipe_of(struct.rest, key, slot.value)
            struct.unstable = struct.unstable or derived([slot.value]).unstable

    def add(self, series: Series, slots: Sequence[Slot]) -> None:
        self.touch(series)
        if len(series.slots) <= MAX_ITEMS:
            series.slots = (*series.slots, *slots)
        else:
            *kept, last = series.slots
            rest = opaque(last.value, *(slot.value for slot in slots))
            series.slots = (*kept, *as_slots(rest, last.span))

    def put(self, series: Series, slots: Sequence[Slot]) -> None:
        self.touch(series)
        series.slots = tuple(slots)

    def open(self, value: Value, span: Span, cause: Value) -> None:
        """Code that was not followed had the chance to add to it."""
        value = possible(value)
        # Nothing is known of an argument anyway, and most calls that get one only read it.
        if isinstance(value, Struct) and not (value.term and value.is_open):
            self.set(value, cause, Slot(cause, span))
        elif isinstance(value, Series) and value.is_exact:
            self.add(value, as_slots(cause, span))

    def blur(self, value: Value, span: Span, cause: Value) -> None:
        """It was changed in a way that is not worked out."""
        value = possible(value)
        self.open(value, span, cause)
        recipe = recipe_of(cause)
        if isinstance(value, Struct):
            self.touch(value)
            value.slots = {
                key: uncertain(slot.holding(either([slot.value, cause])), recipe)
                for key, slot in value.slots.items()
            }
        elif isinstance(value, Series):
            self.touch(value)
            value.slots = tuple(uncertain(slot, recipe) for slot in value.slots)
