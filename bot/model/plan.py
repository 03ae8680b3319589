"""What a change does to all that is deployed."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import cast

from bot.model.change import Change
from bot.model.report import PlanAction, Unchecked
from bot.model.resource import R, Resource


@dataclass(frozen=True)
class Planned:
    """What happens to one live thing."""

    change: Change[Resource]
    action: PlanAction
    reason: str = ""
    """Why it is replaced, or why its fate is unknown, as a clause."""
    follows_owner: bool = field(default=False, kw_only=True)
    """It comes of what happens to the Resource that deploys it."""

    @property
    def fields(self) -> tuple[str, ...]:
        """Those that differ, as findings name them."""
        return tuple(dict.fromkeys(difference.name for difference in self.change.differences))

    def concerns(self, field: str) -> bool:
        """Whether a difference there is a part of what happens."""
        return True

    @classmethod
    def plainly(cls, change: Change[Resource]) -> "Planned":
        """For a tool that creates what is added, deletes what is removed, and updates the rest."""
        if change.before and change.after:
            return cls(change, PlanAction.UPDATE)
        return cls(change, PlanAction.CREATE if change.after else PlanAction.DELETE)


@dataclass(frozen=True)
class Plan:
    """Each ecosystem makes one, and the review joins them."""

    changes: Sequence[Change[Resource]] = ()
    """What rules judge: each Resource that was read, with its counterpart. Some are untouched, and
    some only describe a deployment, as a project's file does."""
    entries: Sequence[Planned] = ()
    """The live things that differ."""
    unchecked: Sequence[Unchecked] = ()
    read: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """Each changed file that was taken in, with the Targets that are built from it."""
    unread: frozenset[str] = frozenset()
    """The files whose Resources could not be compared."""
    unclaimed: Mapping[str, str] = field(default_factory=dict)
    """Changed files that look like infrastructure and were not taken in, each with the reason.
    Another ecosystem may take them. Those that none takes end up in `unchecked`."""
    targets: frozenset[str] = frozenset()
    """Those that the change reaches, whether or not anything in them differs."""

    def change_of(self, resource: R) -> Change[R]:
        """For a Resource of either side. An untouched one is its own before and after."""
        return cast(Change[R], self._changes.get(resource) or Change(resource, resource))

    def entry_of(self, resource: Resource) -> Planned | None:
        """For a Resource of either side. None where nothing happens to it."""
        return self._entries.get(resource)

    @cached_property
    def edits(self) -> list[Change[Resource]]:
        return [change for change in self.changes if change.is_edit]

    @cached_property
    def touched(self) -> list[Change[Resource]]:
        """The edits, and what is replaced only because something that it uses is."""
        replaced = (entry.change for entry in self.entries if entry.action is PlanAction.REPLACE)
        return [*self.edits, *(change for change in replaced if not change.is_edit)]

    @cached_property
    def restarts(self) -> list[Resource]:
        """What keeps its identity, and starts its processes anew."""
        # What a program declares has its entry under the program's own Resource.
        sent = (
            edit
            for edit in self.edits
            if self.entry_of(edit.resource) or edit.resource.target.is_program
        )
        pairs = ((change.before, change.after) for change in sent)
        return [new for old, new in pairs if old and new and new.restarts_from(old)]

    def files_behind(self, entry: Planned) -> set[str]:
        """The changed files that may bring an entry about."""
        sides = [side for side in (entry.change.before, entry.change.after) if side]
        found = {side.source.path for side in sides if side.source.path in self.read}
        return found.union(*(self._files_by_target.get(side.target.name, ()) for side in sides))

    def unchanged(self, doubts: Iterable[Unchecked] = ()) -> list[str]:
        """The changed files that were followed all the way, and alter nothing that is deployed."""
        gaps = [*self.unchecked, *doubts]
        places = {gap.path for gap in gaps}
        in_doubt = places.union(*(gap.targets for gap in gaps))
        telling = self.unread.union(places, *map(self.files_behind, self.entries))
        return sorted(
            path
            for path, targets in self.read.items()
            if path not in telling and in_doubt.isdisjoint(targets)
        )

    @cached_property
    def _changes(self) -> dict[Resource | None, Change[Resource]]:
        return {side: change for change in self.changes for side in (change.before, change.after)}

    @cached_property
    def _entries(self) -> dict[Resource | None, Planned]:
        return {
            side: entry
            for entry in self.entries
            for side in (entry.change.before, entry.change.after)
        }

    @cached_property
    def _files_by_target(self) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        for path, targets in self.read.items():
            for target in targets:
                files.setdefault(target, []).append(path)
        return files
