"""Resources, looked up by their type and by the values that they hold."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from typing import Generic

from bot.model.resource import R
from bot.model.values import Maybe, OpenMap, Unknown, walk


class Shelf(Generic[R]):
    def __init__(self, resources: Sequence[R]) -> None:
        self._resources = resources
        self._by_type: dict[str, list[int]] = defaultdict(list)
        for position, resource in enumerate(resources):
            self._by_type[resource.type].append(position)
        self._by_value = cache(self._index)

    def of(self, types: Collection[str], holding: Collection[str]) -> list[R]:
        """In their order. No types stand for all."""
        found = (
            at for type_ in set(types or self._by_type) for at in self._fitting(type_, holding)
        )
        return [self._resources[position] for position in sorted(found)]

    def _fitting(self, type_: str, values: Collection[str]) -> Collection[int]:
        if not (values and type_ in self._by_type):
            return self._by_type.get(type_, ())
        index = self._by_value(type_)
        return set.intersection(*sorted((index[value] for value in values), key=len)) | index[None]

    def _index(self, type_: str) -> dict[str | None, set[int]]:
        """Under None stand those with a part that is not known."""
        index = defaultdict[str | None, set[int]](set)
        for position in self._by_type[type_]:
            for _, value in walk(self._resources[position].body):
                if isinstance(value, str | Unknown | Maybe | OpenMap):
                    index[value if isinstance(value, str) else None].add(position)
        return index
