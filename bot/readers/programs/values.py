"""What the evaluator knows of a value, and where each part of it is written."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count, groupby
from typing import Self

from bot.model.text import Span
from bot.model.wording import folded
from bot.readers.programs.syntax import Bracketed

MAX_TEXT_CHARS = 10_000
MAX_ITEMS = 1_000
_MAX_ORIGINS = 12

tick = count().__next__


class Value:
    pass


@dataclass(frozen=True)
class Scalar(Value):
    value: object
    origins: tuple[Span, ...] = field(default=(), compare=False)
    """The literals that it comes from."""


class Handle(Value):
    """Something outside the program, whose members are known only once it exists."""


@dataclass(frozen=True)
class Hole:
    term: str = ""
    """What the program calls the unknown. Empty where it has no name."""
    owners: tuple[Handle, ...] = ()
    """What it is computed from. With a term, it is that member of the one owner."""
    package: str = ""
    """For a constant, where it is imported from."""


@dataclass(frozen=True)
class Computed(Value):
    parts: tuple[str | Hole, ...] = (Hole(),)
    origins: tuple[Span, ...] = field(default=(), compare=False)
    unstable: Span | None = None
    """The call that makes it differ on every run."""

    @property
    def shape(self) -> str:
        return "".join(it if isinstance(it, str) else "{}" for it in self.parts)

    @property
    def owners(self) -> list[Handle]:
        return [owner for it in self.parts if isinstance(it, Hole) for owner in it.owners]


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


@dataclass(eq=False)
class Holder(Value):
    """A value that changes in place. `Memory.touch` must hear of each change first."""

    born: int = field(default_factory=tick, init=False)

    def state(self) -> Self:
        """A copy that later changes leave alone."""
        raise NotImplementedError

    def take(self, states: Sequence[Self]) -> None:
        """Become what is known of one of the states."""
        raise NotImplementedError


@dataclass(eq=False)
class Struct(Holder):
    slots: dict[str, Slot] = field(default_factory=dict)
    is_open: bool = False
    """It may have more entries than were seen."""
    literal: Bracketed | None = None
    type_name: str = ""
    cls: Value | None = None
    """The program's own type that it is an instance of."""
    handle: Handle | None = None
    """What it was registered as."""
    term: str = ""
    """What the program calls it, where its entries are unknown."""
    is_copied: bool = False
    is_decoded: bool = False
    """It stands for a struct that data was read into, whose fields may be spelled otherwise."""

    def state(self) -> Self:
        return replace(self, slots=dict(self.slots))

    def take(self, states: Sequence[Self]) -> None:
        self.slots, self.is_open = _merged_slots(states), any(it.is_open for it in states)


@dataclass(eq=False)
class Series(Holder):
    slots: tuple[Slot, ...] = ()
    literal: Bracketed | None = None

    @property
    def items(self) -> list[Value]:
        return [it.value for it in self.slots]

    @property
    def is_exact(self) -> bool:
        """Whether each item is certainly there."""
        return not any(isinstance(it.value, Perhaps) for it in self.slots)

    def state(self) -> Self:
        return replace(self)

    def take(self, states: Sequence[Self]) -> None:
        self.slots = _merged_items(states)


NOTHING = Scalar(None)
UNKNOWN = Computed()

_PLAIN = Scalar, Computed


def unknown(term: str) -> Computed:
    return Computed((Hole(term),))


def text_in(value: Value) -> str | None:
    return value.value if isinstance(value, Scalar) and isinstance(value.value, str) else None


def possible(value: Value) -> Value:
    """What it is if it is there at all."""
    return value.value if isinstance(value, Perhaps) else value


def perhaps(value: Value) -> Value:
    return value if isinstance(value, Perhaps) or value == NOTHING else Perhaps(value)


def origins_of(values: Iterable[Value]) -> tuple[Span, ...]:
    found: tuple[Span, ...] = ()
    for value in map(possible, values):
        if isinstance(value, _PLAIN):
            found += value.origins
    return found[:_MAX_ORIGINS]


def caused_by(value: Value, *causes: Value) -> Value:
    """The value, which also stems from whatever those stem from."""
    if not (isinstance(value, _PLAIN) and (more := origins_of(causes))):
        return value
    return replace(value, origins=(*value.origins, *more)[:_MAX_ORIGINS])


def derived(values: Iterable[Value]) -> Computed:
    """The unknown result of an operation on the values."""
    origins: tuple[Span, ...] = ()
    owners: list[Handle] = []
    unstable = None
    for value in map(possible, values):
        if isinstance(value, _PLAIN):
            origins += value.origins
        if isinstance(value, Computed):
            owners += value.owners
            unstable = unstable or value.unstable
    parts = (Hole("", tuple(dict.fromkeys(owners))[:_MAX_ORIGINS]),) if owners else UNKNOWN.parts
    return Computed(parts, origins[:_MAX_ORIGINS], unstable)


def either(options: Sequence[Value]) -> Value:
    """What is known of a value that is one of the options."""
    if all(it is options[0] for it in options):
        return options[0]
    distinct = list(dict.fromkeys(options))
    if len(distinct) == 1:
        return distinct[0]
    present = [possible(it) for it in distinct if it != NOTHING]
    if present != distinct:
        return perhaps(either(present))
    if len(structs := [it for it in distinct if isinstance(it, Struct)]) == len(distinct):
        return _either_struct(structs)
    if len(series := [it for it in distinct if isinstance(it, Series)]) == len(distinct):
        return Series(_merged_items(series))
    return Computed(unstable=derived(distinct).unstable)


def _either_struct(structs: list[Struct]) -> Value:
    first = structs[0]
    if any((it.cls, it.handle) != (first.cls, first.handle) for it in structs):
        return UNKNOWN
    is_open = any(it.is_open for it in structs)
    # Objects of the program's own types can hold each other.
    slots = _merged_slots(structs, is_deep=first.cls is None)
    return replace(first, slots=slots, is_open=is_open, literal=None)


def _merged_slots(structs: Sequence[Struct], is_deep: bool = True) -> dict[str, Slot]:
    slots = {key: slot for it in structs for key, slot in it.slots.items()}
    for key, slot in slots.items():
        if any(it.slots.get(key) is not slot for it in structs):
            options = [member(it, key) for it in structs]
            holders = {it for it in options if isinstance(it, Struct) and it.cls}
            is_knot = not is_deep and len(holders) > 1
            slots[key] = replace(slot, value=UNKNOWN if is_knot else either(options))
    return slots


def _merged_items(series: Sequence[Series]) -> tuple[Slot, ...]:
    if len(series) == 1:
        return series[0].slots
    slots: dict[Value, Slot] = {}
    for slot in (slot for it in series for slot in it.slots):
        slots.setdefault(possible(slot.value), slot)
    everywhere = set.intersection(*(set(it.items) for it in series))
    return tuple(slot if it in everywhere else uncertain(slot) for it, slot in slots.items())


def uncertain(slot: Slot) -> Slot:
    return replace(slot, value=perhaps(slot.value))


def member(owner: Value, key: str | None) -> Value:
    if key is None:
        return derived([owner])
    if isinstance(owner, Struct):
        return _entry(owner, key)
    if isinstance(owner, Symbol):
        return Symbol((*owner.path, key))
    if owner == NOTHING:
        # As with `?.`, or a nil map in Go. Anywhere else the program would stop here.
        return NOTHING
    if isinstance(owner, Perhaps):
        return perhaps(member(owner.value, key))
    if isinstance(owner, Handle):
        return Computed((Hole(key, (owner,)),))
    if isinstance(owner, Series) and owner.is_exact and key.removeprefix("-").isdecimal():
        is_there = -len(owner.slots) <= int(key) < len(owner.slots)
        return owner.slots[int(key)].value if is_there else UNKNOWN
    hole = owner.parts[0] if isinstance(owner, Computed) and len(owner.parts) == 1 else None
    if isinstance(owner, Computed) and isinstance(hole, Hole) and hole.term:
        return replace(owner, parts=(replace(hole, term=f"{hole.term}.{key}"),))
    return derived([owner])


def _entry(owner: Struct, key: str) -> Value:
    if slot := owner.slots.get(key):
        return slot.value
    if owner.is_decoded:
        alike = (it for name, it in owner.slots.items() if folded(name) == folded(key))
        return next((it.value for it in alike), UNKNOWN)
    if owner.handle:
        return member(owner.handle, key)
    if not owner.is_open:
        return NOTHING
    return unknown(f"{owner.term}.{key}") if owner.term else UNKNOWN


def as_struct(value: Value) -> Struct:
    if isinstance(value, Perhaps):
        inner = as_struct(value.value)
        return Struct({key: uncertain(it) for key, it in inner.slots.items()}, inner.is_open)
    return value if isinstance(value, Struct) else Struct(is_open=value != NOTHING)


def as_slots(value: Value, span: Span) -> tuple[Slot, ...]:
    """The items that spreading a value adds to a list."""
    if isinstance(value, Perhaps):
        return tuple(map(uncertain, as_slots(value.value, span)))
    if isinstance(value, Series) and len(value.slots) <= MAX_ITEMS:
        return value.slots
    return () if value == NOTHING else (Slot(Perhaps(derived([value])), span),)


def series_of(values: Iterable[Value], span: Span) -> Series:
    return Series(tuple(Slot(it, span) for it in values))


def overlay(below: Struct, above: Struct, adds_lists: bool = False) -> Struct:
    """`above`'s entries over `below`'s. With `adds_lists`, lists add up, as Pulumi's options do."""
    slots = dict(below.slots)
    for key, slot in below.slots.items() if above.is_open else ():
        if key not in above.slots:
            slots[key] = _combined(slot, replace(slot, value=Perhaps(UNKNOWN)), adds_lists)
    for key, slot in above.slots.items():
        if key in below.slots:
            slots[key] = _combined(below.slots[key], slot, adds_lists)
        elif below.is_open and adds_lists and isinstance(possible(slot.value), Series):
            slots[key] = _combined(replace(slot, value=Perhaps(UNKNOWN)), slot, adds_lists)
        else:
            slots[key] = slot
    return Struct(slots, below.is_open or above.is_open)


def _combined(below: Slot, above: Slot, adds_lists: bool) -> Slot:
    if adds_lists and any(isinstance(possible(it.value), Series) for it in (below, above)):
        slots = (*as_slots(below.value, below.span), *as_slots(above.value, above.span))
        literals = [it.literal for it in (above.value, below.value) if isinstance(it, Series)]
        return replace(above, value=Series(slots, next(filter(None, literals), None)))
    if isinstance(above.value, Perhaps):
        return replace(above, value=either([below.value, above.value.value]))
    return below if adds_lists and above.value == NOTHING else above


def joined(values: Iterable[Value]) -> Scalar | Computed:
    """The values as one text."""
    given = list(values)
    pieces: list[str | Hole] = []
    for is_text, run in groupby((p for it in given for p in _pieces(it)), _is_text):
        group = list(run)
        pieces += filter(None, ["".join(map(str, group))]) if is_text else group
    whole = derived(given)
    if sum(len(it) if isinstance(it, str) else 100 for it in pieces) > MAX_TEXT_CHARS:
        return whole
    if all(map(_is_text, pieces)):
        return Scalar("".join(map(str, pieces)), whole.origins)
    return replace(whole, parts=tuple(pieces))


def _is_text(piece: str | Hole) -> bool:
    return isinstance(piece, str)


def _pieces(value: Value) -> tuple[str | Hole, ...]:
    if isinstance(value, Scalar) and type(value.value) in (str, int):
        return (str(value.value),)
    if isinstance(value, Symbol):
        return (Hole(".".join(value.path[1:]), package=value.path[0]),)
    return value.parts if isinstance(value, Computed) else derived([value]).parts
