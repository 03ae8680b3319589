"""What the evaluator knows of a value, and where each part of it is written."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count, groupby, takewhile
from typing import Self

from bot.languages.programs.recipes import Immutable, Ingredient, recipe_of
from bot.languages.programs.syntax import Bracketed
from bot.model.text import Span
from bot.model.wording import folded

MAX_TEXT_CHARS = 10_000
MAX_ITEMS = 1_000
_MAX_ORIGINS = 12
_MAJOR_VERSION = re.compile(r"/v\d+(?=/|$)")

tick = count().__next__


class Value(Ingredient):
    pass


@dataclass(frozen=True)
class Scalar(Value, Immutable):
    value: object
    origins: tuple[Span, ...] = field(default=(), compare=False)
    """The literals that it comes from."""

    def essence(self) -> Iterable[object]:
        return (repr(self.value),)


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
    recipe: int = field(default=0, compare=False)
    library: str = field(default="", compare=False)
    """The unread library that it came from."""
    usual: str | None = field(default=None, compare=False)
    """The text that the program falls back on, as for a variable of the environment."""


@dataclass(frozen=True)
class Computed(Value, Immutable):
    parts: tuple[str | Hole, ...] = (Hole(),)
    origins: tuple[Span, ...] = field(default=(), compare=False)
    unstable: Span | None = None
    """The call that makes it differ on every run."""
    is_output: bool = field(default=False, compare=False)
    """It is certainly a promise of a value, which cannot be put into text as it is."""
    holds_printed_output: bool = field(default=False, compare=False)

    @property
    def shape(self) -> str:
        return "".join(part if isinstance(part, str) else "{}" for part in self.parts)

    @property
    def owners(self) -> list[Handle]:
        return [owner for part in self.parts if isinstance(part, Hole) for owner in part.owners]

    @property
    def library(self) -> str:
        return next((part.library for part in self.parts if isinstance(part, Hole)), "")

    def essence(self) -> Iterator[object]:
        for part in self.parts:
            if isinstance(part, Hole):
                yield from (part.term, part.recipe, *part.owners)
            else:
                yield part


@dataclass(frozen=True)
class Symbol(Value, Immutable):
    """Something imported: a package, then member names."""

    path: tuple[str, ...]
    revision: int = field(default=0, compare=False)
    """Stands for the text of the edited files that the package may be."""

    def essence(self) -> Iterable[object]:
        return _MAJOR_VERSION.sub("", self.path[0]), self.path[1:], self.revision


@dataclass(frozen=True)
class Perhaps(Value):
    """The value under some condition, and otherwise nothing."""

    value: Value
    condition: int = field(default=0, compare=False)
    """Its recipe."""

    def essence(self) -> Iterable[object]:
        return self.value, self.condition


@dataclass(eq=False, slots=True)
class Slot:
    """An entry of a Struct, or an item of a Series. Never changed, but a frozen class is slow."""

    value: Value
    span: Span
    home: tuple[Bracketed, int] | None = None
    """The literal that it is written in, and its position there."""
    is_identifier: bool = True

    def holding(self, value: Value) -> "Slot":
        return (
            self if value is self.value else Slot(value, self.span, self.home, self.is_identifier)
        )


@dataclass(eq=False)
class Holder(Value):
    """A value that changes in place. `Memory.touch` must hear of each change first."""

    born: int = field(default_factory=tick, init=False)

    def state(self) -> Self:
        """A copy that later changes leave alone."""
        raise NotImplementedError

    def take(self, states: Sequence[Self], condition: int = 0) -> None:
        """Become what is known of one of the states, among which a condition chooses."""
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
    rest: int = 0
    """The recipe of the entries that were not seen."""
    unstable: Span | None = None
    """The call that makes one of those differ on every run."""

    @property
    def unseen(self) -> int:
        """`rest`, with what the program calls it."""
        return recipe_of(self.term, self.rest) if self.term else self.rest

    def essence(self) -> Iterator[object]:
        if self.handle:
            yield self.handle
            return
        yield self.unseen
        for key in sorted(self.slots):
            yield from (key, self.slots[key].value)

    def state(self) -> Self:
        return replace(self, slots=dict(self.slots))

    def take(self, states: Sequence[Self], condition: int = 0) -> None:
        slots, rest = _merged_slots(states, condition), _merged_rest(states, condition)
        self.slots, self.rest, self.is_open = slots, rest, any(state.is_open for state in states)
        self.unstable = next(filter(None, (state.unstable for state in states)), None)


@dataclass(eq=False)
class Series(Holder):
    slots: tuple[Slot, ...] = ()
    literal: Bracketed | None = None

    @property
    def items(self) -> list[Value]:
        return [slot.value for slot in self.slots]

    @property
    def is_exact(self) -> bool:
        """Whether each item is certainly there."""
        return not any(isinstance(slot.value, Perhaps) for slot in self.slots)

    def state(self) -> Self:
        return replace(self)

    def essence(self) -> Iterable[object]:
        return self.items

    def take(self, states: Sequence[Self], condition: int = 0) -> None:
        self.slots = _merged_items(states, condition)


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


def perhaps(value: Value, condition: int) -> Value:
    if isinstance(value, Perhaps):
        return Perhaps(value.value, recipe_of(value.condition, condition))
    return value if value == NOTHING else Perhaps(value, condition)


def as_sure_as(model: Value, value: Value) -> Value:
    """The value, which is there only if the model is."""
    return Perhaps(possible(value), model.condition) if isinstance(model, Perhaps) else value


def depending_on(value: Value, *ingredients: object) -> Value:
    """The value, whose unknown parts are also computed from the ingredients."""
    if isinstance(value, Perhaps):
        return perhaps(value, recipe_of(*ingredients))
    if not isinstance(value, Computed):
        return value
    more = recipe_of(*ingredients)
    parts = tuple(
        replace(part, recipe=hash((part.recipe, more))) if isinstance(part, Hole) else part
        for part in value.parts
    )
    return replace(value, parts=parts)


def falling_back(value: Computed, default: Value) -> Computed:
    parts = (
        replace(part, recipe=recipe_of(part.recipe, default), usual=text_in(default))
        if isinstance(part, Hole)
        else part
        for part in value.parts
    )
    return replace(value, parts=tuple(parts), origins=origins_of([default, value]))


def opaque(*ingredients: object, library: str = "") -> Computed:
    """An unknown that keeps nothing of its ingredients but the recipe."""
    return Computed((Hole(recipe=recipe_of(*ingredients), library=library),))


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


def derived(values: Sequence[Value], *operation: object) -> Computed:
    """The unknown result of an operation on the values."""
    origins: tuple[Span, ...] = ()
    owners: list[Handle] = []
    unstable, library, is_spoilt = None, "", False
    for value in map(possible, values):
        if isinstance(value, _PLAIN):
            origins += value.origins
        if isinstance(value, Computed):
            owners += value.owners
            unstable, library = unstable or value.unstable, library or value.library
            is_spoilt = is_spoilt or value.holds_printed_output
        elif isinstance(value, Struct):
            unstable = unstable or value.unstable
    recipe = recipe_of(*values, *operation)
    hole = Hole("", tuple(dict.fromkeys(owners))[:_MAX_ORIGINS], recipe=recipe, library=library)
    return Computed((hole,), origins[:_MAX_ORIGINS], unstable, holds_printed_output=is_spoilt)


def either(options: Sequence[Value], condition: int = 0) -> Value:
    """What is known of a value that is one of the options, among which a condition chooses."""
    if all(option is options[0] for option in options):
        return options[0]
    distinct = list(dict.fromkeys(options))
    if len(distinct) == 1:
        first = options[0]
        if isinstance(first, Computed):
            # Unknowns are equal whatever their marks, and only those of all are certain.
            marked = [option for option in options if isinstance(option, Computed)]
            first = replace(
                first,
                is_output=all(option.is_output for option in marked),
                holds_printed_output=all(option.holds_printed_output for option in marked),
            )
        is_one = isinstance(first, Scalar) or len(set(map(recipe_of, options))) == 1
        return first if is_one else depending_on(first, condition, *options)
    if any(option == NOTHING or isinstance(option, Perhaps) for option in distinct):
        present = [possible(option) for option in options if option != NOTHING]
        presence = (
            option.condition if isinstance(option, Perhaps) else option != NOTHING
            for option in options
        )
        return perhaps(either(present, condition), recipe_of(condition, *presence))
    if len(structs := [option for option in distinct if isinstance(option, Struct)]) == len(
        distinct
    ):
        return _either_struct(structs, condition)
    if len(series := [option for option in distinct if isinstance(option, Series)]) == len(
        distinct
    ):
        return Series(_merged_items(series, condition))
    whole = derived(options, condition)
    return replace(opaque(whole, library=whole.library), unstable=whole.unstable)


def _either_struct(structs: list[Struct], condition: int) -> Value:
    first = structs[0]
    if any((struct.cls, struct.handle) != (first.cls, first.handle) for struct in structs):
        return opaque(condition, *structs)
    is_open = any(struct.is_open for struct in structs)
    # Objects of the program's own types can hold each other.
    slots = _merged_slots(structs, condition, is_deep=first.cls is None)
    rest = _merged_rest(structs, condition)
    return replace(first, slots=slots, is_open=is_open, literal=None, rest=rest)


def _merged_rest(structs: Sequence[Struct], condition: int) -> int:
    rests = [struct.rest for struct in structs]
    return rests[0] if len(set(rests)) == 1 else recipe_of(condition, *rests)


def _merged_slots(
    structs: Sequence[Struct], condition: int, is_deep: bool = True
) -> dict[str, Slot]:
    slots = {key: slot for struct in structs for key, slot in struct.slots.items()}
    for key, slot in slots.items():
        if any(struct.slots.get(key) is not slot for struct in structs):
            options = [member(struct, key) for struct in structs]
            holders = {option for option in options if isinstance(option, Struct) and option.cls}
            is_knot = not is_deep and len(holders) > 1
            value = opaque(condition, *options) if is_knot else either(options, condition)
            slots[key] = slot.holding(value)
    return slots


def _merged_items(series: Sequence[Series], condition: int) -> tuple[Slot, ...]:
    if len(series) == 1:
        return series[0].slots
    # What a list held before the branches does not depend on their condition.
    columns = zip(*(option.slots for option in series), strict=False)
    shared = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]
    tails = [option.slots[len(shared) :] for option in series]
    slots: dict[Value, Slot] = {}
    for slot in chain.from_iterable(tails):
        first = slots.setdefault(possible(slot.value), slot)
        if first is not slot and recipe_of(first.value) != recipe_of(slot.value):
            # Two unknowns are equal, and one now stands for both.
            slots[possible(slot.value)] = replace(
                first, value=depending_on(first.value, slot.value, condition)
            )
    held = [{slot.value for slot in tail} for tail in tails]
    merged = shared
    for item, slot in slots.items():
        presence = [item in items for items in held]
        merged.append(slot if all(presence) else uncertain(slot, recipe_of(condition, *presence)))
    return tuple(merged)


def uncertain(slot: Slot, condition: int) -> Slot:
    return slot.holding(perhaps(slot.value, condition))


def member(owner: Value, key: str | None) -> Value:
    if key is None:
        return derived([owner])
    if isinstance(owner, Struct):
        return _entry(owner, key)
    if isinstance(owner, Symbol):
        return Symbol((*owner.path, key), owner.revision)
    if owner == NOTHING:
        # As with `?.`, or a nil map in Go. Anywhere else the program would stop here.
        return NOTHING
    if isinstance(owner, Perhaps):
        return perhaps(member(owner.value, key), owner.condition)
    if isinstance(owner, Handle):
        return Computed((Hole(key, (owner,)),))
    if isinstance(owner, Series) and owner.is_exact and key.removeprefix("-").isdecimal():
        is_there = -len(owner.slots) <= int(key) < len(owner.slots)
        return owner.slots[int(key)].value if is_there else opaque(owner, key)
    hole = owner.parts[0] if isinstance(owner, Computed) and len(owner.parts) == 1 else None
    if isinstance(owner, Computed) and isinstance(hole, Hole) and hole.term:
        return replace(owner, parts=(replace(hole, term=f"{hole.term}.{key}"),))
    return derived([owner], key)


def _entry(owner: Struct, key: str) -> Value:
    if slot := owner.slots.get(key):
        return slot.value
    if owner.is_decoded:
        alike = (slot for name, slot in owner.slots.items() if folded(name) == folded(key))
        return next((option.value for option in alike), opaque(key))
    if owner.handle:
        return member(owner.handle, key)
    if not owner.is_open:
        return NOTHING
    if owner.term:
        return Computed((Hole(f"{owner.term}.{key}", recipe=owner.rest),))
    return opaque(owner.rest, key)


def as_struct(value: Value) -> Struct:
    if isinstance(value, Perhaps):
        inner = as_struct(value.value)
        slots = {key: uncertain(slot, value.condition) for key, slot in inner.slots.items()}
        rest = recipe_of(inner.unseen, value.condition) if inner.is_open else 0
        return Struct(slots, inner.is_open, rest=rest)
    if isinstance(value, Struct):
        return value
    return Struct() if value == NOTHING else Struct(is_open=True, rest=recipe_of(value))


def as_slots(value: Value, span: Span) -> tuple[Slot, ...]:
    """The items that spreading a value adds to a list."""
    if isinstance(value, Perhaps):
        return tuple(uncertain(slot, value.condition) for slot in as_slots(value.value, span))
    if isinstance(value, Series) and len(value.slots) <= MAX_ITEMS:
        return value.slots
    return () if value == NOTHING else (Slot(Perhaps(derived([value]), recipe_of(value)), span),)


def series_of(values: Iterable[Value], span: Span) -> Series:
    return Series(tuple(Slot(value, span) for value in values))


def overlay(below: Struct, above: Struct, adds_lists: bool = False) -> Struct:
    """`above`'s entries over `below`'s. With `adds_lists`, lists add up, as Pulumi's options do."""
    slots = dict(below.slots)
    for key, slot in below.slots.items() if above.is_open else ():
        if key not in above.slots:
            slots[key] = _combined(slot, _unseen_in(above, key, slot), adds_lists)
    for key, slot in above.slots.items():
        if key in below.slots:
            slots[key] = _combined(below.slots[key], slot, adds_lists)
        elif below.is_open and adds_lists and isinstance(possible(slot.value), Series):
            slots[key] = _combined(_unseen_in(below, key, slot), slot, adds_lists)
        else:
            slots[key] = slot
    rests = [struct.unseen for struct in (below, above) if struct.is_open]
    return Struct(slots, bool(rests), rest=recipe_of(*rests) if rests[1:] else sum(rests))


def _unseen_in(struct: Struct, key: str, like: Slot) -> Slot:
    return replace(like, value=Perhaps(opaque(struct.unseen, key)))


def _combined(below: Slot, above: Slot, adds_lists: bool) -> Slot:
    if adds_lists and any(isinstance(possible(layer.value), Series) for layer in (below, above)):
        slots = (*as_slots(below.value, below.span), *as_slots(above.value, above.span))
        literals = [
            layer.literal for layer in (above.value, below.value) if isinstance(layer, Series)
        ]
        return replace(above, value=Series(slots, next(filter(None, literals), None)))
    if isinstance(above.value, Perhaps):
        return replace(above, value=either([below.value, above.value.value], above.value.condition))
    return below if adds_lists and above.value == NOTHING else above


def joined(values: Iterable[Value]) -> Scalar | Computed:
    """The values as one text."""
    given = list(values)
    if all(isinstance(value, Scalar) and type(value.value) is str for value in given):
        text = "".join(map(str, map(text_in, given)))
        return Scalar(text, origins_of(given)) if len(text) <= MAX_TEXT_CHARS else derived(given)
    pieces: list[str | Hole] = []
    for is_text, run in groupby((p for value in given for p in _pieces(value)), _is_text):
        group = list(run)
        pieces += filter(None, ["".join(map(str, group))]) if is_text else group
    whole = derived(given)
    if sum(len(piece) if isinstance(piece, str) else 100 for piece in pieces) > MAX_TEXT_CHARS:
        return whole
    if all(map(_is_text, pieces)):
        return Scalar("".join(map(str, pieces)), whole.origins)
    prints_output = any(isinstance(value, Computed) and value.is_output for value in given)
    is_spoilt = whole.holds_printed_output or prints_output
    return replace(whole, parts=tuple(pieces), holds_printed_output=is_spoilt)


def _is_text(piece: str | Hole) -> bool:
    return isinstance(piece, str)


def _pieces(value: Value) -> tuple[str | Hole, ...]:
    if isinstance(value, Scalar) and type(value.value) in (str, int):
        return (str(value.value),)
    if isinstance(value, Symbol):
        return (Hole(".".join(value.path[1:]), package=value.path[0], recipe=recipe_of(value)),)
    return value.parts if isinstance(value, Computed) else derived([value]).parts
