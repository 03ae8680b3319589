"""What a rule knows of a change."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from bot.model.change import Change
from bot.model.plan import Plan
from bot.model.resource import R, Resource
from bot.model.side import Side

_MAX_PREDECESSORS = 5


@dataclass(frozen=True)
class Review:
    base: Side
    head: Side
    plan: Plan
    history: Callable[[], Sequence[Mapping[str, tuple[str | None, str | None]]]]
    """Each recent commit of the base branch, newest first: its paths' old and new blob ids."""
    base_tip: Callable[[], Side]
    """The base branch as it is now, which may have moved on since `base`."""
    upgrade_failures: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Why a plain upgrade fails, by a package's name. Only the checks of packages get them."""

    @property
    def changes(self) -> Sequence[Change[Resource]]:
        return self.plan.changes

    def change_of(self, resource: R) -> Change[R]:
        """For a Resource of either side. An untouched one is its own before and after."""
        return self.plan.change_of(resource)

    def added(self, *types: str) -> list[Any]:
        """The objects of the types, or of any, that only head has."""
        return [new for new in self._added if not types or new.type in types]

    def added_near(self, resource: R) -> list[R]:
        """Those of its type that only head has and that it may meet, the nearest first."""
        return resource.neighbours_among(self.added(resource.type))

    def predecessors(self, change: Change[R]) -> list[R]:
        """What a Resource was in base. A new Target is not to blame for what its files had."""
        new = change.resource
        if change.before:
            return [change.before]
        if new.target.is_loose or self.base.has_target(new.target):
            # It may only have been renamed, or moved to another namespace.
            removed = self._removed.get((new.type, new.source.path), [])
            namesakes = [old for old in removed if old.name == new.name]
            return (namesakes or removed)[:_MAX_PREDECESSORS]
        return [old for old in self.base.at_hand(new.type) if old.source.path == new.source.path]

    @cached_property
    def _added(self) -> list[Resource]:
        added = (change.resource for change in self.changes if not change.before)
        return [resource for resource in added if resource.is_object]

    @cached_property
    def _removed(self) -> Mapping[tuple[str, str], list[Any]]:
        removed = defaultdict(list)
        for change in self.changes:
            if change.before and change.before.is_object and not change.after:
                removed[change.before.type, change.before.source.path].append(change.before)
        return removed
