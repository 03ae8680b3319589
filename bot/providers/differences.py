"""Where two values of a program certainly differ. What is unknown differs from nothing."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from bot.model import Built, Difference, Field, Maybe, OpenMap, Plan, Unknown
from bot.model.diff import Delta, Differ
from bot.model.pulumi.computed_text import may_be_equal
from bot.model.wording import folded

_MAX_UNORDERED_ITEMS = 50


@dataclass(frozen=True)
class _AsProviderSees(Differ):
    """It walks Fields, which know how each language spells a key."""

    pairs: Plan

    def is_same(self, old: Field, new: Field) -> bool:
        if isinstance(old.raw, Maybe) or isinstance(new.raw, Maybe):
            return True
        has_parts = self.are_maps(old, new) or self.are_lists(old, new)
        return not (has_parts or _are_unlike(old.raw, new.raw, self.pairs))

    def are_lists(self, old: Field, new: Field) -> bool:
        return super().are_lists(old.raw, new.raw)

    def are_maps(self, old: Field, new: Field) -> bool:
        return isinstance(old.raw, dict | None) and isinstance(new.raw, dict | None)

    def entries(self, maps: Delta) -> Iterator[Delta]:
        keys = {folded(key): key for key in (*(maps.old.raw or ()), *(maps.new.raw or ()))}
        return (maps.inner(key, maps.old[key], maps.new[key]) for key in keys.values())

    def in_lists(self, lists: Delta) -> Iterator[Delta]:
        """Most lists are sets to the provider, so an item that only moved is no difference."""
        sides = lists.old, lists.new
        if any(isinstance(item, Maybe) for side in sides for item in side.raw):
            return
        old, new = ([side[index] for index in range(len(side.raw))] for side in sides)
        if len(new) > _MAX_UNORDERED_ITEMS:
            old, new = _without_equals(old, new), _without_equals(new, old)
        for item in list(new) if len(new) <= _MAX_UNORDERED_ITEMS else ():
            if same := next((was for was in old if not any(self.deltas(was, item))), None):
                old.remove(same)
                new.remove(item)
        for was, item in zip(old, new, strict=False):
            yield from self.deltas(was, item)
        if len(old) != len(new):
            yield lists


def differences(before: Field, after: Field, pairs: Plan) -> Iterator[Difference]:
    deltas = _AsProviderSees(pairs).deltas(before, after)
    return (Difference(delta.old, delta.new) for delta in deltas)


def differs(before: Field, after: Field, pairs: Plan) -> bool:
    return any(True for _ in differences(before, after, pairs))


def is_same(one: Field, other: Field) -> bool:
    """Whether two values of one run are certainly equal."""
    first, second = (
        field.raw.resolved if isinstance(field.raw, Built) else field.raw for field in (one, other)
    )
    if isinstance(first, Built) and isinstance(second, Built):
        return (
            first == second
            and first.resources == second.resources
            and all(gap.term for gap in first.gaps)
        )
    return isinstance(first, str) and first == second


def _without_equals(items: list[Field], others: list[Field]) -> list[Field]:
    spellings = {repr(other.raw) for other in others}
    return [item for item in items if repr(item.raw) not in spellings]


def _are_unlike(old: Any, new: Any, pairs: Plan) -> bool:
    old, new = (value.resolved if isinstance(value, Built) else value for value in (old, new))
    if old is None or new is None:
        given = new if old is None else old
        if isinstance(given, Built):
            return given.shape != "{}" or any(
                gap.resources or gap.is_constant for gap in given.gaps
            )
        return not isinstance(given, Unknown) and given not in ([], "")
    if isinstance(old, Built) and isinstance(new, Built) and old.shape == new.shape:
        return any(_point_apart(*gaps, pairs) for gaps in zip(old.gaps, new.gaps, strict=False))
    if isinstance(old, Built) or isinstance(new, Built):
        is_text = isinstance(old, str | Built) and isinstance(new, str | Built)
        return is_text and not _may_be_one_document(old, new) and not may_be_equal(old, new)
    if any(isinstance(value, Unknown | OpenMap) for value in (old, new)):
        return False
    return _spelled(old) != _spelled(new)


def _may_be_one_document(old: Any, new: Any) -> bool:
    """One side may be the same document in another layout."""
    shapes = [value.shape if isinstance(value, Built) else value for value in (old, new)]
    is_built_alike = all(
        shape.startswith('{"') and '":' in shape and '": ' not in shape for shape in shapes
    )
    return (
        any(shape.lstrip().startswith(('{"', "{\n", "{ ")) for shape in shapes)
        and not is_built_alike
    )


def _point_apart(old: Any, new: Any, pairs: Plan) -> bool:
    if old.is_constant and new.is_constant:
        return bool(old.term != new.term)
    if not (old.term and old.term == new.term and old.resources and new.resources):
        return False
    was, now = old.resources[0], new.resources[0]
    if was.is_lookup or now.is_lookup or was.is_component or now.may_continue(was):
        return False
    # Where its successor is a rename, that has a finding of its own.
    return pairs.change_of(was).after is not now


def _spelled(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return str(value)
    return value if isinstance(value, str) else json.dumps(value, sort_keys=True, default=repr)
