"""What the evaluator knows of a value, and where each part of it is written."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from bot.model import Maybe, Unknown
from bot.model.text import Span
from bot.model.values import OpenMap
from bot.readers.programs.syntax import Bracketed

MAX_TEXT_CHARS = 10_000
MAX_ITEMS = 1_000


class Value:
    pass


@dataclass(frozen=True)
class Scalar(Value):
    value: object


@dataclass(frozen=True)
class Computed(Value):
    shape: str = "{}"
    """The known text, with `{}` for each part that is not known."""


@dataclass(frozen=True)
class Symbol(Value):
    """Something imported: a package, then member names."""

    path: tuple[str, ...]


@dataclass(frozen=True)
class Perhaps(Value):
    """The value under some condition, and otherwise nothing."""

    value: Value


@dataclass(frozen=True, eq=False)
class Slot:
    """An entry of a Struct, or an item of a Series."""

    value: Value
    span: Span
    home: tuple[Bracketed, int] | None = None
    """The literal that it is written in, and its position there."""
    is_identifier: bool = True


@dataclass(frozen=True, eq=False)
class Struct(Value):
    slots: dict[str, Slot] = field(default_factory=dict)
    is_open: bool = False
    """It may have more entries than were seen."""
    literal: Bracketed | None = None
    type_name: str = ""


@dataclass(frozen=True, eq=False)
class Series(Value):
    slots: tuple[Slot, ...] = ()
    literal: Bracketed | None = None


NOTHING = Scalar(None)
UNKNOWN = Computed()


def perhaps(value: Value) -> Value:
    return value if isinstance(value, Perhaps) or value == NOTHING else Perhaps(value)


def either(options: Sequence[Value]) -> Value:
    """What is known of a value that is one of the options."""
    distinct = list(dict.fromkeys(options))
    if len(distinct) == 1:
        return distinct[0]
    present = [it.value if isinstance(it, Perhaps) else it for it in distinct if it != NOTHING]
    if present != distinct:
        return perhaps(either(present))
    if len(structs := [it for it in distinct if isinstance(it, Struct)]) == len(distinct):
        return _either_struct(structs)
    if len(series := [it for it in distinct if isinstance(it, Series)]) == len(distinct):
        return _either_series(series)
    return UNKNOWN


def _either_struct(structs: list[Struct]) -> Struct:
    slots = {}
    for key, slot in {key: slot for it in structs for key, slot in it.slots.items()}.items():
        slots[key] = replace(slot, value=either([member(it, key) for it in structs]))
    return Struct(slots, any(it.is_open for it in structs), type_name=structs[0].type_name)


def _either_series(series: list[Series]) -> Series:
    slots = {slot.value: slot for it in reversed(series) for slot in it.slots}
    everywhere = set.intersection(*({slot.value for slot in it.slots} for it in series))
    return Series(
        tuple(slot if it in everywhere else _uncertain(slot) for it, slot in slots.items())
    )


def _uncertain(slot: Slot) -> Slot:
    return replace(slot, value=perhaps(slot.value))


def member(owner: Value, key: str | None) -> Value:
    if isinstance(owner, Symbol) and key:
        return Symbol((*owner.path, key))
    if isinstance(owner, Perhaps):
        return perhaps(member(owner.value, key))
    if isinstance(owner, Struct) and key in owner.slots:
        return owner.slots[key].value
    is_complete = isinstance(owner, Struct) and not owner.is_open
    return NOTHING if key and is_complete else UNKNOWN


def as_struct(value: Value) -> Struct:
    if isinstance(value, Perhaps):
        inner = as_struct(value.value)
        return Struct({key: _uncertain(it) for key, it in inner.slots.items()}, inner.is_open)
    return value if isinstance(value, Struct) else Struct(is_open=value != NOTHING)


def as_slots(value: Value, span: Span) -> tuple[Slot, ...]:
    """The items that spreading a value adds to a list."""
    if isinstance(value, Perhaps):
        return tuple(map(_uncertain, as_slots(value.value, span)))
    if isinstance(value, Series) and len(value.slots) <= MAX_ITEMS:
        return value.slots
    return () if value == NOTHING else (Slot(Perhaps(UNKNOWN), span),)


def overlay(below: Struct, above: Struct, adds_lists: bool = False) -> Struct:
    """`above`'s entries over `below`'s. With `adds_lists`, lists add up, as Pulumi's options do."""
    slots = dict(below.slots)
    for key, slot in below.slots.items():
        if above.is_open and key not in above.slots:
            slots[key] = _combined(slot, replace(slot, value=Perhaps(UNKNOWN)), adds_lists)
    for key, slot in above.slots.items():
        if key in below.slots:
            slots[key] = _combined(below.slots[key], slot, adds_lists)
        elif below.is_open and adds_lists:
            slots[key] = _combined(replace(slot, value=Perhaps(UNKNOWN)), slot, adds_lists)
        else:
            slots[key] = slot
    return Struct(slots, below.is_open or above.is_open)


def _combined(below: Slot, above: Slot, adds_lists: bool) -> Slot:
    plain = [it.value if isinstance(it, Perhaps) else it for it in (below.value, above.value)]
    if adds_lists and any(isinstance(it, Series) for it in plain):
        slots = (*as_slots(below.value, below.span), *as_slots(above.value, above.span))
        literals = [it.literal for it in (above.value, below.value) if isinstance(it, Series)]
        return replace(above, value=Series(slots, next(filter(None, literals), None)))
    if isinstance(above.value, Perhaps):
        return replace(above, value=either([below.value, above.value.value]))
    return above


def opened(value: Value, span: Span) -> Value:
    """A value after code that was not followed had the chance to add to it."""
    if isinstance(value, Struct):
        return replace(value, is_open=True)
    if isinstance(value, Series):
        return replace(value, slots=(*value.slots, *as_slots(UNKNOWN, span)))
    return value


def joined(parts: Iterable[Value]) -> Scalar | Computed:
    pieces, is_known = [], True
    for part in parts:
        if isinstance(part, Scalar) and type(part.value) in (str, int):
            pieces.append(str(part.value))
        else:
            pieces.append(part.shape if isinstance(part, Computed) else UNKNOWN.shape)
            is_known = False
    if sum(map(len, pieces)) > MAX_TEXT_CHARS:
        return UNKNOWN
    return Scalar("".join(pieces)) if is_known else Computed("".join(pieces))


def slots_along(
    root: Value, address: Iterable[str | int], key_of: Callable[[str, Slot], str]
) -> list[Slot]:
    """As far as the address leads."""
    slots: list[Slot] = []
    for step in address:
        value = slots[-1].value if slots else root
        value = value.value if isinstance(value, Perhaps) else value
        children: dict[str | int, Slot] = (
            dict(enumerate(value.slots)) if isinstance(value, Series) else {}
        )
        if isinstance(value, Struct):
            children = {key_of(key, slot): slot for key, slot in value.slots.items()}
        if step not in children:
            break
        slots.append(children[step])
    return slots


class DataWriter:
    """Turns one resource's values into a body. Past a budget, shared parts become unknown."""

    def __init__(self, input_name: Callable[[str], str]) -> None:
        self._input_name = input_name
        self._budget = 20 * MAX_ITEMS

    def key(self, key: str, slot: Slot) -> str:
        return self._input_name(key) if slot.is_identifier else key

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
            entries = {self.key(key, it): self.data(it.value) for key, it in value.slots.items()}
            return OpenMap(entries) if value.is_open else entries
        return Unknown(value.shape) if isinstance(value, Computed) else Unknown()
