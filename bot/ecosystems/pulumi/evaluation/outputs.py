"""An output stands for the value that it will have, with a mark that it does not have it yet."""

from dataclasses import replace

from bot.languages.programs.values import Computed, Perhaps, Series, Slot, Struct, Value

_MAX_DEPTH = 12


def as_output(value: Value) -> Value:
    return replace(value, is_output=True) if isinstance(value, Computed) else value


def holds_output(value: Value) -> bool:
    return awaited(value) is not value


def awaited(whole: Value) -> Value:
    """As a callback gets it. It is the same object where it holds no output."""
    done: dict[int, Value] = {}

    def inner(value: Value, depth: int) -> Value:
        if isinstance(value, Computed):
            return replace(value, is_output=False) if value.is_output else value
        if id(value) not in done and depth < _MAX_DEPTH:
            done[id(value)] = value
            done[id(value)] = of_holder(value, depth + 1)
        return done.get(id(value), value)

    def of_holder(value: Value, depth: int) -> Value:
        def slot(held: Slot) -> Slot:
            return (
                held if (plain := inner(held.value, depth)) is held.value else held.holding(plain)
            )

        if isinstance(value, Perhaps) and (plain := inner(value.value, depth)) is not value.value:
            return replace(value, value=plain)
        if isinstance(value, Series) and (items := tuple(map(slot, value.slots))) != value.slots:
            return replace(value, slots=items)
        if isinstance(value, Struct) and not value.handle:
            entries = {key: slot(held) for key, held in value.slots.items()}
            return value if entries == value.slots else replace(value, slots=entries)
        return value

    return inner(whole, 0)
