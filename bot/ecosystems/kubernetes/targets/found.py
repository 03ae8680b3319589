"""The Targets of one side. Those that a rendered object declares are found level by level."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import count

from bot.ecosystems.kubernetes.gitops.context import Context
from bot.ecosystems.kubernetes.gitops.owners import unit_of
from bot.ecosystems.kubernetes.helm.installs import Install
from bot.ecosystems.kubernetes.helm.packages import RemoteChart
from bot.ecosystems.kubernetes.helmfile.targets import Helmfiles
from bot.ecosystems.kubernetes.kpt.packages import Package, package_units
from bot.ecosystems.kubernetes.rendering.units import NotRendered, OutOfReach, Rendering, Unit
from bot.ecosystems.kubernetes.sources.charts import CHART_FILE, VALUES_FILE
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.ecosystems.kubernetes.targets import assumed
from bot.ecosystems.kubernetes.targets.unseen import allowing_for_unseen, closed_folders
from bot.ecosystems.kubernetes.targets.values_files import ValuesFiles
from bot.ecosystems.kubernetes.targets.written import WrittenOwners
from bot.files.failures import crash_reason
from bot.files.paths import join
from bot.model import DEPLOYERS, KubernetesObject
from bot.tools.threads import side_by_side

_NO_CHART = RemoteChart("", "", "")
_ONLY_LISTS = {"apiVersion", "kind", "resources"}
_MAX_DEPTH = 10
_TOO_DEEP = (OutOfReach(f"it lies more than {_MAX_DEPTH} Argo CD or Flux objects deep"),)


class FoundTargets:
    def __init__(self, workspace: KubernetesWorkspace) -> None:
        self.workspace = workspace
        self.units: dict[str, Unit] = {}
        self.upgraded: set[str] = set()
        """The Targets that are installed already, so that helm renders an upgrade."""
        self._inputs: dict[tuple[object, ...], frozenset[str]] = {}
        self._claimed: set[str] | None = None
        self._has_skipped_overlays = False
        self._renderings: dict[str, Rendering] = {}
        self._deployed: dict[str, Sequence[KubernetesObject]] = {}
        self._twins: list[Unit] = []
        """Owners that a second Target deploys too. They take over if the first is withdrawn."""
        self._values_files = ValuesFiles(workspace)
        self.helmfiles = Helmfiles(workspace)
        self.written = WrittenOwners(workspace, self.inputs)

    def copy(self) -> "FoundTargets":
        """One that can find more Targets without this one changing."""
        other = copy(self)
        other.units, other._deployed = dict(self.units), dict(self._deployed)
        other._renderings, other._twins = dict(self._renderings), list(self._twins)
        other.upgraded = set(self.upgraded)
        return other

    def inputs(self, unit: Unit) -> frozenset[str]:
        if unit.recipes not in self._inputs:
            try:
                paths = {path for recipe in unit.recipes for path in recipe.inputs(self.workspace)}
            except Exception as error:
                # Its files are then read as they are written, or listed as unchecked.
                crash_reason(error)
                paths = set()
            self._inputs[unit.recipes] = frozenset(
                paths | closed_folders(self.workspace, unit, paths)
            )
        return self._inputs[unit.recipes]

    def rendering(self, name: str) -> Rendering:
        if name not in self._renderings:
            unit = self.units[name]
            try:
                rendering = unit.render(self.workspace)
            except Exception as error:
                rendering = Rendering(failure=NotRendered(crash_reason(error)))
            allowing = partial(allowing_for_unseen, self.workspace, unit, self.inputs(unit))
            upgrade = rendering.upgrade and allowing(rendering.upgrade)
            self._renderings[name] = replace(allowing(rendering), upgrade=upgrade)
        found = self._renderings[name]
        return found.upgrade or found if name in self.upgraded else found

    def claimed(self, units: Iterable[Unit] | None = None) -> set[str]:
        """The files that belong to a Target."""
        paths = set[str]().union(*map(self.inputs, self.units.values() if units is None else units))

        return self.workspace.contents.with_real(paths)

    def unclaimed(self, paths: Iterable[str]) -> list[str]:
        """Those that belong to no Target, nor to an overlay that was not looked at."""
        if self._claimed is None:
            self._claimed = self.claimed()
        claimed = self._claimed
        known, is_deployed = self.workspace.kustomizations, self.workspace.scope.includes

        def is_in_overlay(path: str) -> bool:
            return self._has_skipped_overlays and any(
                is_deployed(known.files[folder]) for folder in known.above([path])
            )

        def is_claimed(path: str) -> bool:
            return path in claimed and not self._is_only_packaged(path)

        return [path for path in paths if not is_claimed(path) and not is_in_overlay(path)]

    def _is_only_packaged(self, path: str) -> bool:
        """Whether a file only happens to lie in a chart's folder."""
        if not self.workspace.local_charts.is_stray(path):
            return False
        recipes = (recipe for unit in self.units.values() for recipe in unit.recipes)
        return not any(
            path
            in (replace(recipe, chart=_NO_CHART) if isinstance(recipe, Install) else recipe).inputs(
                self.workspace
            )
            for recipe in recipes
        )

    def add_tops(self) -> None:
        """The owners that nothing else seems to deploy, and the overlays that hold such.

        A render may show otherwise, and then `withdraw_claimed` takes them back.
        """
        known, written = self.workspace.kustomizations, self.written.units
        # An overlay may patch away the very path by which its owner claims it.
        claimed = self.workspace.contents.with_real(
            set[str]().union(*(self.inputs(unit) - self._patching(unit) for unit in written))
        )
        above = known.above(unit.place for unit in written)
        roots = assumed.root_folders(self.workspace, claimed, above)
        holders = list(assumed.kustomize_units(self.workspace, roots))
        held = self.claimed(holders).union(*(self.inputs(unit) - {unit.place} for unit in written))
        for unit in [*(unit for unit in written if unit.place not in held), *holders]:
            self._add(unit)

    def _patching(self, unit: Unit) -> set[str]:
        """The kustomizations that hold a Target's owner, unless they only list it."""
        known = self.workspace.kustomizations
        folders = known.above([unit.place])
        is_patched = any(known.data(folder).keys() - _ONLY_LISTS for folder in folders)
        return {known.files[folder] for folder in folders} if is_patched else set()

    def add_assumed(self, among: Iterable[str], paths: Collection[str]) -> None:
        """Of the kustomizations in the folders `among`, and of what else may read the paths."""
        for unit in self.helmfiles.units(paths):
            self._add(unit)
        claimed = self.claimed()
        roots = assumed.root_folders(self.workspace, claimed, among)
        overlays = list(assumed.kustomize_units(self.workspace, roots))
        self._has_skipped_overlays = True
        held = claimed | self.claimed(overlays)
        # Only a placeholder seemed to deploy these.
        orphans = (unit for unit in self.written.units if unit.place not in held)
        tops = [unit.owner for unit in self.units.values() if not unit.parent]
        for unit in [
            *(unit for unit in orphans if unit.owner not in tops),
            *overlays,
            *package_units(self.workspace, held),
            *assumed.paired_units(self.workspace, self._values_files.pairings(paths, held)),
            *assumed.chart_units(self.workspace, self._installed_charts()),
        ]:
            self._add(unit)

    def add_children(self, unit: Unit, objects: Sequence[KubernetesObject]) -> None:
        self._deployed[unit.target.name] = objects
        lineage = unit.lineage
        around = [
            obj for above in reversed(lineage) for obj in self._deployed.get(above.target.name, ())
        ]
        for obj in objects if len(lineage) <= _MAX_DEPTH else ():
            # Flux's bootstrap Kustomization, and Argo CD's root Application, deploy themselves.
            if obj.type in DEPLOYERS and not any(_is_same(above.owner, obj) for above in lineage):
                child = unit_of(Context(self.workspace, obj, unit, around))
                limit = _TOO_DEEP if len(lineage) == _MAX_DEPTH else ()
                if not self._is_sample(unit, child):
                    self._add(replace(child, recipes=child.recipes + limit))

    def _is_sample(self, parent: Unit, child: Unit) -> bool:
        """Whether an owner comes from values with which nobody installs its chart."""
        if not parent.target.alternative:
            return False
        chart, values = parent.target.alternative
        is_overridden = values == VALUES_FILE and any(
            parent.target.rivals(unit.target) for unit in self.units.values()
        )
        leads_nowhere = any(
            isinstance(recipe, OutOfReach) and recipe.is_verdict for recipe in child.recipes
        )
        return (is_overridden and leads_nowhere) or chart in self._installed_charts()

    def withdraw_claimed(self) -> set[str]:
        """Takes back the tops that a rendered owner turns out to deploy, with all below them.

        Returns the names of the Targets that are gone, or that now stand elsewhere.
        """
        before, entrances = dict(self.units), self._entrances()
        claimers, files = defaultdict(list), set(entrances.values())
        for unit in before.values():
            for path in self.inputs(unit) & files if unit.owner else ():
                claimers[path].append(unit)
        for name, entrance in entrances.items():
            live = [unit for unit in claimers[entrance] if unit.target.name in self.units]
            below = [unit for unit in live if _top_of(unit) == name]
            if below and not before[name].owner:
                self._remove(name)
                for heir in (unit.lineage[1] for unit in below):
                    self.units[heir.target.name] = replace(heir, parent=None, deploys_itself=True)
            elif len(live) > len(below):
                self._remove(name)
        return {name for name, unit in before.items() if self.units.get(name) is not unit}

    def _entrances(self) -> dict[str, str]:
        """By the name of each top, the file through which another Target would deploy it."""
        installed, found = self._installed_charts(), {}
        for name, top in self.units.items():
            if top.parent or top.deploys_itself or (top.target.is_declared and not top.owner):
                continue
            if top.owner:
                found[name] = top.place
            elif isinstance(top.recipes[0], Package):
                found[name] = [*top.recipes[0].manifests(self.workspace), ""][0]
            elif not (top.target.alternative or top.spans):
                found[name] = self.workspace.kustomizations.files[top.place]
            elif top.place in installed and not self.workspace.local_charts.is_published:
                found[name] = join(top.place, CHART_FILE)
        return found

    def _remove(self, top: str) -> None:
        for name in [name for name, unit in self.units.items() if _top_of(unit) == top]:
            del self.units[name]
            self._renderings.pop(name, None)
            self._deployed.pop(name, None)
            self.upgraded.discard(name)
        self._claimed = None
        twins, self._twins = self._twins, []
        for twin in twins:
            if twin.parent and twin.parent.target.name in self.units:
                self._add(twin)

    def _installed_charts(self) -> set[str]:
        declared = (unit for unit in self.units.values() if unit.target.is_declared)
        recipes = (recipe for unit in declared for recipe in unit.recipes)
        installs = (recipe for recipe in recipes if isinstance(recipe, Install))
        return {install.chart for install in installs if isinstance(install.chart, str)}

    def objects_as_written(self, unit: Unit) -> list[KubernetesObject]:
        """What stands in for a render that failed."""
        return self.workspace.plain.objects_in(sorted(self.inputs(unit)))

    def _add(self, unit: Unit) -> None:
        for name in _names_for(unit):
            named = replace(unit, target=replace(unit.target, name=name))
            known = self.units.setdefault(name, named)
            if known is named:
                self._claimed = None
            elif known == named and unit.parent:
                self._twins.append(unit)
            if known == named or not unit.owner:
                return


def _top_of(unit: Unit) -> str:
    return unit.lineage[0].target.name


def _names_for(unit: Unit) -> Iterator[str]:
    """Its own, and then those for namesakes in clusters that no folder's name tells apart."""
    own = unit.target.name
    yield own
    yield f"{own} from {unit.lineage[0].place}"
    if unit.parent:
        yield f"{own} from {unit.parent.target.name}"
    yield from (f"{own} #{number}" for number in count(2))


def render_together(jobs: Sequence[tuple[FoundTargets, str]]) -> None:
    for side in dict.fromkeys(side for side, _ in jobs):
        # One request to a blobless mirror, in place of one for each Target.
        paths = side.claimed(side.units[name] for other, name in jobs if other is side)
        list(side.workspace.contents.read(filter(side.workspace.contents.has, paths)))
    side_by_side(lambda job: job[0].rendering(job[1]), jobs)


def _is_same(one: KubernetesObject | None, other: KubernetesObject) -> bool:
    is_namesake = one and (one.type, one.name) == (other.type, other.name)
    return bool(one and is_namesake and one.namespace in (other.namespace, ""))
