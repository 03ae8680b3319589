"""Walks both sides' Targets in step, and renders those that the change affects."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from bot.ecosystems.kubernetes.rendering.units import Rendering, Unit
from bot.ecosystems.kubernetes.sources.charts import (
    CHART_FILE,
    chart_above,
    is_helms,
    is_other_values,
    packaging_chart,
)
from bot.ecosystems.kubernetes.targets.found import FoundTargets, render_together
from bot.ecosystems.kubernetes.targets.upgrades import compares_as_upgrade, left_uncompared
from bot.files.paths import folder_of, folders_above, join, within
from bot.files.sorts import is_code, is_prose
from bot.model import Resource

_MAX_ROUNDS = 4


@dataclass(frozen=True)
class Rendered:
    unit: Unit
    rendering: Rendering
    inputs: frozenset[str]


@dataclass(frozen=True)
class Pair:
    """One Target on both sides. A side that does not have it is None."""

    name: str
    base: Rendered | None
    head: Rendered | None

    @property
    def sides(self) -> list[Rendered]:
        return list(filter(None, [self.base, self.head]))

    @property
    def is_comparable(self) -> bool:
        return not any(side.rendering.failure for side in self.sides)

    def resources(self, side: Rendered | None) -> list[Resource]:
        if side is None:
            return []
        return [*side.rendering.facts, *(side.rendering.objects if self.is_comparable else ())]


class Comparison:
    def __init__(self, base: FoundTargets, head: FoundTargets, changed: Collection[str]) -> None:
        self.base, self.head = base, head
        self.changed = frozenset(changed)
        self.rendered: dict[str, Pair] = {}
        """The affected Targets, and those that were rendered to find them."""
        self.affected: list[Pair] = []
        self._has_looked = False
        if any(map(self._may_be_input, changed)):
            self.find_targets()

    def _may_be_input(self, path: str) -> bool:
        """A change to nothing but prose or a program's code seldom reaches a Target."""
        sides = self.base.workspace, self.head.workspace
        if any(
            workspace.contents.has(join(folder, CHART_FILE))
            or folder in workspace.kustomizations.files
            for workspace in sides
            for folder in folders_above(path)
        ):
            return True
        if is_code(path):
            return any(path in workspace.kustomizations.users for workspace in sides)
        return not is_prose(path)

    def find_targets(self) -> None:
        if self._has_looked:
            return
        self._has_looked = True
        sides = self.base, self.head
        for side in sides:
            side.add_tops()
        self._render_needed()
        # An assumed chart may hold owners, which take files from others or set them free.
        for _ in range(_MAX_ROUNDS):
            concerned = self._concerned_kustomizations()
            for side in sides:
                side.add_assumed(concerned, self.changed)
            owners = self._owners()
            self._render_needed()
            if owners == self._owners():
                break
        self.affected = [pair for name, pair in self.rendered.items() if self._is_affected(name)]

    def _owners(self) -> list[set[str]]:
        sides = self.base.units, self.head.units
        return [{name for name, unit in units.items() if unit.owner} for units in sides]

    def _concerned_kustomizations(self) -> set[str]:
        """A large repository has thousands that have nothing to do with the change."""
        reclaimed = self.base.claimed() ^ self.head.claimed()
        found: set[str] = set()
        for side in (self.base, self.head):
            known = side.workspace.kustomizations
            found |= known.above(
                {*self.changed, *self._stirred, *side.written.declaring_files, *reclaimed}
            )
            files = side.workspace.contents.blob_ids
            charts = filter(None, (chart_above(path, files) for path in self.changed))
            found |= known.above(join(packaging_chart(one, files), CHART_FILE) for one in charts)
            closed_above = side.workspace.contents.closed_above
            found |= known.above(path for path in known.users if closed_above(path) in self.changed)
            # A base is a Target of its own for as long as nothing builds on it.
            edited = (
                folder
                for folder in map(folder_of, self.changed)
                if known.files.get(folder) in self.changed
            )
            found.update(
                reference.path for folder in edited for reference in known.references(folder)
            )
        return found

    def _render_needed(self) -> None:
        self._withdraw_claimed()
        while names := list(filter(self._is_needed, self._names())):
            self._render(names)
            self._withdraw_claimed()

    def _withdraw_claimed(self) -> None:
        while moved := self.base.withdraw_claimed() | self.head.withdraw_claimed():
            stale = [name for name in sorted(moved) if self.rendered.pop(name, None)]
            self._render([name for name in stale if self._sides(name)])

    def _names(self) -> list[str]:
        return list(self.head.units | self.base.units)

    def _sides(self, name: str) -> list[tuple[FoundTargets, Unit]]:
        return [(side, side.units[name]) for side in (self.base, self.head) if name in side.units]

    def _is_affected(self, name: str) -> bool:
        if any(self.changed & side.inputs(unit) for side, unit in self._sides(name)):
            return True
        old, new = self.base.units.get(name), self.head.units.get(name)
        if old is None and new and not new.target.is_declared:
            # It is only no longer claimed by another.
            return False
        # An owner that its parent no longer lists is deleted, though its file stays.
        is_dropped = bool(old and new and old.parent and not new.parent)
        return old != new or is_dropped or name in self._charts_with_new_values

    def _is_needed(self, name: str) -> bool:
        rendered = self.rendered.get(name)
        if rendered and len(rendered.sides) == len(self._sides(name)):
            return False
        return self._is_affected(name) or any(
            side.written.may_declare_targets(unit)
            or self._stirred & side.inputs(unit)
            or side.written.may_point_a_release_at(unit, self._release_parts)
            for side, unit in self._sides(name)
        )

    @cached_property
    def _charts_with_new_values(self) -> set[str]:
        """Their defaults show which faults the chart had before."""
        added = (path for path in self.changed if not self.base.workspace.contents.has(path))
        found = ((path, chart_above(path, self.head.workspace.contents.blob_ids)) for path in added)
        return {chart for path, chart in found if chart and is_other_values(within(path, chart))}

    @cached_property
    def _stirred(self) -> set[str]:
        """The files of the HelmReleases and the like whose chart, source or values change."""
        old, new = (
            {(unit.place, unit) for unit in side.written.units} for side in (self.base, self.head)
        )
        return {place for place, _ in old ^ new} | {
            unit.place
            for side in (self.base, self.head)
            for unit in side.written.units
            if self.changed & side.inputs(unit)
        }

    @cached_property
    def _release_parts(self) -> set[str]:
        return {
            name
            for side in (self.base, self.head)
            for name in side.written.release_parts(self.changed)
        }

    def _render(self, names: list[str], finds_children: bool = True) -> None:
        render_together([(side, name) for name in names for side, _ in self._sides(name)])
        for name in names:
            if name in self.base.units and name in self.head.units:
                self._choose_action(name)
            base, head = (
                Rendered(side.units[name], side.rendering(name), side.inputs(side.units[name]))
                if name in side.units
                else None
                for side in (self.base, self.head)
            )
            self.rendered[name] = pair = Pair(name, base, head)
            # Both sides fall back alike, or a failed render would look like a deletion.
            for side, unit in self._sides(name) if finds_children else ():
                objects = (
                    side.rendering(name).objects
                    if pair.is_comparable
                    else side.objects_as_written(unit)
                )
                side.add_children(unit, objects)

    def try_out(self, units: Collection[tuple[Unit | None, Unit]]) -> list[Pair]:
        """Renders further Targets, each as base and as head have it. They deploy nothing."""
        for sides in units:
            for side, unit in zip((self.base, self.head), sides, strict=True):
                side.units |= {unit.target.name: unit} if unit else {}
        names = [unit.target.name for _, unit in units]
        self._render([name for name in names if name not in self.rendered], finds_children=False)
        return [self.rendered[name] for name in names]

    def include(self, units: Collection[tuple[Unit | None, Unit]]) -> None:
        """Further Targets that the change affects, and that no file of their own declares."""
        self.find_targets()
        self.affected += self.try_out(units)

    def _choose_action(self, name: str) -> None:
        old, new = self.base.rendering(name), self.head.rendering(name)
        if compares_as_upgrade(old, new):
            self.base.upgraded.add(name)
            self.head.upgraded.add(name)
        is_own = not self.head.units[name].target.is_declared
        self.head.rendering(name).caveats += left_uncompared(old, new, has_new_users=is_own)

    def loose_paths(self) -> tuple[frozenset[str], frozenset[str]]:
        """The files to read as they are written, in base and in head."""
        failed = {
            path
            for pair in self.affected
            if not pair.is_comparable
            for side in pair.sides
            for path in side.inputs
        }
        fine = {
            path
            for pair in self.affected
            if pair.is_comparable
            for side in pair.sides
            for path in side.inputs
        }
        fallback = self.changed & failed - fine
        # What a new Target takes over may have been deployed by hand.
        taken = {
            path
            for pair in self.affected
            if pair.head and pair.is_comparable
            for path in pair.head.inputs
        }
        old, new = self.base.workspace.contents, self.head.workspace.contents
        was_loose = self.base.unclaimed(self.changed | taken)
        # A Chart.yaml beside a manifest does not stop whoever applied that manifest.
        engulfed = (
            path
            for path in self.changed.intersection(was_loose)
            if old.has(path) and not chart_above(path, old.blob_ids)
            if (chart := chart_above(path, new.blob_ids)) and not is_helms(within(path, chart))
        )
        return fallback.union(was_loose), fallback.union(
            self.head.unclaimed(self.changed), engulfed
        )
