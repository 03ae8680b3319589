"""Where two values differ. This is the one walk. A subclass says what counts as a difference."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from bot.model.paths import FieldPath, Named, PathStep, item_steps
from bot.model.values import same_value

_MAX_ALIGNED_ITEMS = 1_000


@dataclass(frozen=True)
class Delta:
    path: FieldPath
    old: Any
    new: Any
    old_path: FieldPath | None = None
    """Where `old` stood, if the walk paired it with something at another place."""

    def inner(self, step: PathStep, old: Any, new: Any, was: PathStep | None = None) -> "Delta":
        if was is None and self.old_path is None:
            return Delta((*self.path, step), old, new)
        above = self.path if self.old_path is None else self.old_path
        return Delta((*self.path, step), old, new, (*above, step if was is None else was))


class Differ:
    """Takes values literally, except that null is absent. List items are paired by name."""

    def deltas(self, old: Any, new: Any, path: FieldPath = ()) -> Iterator[Delta]:
        """The innermost places that differ. An added or removed block is one."""
        return self.within(Delta(path, old, new))

    def within(self, whole: Delta) -> Iterator[Delta]:
        if self.is_same(whole.old, whole.new):
            return
        if self.are_lists(whole.old, whole.new):
            yield from self.in_lists(whole)
        elif self.are_maps(whole.old, whole.new):
            for entry in self.entries(whole):
                yield from self.within(entry)
        else:
            yield whole

    def is_same(self, old: Any, new: Any) -> bool:
        """True where there is no need to look further."""
        return same_value(old, new)

    def are_lists(self, old: Any, new: Any) -> bool:
        return isinstance(old, list) and isinstance(new, list)

    def are_maps(self, old: Any, new: Any) -> bool:
        return isinstance(old, dict) and isinstance(new, dict)

    def entries(self, maps: Delta) -> Iterable[Delta]:
        old, new = maps.old, maps.new
        return (maps.inner(key, old.get(key), new.get(key)) for key in new | old)

    def in_lists(self, lists: Delta) -> Iterator[Delta]:
        old, new = _by_name(lists.old), _by_name(lists.new)
        if old is not None and new is not None:
            if [name for name in old if name in new] != [name for name in new if name in old]:
                yield Delta(lists.path, list(old), list(new), lists.old_path)
            for name in new | old:
                yield from self.within(lists.inner(Named(name), old.get(name), new.get(name)))
        elif len(lists.old) == len(lists.new):
            yield from self._by_index(lists)
        else:
            yield from self.in_resized_lists(lists)

    def in_resized_lists(self, lists: Delta) -> Iterator[Delta]:
        """One more argument is one difference, though it shifts all that follow."""
        items = [*lists.old, *lists.new]
        if len(items) > _MAX_ALIGNED_ITEMS or not all(isinstance(item, str) for item in items):
            yield from self._by_index(lists)
            return
        # It takes about as long to import as a small review takes to run.
        from deepdiff import DeepDiff

        found = DeepDiff(lists.old, lists.new, view="tree")
        for level in (level for levels in found.values() for level in levels):
            (was,), (now,) = (level.path(output_format="list", use_t2=new) for new in (False, True))
            old, new = (item if isinstance(item, str) else None for item in (level.t1, level.t2))
            # Past a list's end there is nothing, so that is where a missing item is looked up.
            was = len(lists.old) if old is None else was
            yield lists.inner(len(lists.new) if new is None else now, old, new, was)

    def _by_index(self, lists: Delta) -> Iterator[Delta]:
        for index, (old, new) in enumerate(zip_longest(lists.old, lists.new)):
            yield from self.within(lists.inner(index, old, new))


def _by_name(items: list[Any]) -> dict[str, Any] | None:
    """None unless each item has a name of its own."""
    steps = zip(item_steps(items), items, strict=True)
    named = {step.name: item for step, item in steps if isinstance(step, Named)}
    return named if len(named) == len(items) else None
