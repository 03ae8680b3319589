"""Where an unknown field was meant to stand, and under which name."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from bot.cluster.schemas.crds import Schema
from bot.cluster.values import entries, items
from bot.model.paths import Address
from bot.model.wording import nearest

_MAX_LEVELS = 3
_PLAIN_SLIP, _ANY_SLIP = 0.85, 0.72


class Level(NamedTuple):
    """A map on the way down to a field."""

    value: dict[str, Any]
    schema: Schema
    at: Address

    @property
    def fields(self) -> dict[str, Schema]:
        return entries(self.schema.get("properties"))


def meant_by(key: str, levels: Sequence[Level]) -> Address | None:
    """The last level holds the key."""
    own = levels[-1]
    if name := nearest(key, own.fields, _PLAIN_SLIP):
        return *own.at, name
    # A line that slips left or right lands beside what stood above it.
    keys = list(own.value)
    before = keys[: keys.index(key)][-1:]
    places = [*_below(own, before, _MAX_LEVELS), *reversed(levels[-_MAX_LEVELS - 1 : -1])]
    places += _below(own, list(own.fields), 1)
    for place in places:
        if key in place.fields and key not in place.value:
            return *place.at, key
    name = nearest(key, (name for name in own.fields if name not in own.value), _ANY_SLIP)
    return (*own.at, name) if name else None


def _below(level: Level, keys: Sequence[str], depth: int) -> Iterator[Level]:
    for key in keys if depth else ():
        value, schema, at = level.value.get(key), entries(level.fields.get(key)), (*level.at, key)
        if listed := items(value):
            value, schema, at = listed[-1], entries(schema.get("items")), (*at, len(listed) - 1)
        inner = Level(entries(value), schema, at)
        yield inner
        yield from _below(inner, list(inner.value)[-1:], depth - 1)
