"""Reads what a change touches on both sides, and pairs it into a Plan."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property

from bot.cluster.actions import planned
from bot.ecosystems.kubernetes.helm.images import charts_shipping
from bot.ecosystems.kubernetes.kustomize.overlays import probe_ahead
from bot.ecosystems.kubernetes.sources import charts
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.ecosystems.kubernetes.targets.comparison import Comparison
from bot.ecosystems.kubernetes.targets.leftovers import leftovers
from bot.ecosystems.kubernetes.variants.defaults import edited_defaults
from bot.ecosystems.kubernetes.variants.results import Variants
from bot.ecosystems.kubernetes.verdicts import patched_sources
from bot.ecosystems.kubernetes.verdicts.broken_targets import RENDER_FAILED, BrokenTargets
from bot.ecosystems.kubernetes.verdicts.last_releases import LastReleases
from bot.ecosystems.kubernetes.verdicts.repeated_keys import newly_repeating
from bot.files.failures import OtherToolsFile, Reading, Unreadable
from bot.files.paths import join
from bot.model import Change, Plan, PlanAction, Planned, Resource, Side
from bot.review.pairing import pair
from bot.review.unread import UnreadFiles

UNREADABLE_MANIFEST = "unreadable-manifest"

_OVERRIDE_MATCHES_NOTHING = "override-matches-nothing"
_MAY_BE_HIDDEN = "it may live on in something that was not read"


class Planner:
    def __init__(self, comparison: Comparison, last_releases: LastReleases) -> None:
        self._comparison, self.last_releases = comparison, last_releases
        self._settings = comparison.head.workspace.settings
        self._shipped = charts_shipping(comparison.head.workspace, comparison.changed)
        workspaces = comparison.base.workspace, comparison.head.workspace
        self._before, self._after = map(self._read, workspaces, comparison.loose_paths())
        self._unclaimed = leftovers(comparison, self._taken)
        self.unread_files = UnreadFiles(self._before, self._after, self._unclaimed)
        self.broken_targets = BrokenTargets(comparison)
        self.variants = Variants(comparison)

    @cached_property
    def changes(self) -> list[Change[Resource]]:
        affected = self._comparison.affected
        before = [resource for target in affected for resource in target.resources(target.base)]
        after = [resource for target in affected for resource in target.resources(target.head)]
        return pair(
            self._before.resources + before, self._after.resources + after, self._may_have_moved
        )

    def plan(self, base: Side, head: Side) -> Plan:
        hidden = dict.fromkeys(filter(self._may_be_hidden, self.changes))
        changes = [change for change in self.changes if change not in hidden]
        entries = [
            *planned(changes, base, head),
            *(
                Planned(change, PlanAction.UNKNOWN, _MAY_BE_HIDDEN)
                for change in hidden
                if change.resource.is_object
            ),
        ]
        if self._settings.is_on(_OVERRIDE_MATCHES_NOTHING):
            probe_ahead(changes)
        self.variants.explore(base, head)
        entries += self.variants.entries(list(entries))
        reported = self.unread_files.broken if self._settings.is_on(UNREADABLE_MANIFEST) else ()
        read = self._targets_by_file()
        plan = Plan(
            [*changes, *self._tried(), *self._repeating(read.keys() - self.broken_targets.paths)],
            entries,
            unchecked=[
                *self.unread_files.unchecked(reported),
                *self.broken_targets.unchecked(
                    self._settings.is_on(RENDER_FAILED), self.variants.supplied
                ),
                *self.variants.unchecked(),
                *dict.fromkeys(patched_sources.unfollowed(changes, self._comparison)),
            ],
            read=read,
            unread=frozenset({*self.unread_files.failures, *self.broken_targets.paths})
            - self._unclaimed.keys(),
            unclaimed=self._unclaimed,
            targets=frozenset(target.name for target in self._comparison.affected),
        )
        # An edit with no trace in the Plan may act on the part of a Target that was left out.
        told = set(plan.unchanged()).union(*map(plan.files_behind, plan.entries))
        return replace(plan, unread=plan.unread | (plan.read.keys() - told))

    def _tried(self) -> Iterator[Change[Resource]]:
        """What the rules judge, though nobody deploys it."""
        yield from edited_defaults(self._comparison)
        for target in [*self.variants.pairs, *self.last_releases.pairs]:
            changes = pair(target.resources(target.base), target.resources(target.head))
            yield from (change for change in changes if change.resource.is_object)

    def _repeating(self, paths: Iterable[str]) -> list[Change[Resource]]:
        base, head = (
            side.workspace.contents for side in (self._comparison.base, self._comparison.head)
        )
        return [Change(None, document) for document in newly_repeating(sorted(paths), base, head)]

    def _read(self, workspace: KubernetesWorkspace, loose: Iterable[str]) -> Reading:
        """The Resources in loose files, and the charts that hold changed files or ship them."""
        paths = workspace.contents.blob_ids
        reading = workspace.plain.read(sorted(filter(workspace.scope.includes, loose)))
        holders = filter(
            None, (charts.chart_above(path, paths) for path in self._comparison.changed)
        )
        packages = {charts.packaging_chart(folder, paths) for folder in holders}
        for folder in sorted(packages.union(self._shipped)):
            path = join(folder, charts.CHART_FILE)
            try:
                if workspace.scope.includes(path) and workspace.contents.has(path):
                    shipped = self._shipped.get(folder, ())
                    reading.resources.append(charts.read_chart(workspace, folder, shipped))
            except Unreadable as error:
                reading.failures[path] = error
        return reading

    @cached_property
    def _taken(self) -> set[str]:
        """The files that gave a Resource, or that are listed as unchecked already."""
        taken: set[str] = set()
        for side in (self._before, self._after):
            # What a Chart.yaml does shows only in a render.
            objects = (resource for resource in side.resources if not resource.is_package)
            taken.update(resource.source.path for resource in objects)
            failures = side.failures.items()
            taken.update(path for path, why in failures if not isinstance(why, OtherToolsFile))
        return taken

    def _targets_by_file(self) -> dict[str, frozenset[str]]:
        changed = self._comparison.changed
        targets = defaultdict(set, {path: set[str]() for path in self._taken & changed})
        for target in self._comparison.affected:
            for path in self._shaping(target.name) & changed:
                targets[path].add(target.name)
        return {
            path: frozenset(names) for path, names in targets.items() if path not in self._unclaimed
        }

    def _shaping(self, name: str) -> set[str]:
        """A Target's own files, its owner's, and those that feed its generators."""
        sides = self._comparison.rendered[name].sides
        inputs = {path for side in sides for path in side.inputs}
        places = {side.unit.place for side in sides if side.unit.owner}
        places = places.union(*(side.unit.shaped_by for side in sides))
        parameters = {
            obj.provenance.generated_from for side in sides for obj in side.rendering.objects
        }
        return self._comparison.head.workspace.contents.with_real(inputs | places | parameters)

    def _may_have_moved(self, old: Resource, new: Resource) -> bool:
        # A file that a Target no longer lists is not deployed by other means.
        is_lasting = not old.target.is_loose and old.target.name in self._comparison.head.units
        # A chart that nothing installs is rendered under a stand-in for the release's name.
        ways = {side.target.alternative and side.target.alternative[1] for side in (old, new)}
        return old.may_meet(new) and not (is_lasting and new.target.is_loose) and len(ways) == 1

    def _may_be_hidden(self, change: Change[Resource]) -> bool:
        return self.unread_files.may_hide(change) or self.broken_targets.may_hide(change)
