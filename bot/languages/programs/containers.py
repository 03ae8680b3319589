"""What the standard libraries do with lists, maps and sets."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cmp_to_key
from typing import Any

from bot.languages.programs.dialect import Arguments
from bot.languages.programs.library import Builtin, Use, on_scalars
from bot.languages.programs.operations import contains
from bot.languages.programs.recipes import recipe_of
from bot.languages.programs.texts import text
from bot.languages.programs.values import (
    NOTHING,
    UNKNOWN,
    Perhaps,
    Scalar,
    Series,
    Slot,
    Struct,
    Value,
    as_slots,
    as_struct,
    as_sure_as,
    caused_by,
    either,
    member,
    opaque,
    origins_of,
    overlay,
    possible,
    text_in,
    uncertain,
)


def length(use: Use) -> Value:
    if (known := text_in(use[0])) is not None:
        return Scalar(len(known))
    items = Series(use.items())
    return Scalar(len(items.slots)) if items.is_exact else UNKNOWN


def includes(use: Use) -> Value:
    found = contains(use[0], use[1])
    return use.unknown if found is None else Scalar(found, origins_of([use[0], use[1]]))


def _each(items: Sequence[Slot], made: Callable[[int | None, Value], Value]) -> Series:
    """Past an item that may not be there, positions are unknown."""
    slots, is_sure = [], True
    for position, slot in enumerate(items):
        value = made(position if is_sure else None, possible(slot.value))
        is_sure = is_sure and not isinstance(slot.value, Perhaps)
        slots.append(Slot(as_sure_as(slot.value, value), slot.span))
    return Series(tuple(slots))


def entries(use: Use) -> Value:
    """Pairs of a map's keys or a list's positions, and their values."""
    whole = possible(use[0])
    if not isinstance(whole, Struct):
        return numbered(use.given(use[0]))
    return _each(use.items(), lambda _, key: use.series(key, possible(member(whole, text_in(key)))))


def values(use: Use) -> Value:
    return _each(as_slots(entries(use), use.call.span), lambda _, pair: member(pair, "1"))


def numbered(use: Use) -> Value:
    start = use.arguments.get(1, "start")
    offset = 0 if start == NOTHING else start.value if isinstance(start, Scalar) else None

    def pair(position: int | None, item: Value) -> Value:
        is_known = position is not None and isinstance(offset, int) and item != UNKNOWN
        return use.series(Scalar(position + offset) if is_known else opaque(item, start), item)  # type: ignore[operator]

    return _each(use.items(), pair)


def zipped(use: Use) -> Value:
    """Beside a list of unknown length, each row may not be there."""
    lists = [Series(use.items(index)) for index in range(len(use.arguments.positional.slots))]
    exact = [series for series in lists if series.is_exact]
    if not exact:
        return UNKNOWN
    rows = (
        use.series(*(one.items[at] if one.is_exact else opaque(one, at) for one in lists))
        for at in range(min(len(series.slots) for series in exact))
    )
    doubt = recipe_of(*(series for series in lists if not series.is_exact))
    return use.series(*(row if exact == lists else Perhaps(row, doubt) for row in rows))


def _called_for_each(use: Use) -> list[tuple[Slot, Value]]:
    """Each item with the callback's result. A result is Perhaps where its item is."""
    results: list[tuple[Slot, Value]] = []
    pairs = as_slots(numbered(use.given(use[0])), use.call.span)

    def call(pair: Slot) -> Value:
        item = member(pair.value, "1")
        result = use.run(use[1], item, member(pair.value, "0"))
        is_sure = flow.doubts == doubts
        results.append(
            (Slot(item if is_sure else Perhaps(item, flow.condition), pair.span), result)
        )
        return NOTHING

    flow = use.host.flow
    doubts = flow.doubts
    use.host.for_each(pairs, call)
    return results


def mapped(use: Use) -> Value:
    return Series(
        tuple(
            Slot(as_sure_as(slot.value, result), slot.span)
            for slot, result in _called_for_each(use)
        )
    )


def flat_mapped(use: Use) -> Value:
    return concatenated(
        use.given(*(result.value for result in as_slots(mapped(use), use.call.span)))
    )


def filtered(use: Use) -> Value:
    verdicts = ((slot, result, use.host.decide(result)) for slot, result in _called_for_each(use))
    return Series(
        tuple(
            slot if holds else uncertain(slot, recipe_of(result))
            for slot, result, holds in verdicts
            if holds is not False
        )
    )


def concatenated(use: Use) -> Value:
    given = use.arguments.positional.slots
    if given and not any(isinstance(possible(argument.value), Series) for argument in given):
        return text(use) if text_in(use[0]) is not None else use.unknown
    spreads = (
        [argument]
        if isinstance(argument.value, Scalar)
        else as_slots(argument.value, argument.span)
        for argument in given
    )
    return Series(tuple(slot for spread in spreads for slot in spread if slot.value != NOTHING))


def as_list(use: Use) -> Value:
    return Series(use.items())


def in_order(use: Use) -> Value:
    """By the items, by Python's `key`, or by a function that compares two."""
    items, named = use.items(), use.arguments.named
    key, backwards = member(named, "key"), use.host.decide(member(named, "reverse"))

    def compared(one: Slot, other: Slot) -> Any:
        return _plain(use.run(use[1], one.value, other.value))

    def rank(item: Slot) -> Any:
        return _plain(item.value if key == NOTHING else use.run(key, item.value))

    if Series(items).is_exact and backwards is not None:
        with suppress(TypeError):
            by = rank if use[1] == NOTHING else cmp_to_key(compared)
            return Series(tuple(sorted(items, key=by, reverse=backwards)))
    # Items that are only perhaps there have no position to rely on.
    order = recipe_of(named, use[1])
    return Series(tuple(uncertain(slot, order) for slot in items))


def _plain(value: Value) -> Any:
    """For comparing. What is not known compares with nothing."""
    if isinstance(value, Series):
        return tuple(_plain(item) if isinstance(item, Scalar) else object() for item in value.items)
    return value.value if isinstance(value, Scalar) else object()


def sort(use: Use) -> Value:
    """In place."""
    if isinstance(whole := use[0], Series):
        use.host.memory.put(whole, as_slots(in_order(use), use.call.span))
    return use[0]


def copied(use: Use) -> Value:
    return _copy(use[0], 0)


def deep_copied(use: Use) -> Value:
    return _copy(use[0], 4)


def _copy(value: Value, depth: int) -> Value:
    def slot(held: Slot) -> Slot:
        return held.holding(_copy(held.value, depth - 1)) if depth else held

    if isinstance(value, Struct):
        return replace(value, slots={key: slot(held) for key, held in value.slots.items()})
    if isinstance(value, Series):
        return replace(value, slots=tuple(map(slot, value.slots)))
    return value


def get(use: Use) -> Value:
    """Takes a map, a key and a default."""
    if not isinstance(use[0], Struct | Perhaps):
        return use.unknown
    found = caused_by(member(use[0], text_in(use[1])), use[1])
    if isinstance(found, Perhaps):
        return either([found.value, use[2]], found.condition)
    return use[2] if found == NOTHING else found


def append(use: Use) -> Value:
    if isinstance(whole := possible(use[0]), Series):
        use.host.memory.add(whole, use.arguments.positional.slots[1:])
    return UNKNOWN


def extend(use: Use) -> Value:
    return append(replace(use, arguments=_spread(use)))


def _spread(use: Use) -> Arguments:
    return Arguments(Series((*use.arguments.positional.slots[:1], *use.items(1))), Struct())


def update(use: Use) -> Value:
    if isinstance(whole := possible(use[0]), Struct):
        use.host.memory.touch(whole)
        for other in [*use.arguments.positional.items[1:], use.arguments.named]:
            merged = overlay(whole, as_struct(other))
            whole.slots, whole.is_open, whole.rest = merged.slots, merged.is_open, merged.rest
    return use[0]


def rearrange(use: Use) -> Value:
    """For the methods that take from a list or a map, or move things in it."""
    method = use.call.callee.span.text.rpartition(".")[2]
    taken = opaque(method, use.arguments)
    use.host.memory.blur(use[0], use.call.span, opaque(method, *use.arguments.values[1:]))
    return taken


def on_exact_list(function: Builtin, otherwise: Builtin | None = None) -> Builtin:
    def apply(use: Use) -> Value:
        if Series(use.items()).is_exact:
            return function(use)
        return otherwise(use) if otherwise else use.unknown

    return apply


def on_plain_items(function: Callable[[Any], Any]) -> Builtin:
    """For `min`, `max` and `sum`, of a list or of the arguments."""

    def apply(use: Use) -> Value:
        given = use.arguments.values
        items = given if given[1:] else [item.value for item in use.items()]
        return on_scalars(lambda *plain: function(plain))(use.given(*items))

    return apply


def sliced(use: Use) -> Value:
    """Takes a list or a text, the start and the end."""
    whole, bounds = use[0], [_plain(use[1]), _plain(use[2])]
    if not all(bound is None or type(bound) is int for bound in bounds):
        return use.unknown
    if isinstance(whole, Series) and whole.is_exact:
        return Series(whole.slots[slice(*bounds)])
    return on_scalars(lambda text: text[slice(*bounds)])(use.given(whole))


def backwards(use: Use) -> Value:
    return Series(use.items()[::-1])


def holds_for(quantifier: Callable[[Any], bool]) -> Builtin:
    """`any` or `all`, of a list of conditions."""

    def apply(use: Use) -> Value:
        items = use.items()
        truths = [
            None if isinstance(it.value, Perhaps) else use.host.decide(it.value) for it in items
        ]
        low, high = (
            quantifier(gap if one is None else one for one in truths) for gap in (False, True)
        )
        return Scalar(low) if low == high else opaque(Series(items), quantifier is any)

    return apply


def first_item(use: Use) -> Value:
    """Takes a list and a default."""
    items = use.items()
    if items and isinstance(items[0].value, Perhaps):
        return opaque(Series(items), use[1])
    return items[0].value if items else use[1]


def found(use: Use) -> Value:
    return first_item(use.given(filtered(use)))


def folded_up(use: Use) -> Value:
    """Takes a list, a function of the result so far and an item, and the start."""
    items = [item.value for item in use.items()]
    result, *rest = [*use.arguments.positional.items[2:3], *items] or [UNKNOWN]
    for position, item in enumerate(rest, start=len(items) - len(rest)):
        result = use.run(use[1], result, item, Scalar(position))
    return result


def distinct(use: Use) -> Value:
    """A set is a list in which no known item stands twice."""
    items = Series()
    for item in use.items():
        added_once(
            replace(use, arguments=Arguments(Series((Slot(items, item.span), item)), Struct()))
        )
    return items


def added_once(use: Use) -> Value:
    whole, item = use[0], use.arguments.positional.slots[-1]
    if isinstance(whole, Series) and (is_in := _is_among(item.value, whole)) is not True:
        use.host.memory.add(whole, [item if is_in is False else uncertain(item, recipe_of(whole))])
    return whole


def _is_among(item: Value, whole: Series) -> bool | None:
    return contains(whole, item) if whole.slots else False


def taken_at(default: int) -> Builtin:
    """Takes an item out of a list: the one at a given position, or else at the default."""

    def take(use: Use) -> Value:
        whole, position = use[0], default if use[1] == NOTHING else _plain(use[1])
        if not (isinstance(whole, Series) and whole.is_exact and type(position) is int):
            return rearrange(use)
        slots = list(whole.slots)
        item = slots.pop(position).value if -len(slots) <= position < len(slots) else NOTHING
        use.host.memory.put(whole, slots)
        return item

    return take


def from_entries(use: Use) -> Value:
    """A map from pairs, or a copy of one."""
    if not isinstance(use[0], Series):
        return overlay(as_struct(use[0]), Struct())
    whole = Struct()
    for pair in use.items():
        entry = use.given(whole, *(member(possible(pair.value), part) for part in "01"))
        use.host.for_each([pair], lambda _, entry=entry: set_entry(entry))  # type: ignore[misc]
    return whole


def set_entry(use: Use) -> Value:
    """Takes a map, a key and a value."""
    if isinstance(whole := use[0], Struct):
        key = str(use[1].value) if isinstance(use[1], Scalar) else use[1]
        use.host.memory.set(whole, key, Slot(use[2], use.call.span, is_identifier=False))
    return whole


def with_default(use: Use) -> Value:
    """Python's `setdefault`."""
    if (is_in := contains(use[0], use[1])) is None:
        return rearrange(use)
    return member(use[0] if is_in else set_entry(use), text_in(use[1]))


def without_entry(use: Use) -> Value:
    """Takes a map, a key and a default, and gives what it takes out."""
    whole, key = use[0], text_in(use[1])
    if not isinstance(whole, Struct) or key is None:
        return rearrange(use)
    taken = get(use)
    use.host.memory.touch(whole)
    whole.slots = {name: slot for name, slot in whole.slots.items() if name != key}
    return taken
