"""What the languages' standard libraries have in common. A method's object is its first argument.

Each function gives an unknown result for anything that it cannot work out.
"""

import json
import re
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from bot.languages.programs.dialect import Arguments
from bot.languages.programs.evaluator import ExpressionEvaluator
from bot.languages.programs.operations import contains
from bot.languages.programs.recipes import recipe_of
from bot.languages.programs.syntax import Call
from bot.languages.programs.values import (
    MAX_ITEMS,
    MAX_TEXT_CHARS,
    NOTHING,
    UNKNOWN,
    Computed,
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
    derived,
    either,
    joined,
    member,
    opaque,
    origins_of,
    overlay,
    possible,
    series_of,
    text_in,
    uncertain,
)
from bot.languages.programs.variables import Variables

_PERCENT = re.compile(r"%(?:\((\w+)\))?([-+# 0-9.]*)([a-zA-Z%])")
_BRACES = re.compile(r"\{\{|\}\}|\{(\w*)([^{}]*)\}")


class Host(ExpressionEvaluator):
    """What a library's function may ask of the interpreter that calls it."""

    has_lost_track = False
    """Code may have run that was not followed."""

    @abstractmethod
    def call(self, callee: Value, call: Call, arguments: Arguments, scope: Variables) -> Value: ...

    @abstractmethod
    def imported(self, name: str, importer: str) -> Value: ...


@dataclass(frozen=True)
class Use:
    """A call of a library's function."""

    host: Host
    call: Call
    arguments: Arguments
    scope: Variables

    def __getitem__(self, index: int) -> Value:
        return self.arguments.get(index)

    @property
    def unknown(self) -> Value:
        return derived(self.arguments.values)

    def items(self, index: int = 0) -> tuple[Slot, ...]:
        return self.host.items_of(self[index], self.call)

    def series(self, *values: Value) -> Series:
        return series_of(values, self.call.span)

    def run(self, function: Value, *values: Value) -> Value:
        arguments = Arguments(self.series(*values), Struct())
        return self.host.call(function, self.call, arguments, self.scope)

    def given(self, *values: Value) -> "Use":
        """The same call with other positional arguments."""
        return replace(self, arguments=Arguments(self.series(*values), self.arguments.named))


Builtin = Callable[[Use], Value]


def first(use: Use) -> Value:
    return use[0]


def swapped(function: Builtin) -> Builtin:
    return lambda use: function(use.given(use[1], use[0]))


def unstable(use: Use) -> Value:
    return Computed(origins=(use.call.span,), unstable=use.call.span)


def steady(_: Use) -> Value:
    """Something of the clock's that changes too seldom to count, such as the year."""
    return UNKNOWN


def on_scalars(function: Callable[..., Any]) -> Builtin:
    def apply(use: Use) -> Value:
        given = use.arguments.values
        if not all(isinstance(argument, Scalar) for argument in given):
            return use.unknown
        try:
            result = function(
                *(argument.value for argument in given if isinstance(argument, Scalar))
            )
        except (TypeError, ValueError, AttributeError, OverflowError):
            return use.unknown
        if isinstance(result, list) and len(result) <= MAX_ITEMS:
            return use.series(*(Scalar(item, origins_of(given)) for item in result))
        is_long = isinstance(result, list) or len(str(result)) > MAX_TEXT_CHARS
        return use.unknown if is_long else Scalar(result, origins_of(given))

    return apply


def _replaced(text: str, old: str, new: str, times: int = -1) -> str:
    if text.count(old) * len(new) > MAX_TEXT_CHARS:
        raise ValueError
    return text.replace(old, new, times)


lower, upper, strip = on_scalars(str.lower), on_scalars(str.upper), on_scalars(str.strip)
starts_with, ends_with = on_scalars(str.startswith), on_scalars(str.endswith)
split, number = on_scalars(str.split), on_scalars(int)
replace_all = on_scalars(_replaced)
replace_first = on_scalars(lambda text, old, new: _replaced(text, old, new, 1))
counting = on_scalars(lambda *bounds: list(range(*bounds)[: MAX_ITEMS + 1]))


def text(use: Use) -> Value:
    return joined(use.arguments.positional.items)


def join(use: Use) -> Value:
    """Takes the list, and then the separator."""
    items = use[0]
    if not (isinstance(items, Series) and items.is_exact):
        return derived([*(item.value for item in use.items()), use[1]])
    return joined([part for item in items.items for part in (use[1], item)][1:])


def format_percent(use: Use) -> Value:
    return percent_formatted(use.arguments)


def percent_formatted(given: Arguments) -> Value:
    positions = iter(range(1, MAX_ITEMS))

    def filled(found: re.Match[str]) -> Value:
        if found[3] == "%":
            return Scalar("%")
        value = member(given.get(1), found[1]) if found[1] else given.get(next(positions, 0))
        return value if found[3] in "svd" and not found[2] else derived([value], found[0])

    return _formatted(given, _PERCENT, filled)


def format_braces(use: Use) -> Value:
    positions = iter(range(MAX_ITEMS))

    def filled(found: re.Match[str]) -> Value:
        if found[1] is None:
            return Scalar(found[0][0])
        key = found[1] or str(next(positions, 0))
        value = use[int(key) + 1] if key.isdecimal() else member(use.arguments.named, key)
        return derived([value], found[2]) if found[2] else value

    return _formatted(use.arguments, _BRACES, filled)


def _formatted(
    given: Arguments, gaps: re.Pattern[str], filled: Callable[[re.Match[str]], Value]
) -> Value:
    if (pattern := text_in(given.get(0))) is None:
        return derived(given.values)
    parts: list[Value] = []
    end = 0
    for found in gaps.finditer(pattern):
        parts += [Scalar(pattern[end : found.start()]), filled(found)]
        end = found.end()
    return caused_by(joined([*parts, Scalar(pattern[end:])]), given.get(0))


def to_json(use: Use) -> Value:
    """With sorted keys and no spaces, whatever the call asks for, so that only content counts."""
    pieces = list(islice(_json_pieces(use[0], 0), MAX_TEXT_CHARS))
    return joined(pieces) if len(pieces) < MAX_TEXT_CHARS else use.unknown


def _json_pieces(value: Value, depth: int) -> Iterator[Value]:
    if isinstance(value, Scalar):
        yield Scalar(json.dumps(value.value, default=str), value.origins)
    elif isinstance(value, Struct) and not value.is_open and depth < 20:
        yield Scalar("{")
        for position, key in enumerate(sorted(value.slots)):
            yield Scalar(f"{',' * bool(position)}{json.dumps(key)}:")
            yield from _json_pieces(value.slots[key].value, depth + 1)
        yield Scalar("}")
    elif isinstance(value, Series) and depth < 20:
        yield Scalar("[")
        for position, item in enumerate(value.items):
            yield Scalar("," * bool(position))
            yield from _json_pieces(item, depth + 1)
        yield Scalar("]")
    elif isinstance(value, Computed) and value.shape != "{}":
        yield from (Scalar('"'), value, Scalar('"'))
    else:
        yield value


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
    lists = [Series(use.items(index)) for index in range(len(use.arguments.positional.slots))]
    if not all(series.is_exact for series in lists):
        return UNKNOWN
    return use.series(
        *(use.series(*row) for row in zip(*(series.items for series in lists), strict=False))
    )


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
    items = use.items()
    if use.arguments.named.slots or any(text_in(item.value) is None for item in items):
        # Items that are only perhaps there have no position to rely on.
        order = recipe_of(use.arguments.named)
        return Series(tuple(uncertain(slot, order) for slot in items))
    return Series(tuple(sorted(items, key=lambda item: text_in(item.value) or "")))


def sort(use: Use) -> Value:
    """In place."""
    if isinstance(whole := use[0], Series):
        ordered = in_order(use)
        use.host.memory.touch(whole)
        whole.slots = as_slots(ordered, use.call.span)
    return use[0]


def copied(use: Use) -> Value:
    return _copy(use[0], 0)


def deep_copied(use: Use) -> Value:
    return _copy(use[0], 4)


def _copy(value: Value, depth: int) -> Value:
    def slot(held: Slot) -> Slot:
        return replace(held, value=_copy(held.value, depth - 1)) if depth else held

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
