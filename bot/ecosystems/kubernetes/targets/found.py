"""The Targets of one side. Those that a rendered object declares are found level by level."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from itertools import count

from bot.ecosystems.kubernetes.gitops.application_sets import application_set_unit
from bot.ecosystems.kubernetes.gitops.applications import application_unit
from bot.ecosystems.kubernetes.gitops.context import Context
from bot.ecosystems.kubernetes.gitops.flux_kustomizations import flux_kustomization_unit
from bot.ecosystems.kubernetes.gitops.helm_releases import helm_release_unit
from bot.ecosystems.kubernetes.helm.installs import Install
from bot.ecosystems.kubernetes.helm.packages import RemoteChart
from bot.ecosystems.kubernetes.rendering.units import NotRendered, OutOfReach, Rendering, Unit
from bot.ecosystems.kubernetes.sources.charts import chart_above
from bot.ecosystems.kubernetes.sources.plain_files import KUBECTL
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.ecosystems.kubernetes.targets import assumed
from bot.ecosystems.kubernetes.targets.unseen import allowing_for_unseen, closed_folders
from bot.files.failures import crash_reason
from bot.model import (
    APPLICATION,
    APPLICATION_SET,
    DEPLOYERS,
    FLUX_KUSTOMIZATION,
    HELM_RELEASE,
    KubernetesObject,
)

_UNIT_OF: dict[str, Callable[[Context], Unit]] = {
    FLUX_KUSTOMIZATION: flux_kustomization_unit,
    HELM_RELEASE: helm_release_unit,
    APPLICATION: application_unit,
    APPLICATION_SET: application_set_unit,
}
_PARENT_KINDS = ("Kustomization", "Application", "ApplicationSet")
_DECLARES = re.compile(r"""apiVersion["']?:\s*["']?(kustomize\.toolkit\.fluxcd|argoproj)\.io/""")
_NO_CHART = RemoteChart("", "", "")
_MAX_DEPTH = 10
_MAX_THREADS = 8
_TOO_DEEP = (OutOfReach(f"it lies more than {_MAX_DEPTH} Argo CD or Flux objects deep"),)


class FoundTargets:
    def __init__(self, workspace: KubernetesWorkspace) -> None:
        self.workspace = workspace
        self.units: dict[str, Unit] = {}
        self.upgraded: set[str] = set()
        """The Targets that are installed already, so that helm renders an upgrade."""
        self._inputs: dict[tuple[object, ...], frozenset[str]] = {}
        self._claimed: tuple[int, set[str]] = 0, set()
        self._has_skipped_overlays = False
        self._renderings: dict[str, Rendering] = {}
        self._deployed: dict[str, Sequence[KubernetesObject]] = {}

    def copy(self) -> "FoundTargets":
        """One that can find more Targets without this one changing. They share their renders."""
        other = copy(self)
        other.units, other._deployed = dict(self.units), dict(self._deployed)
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
        if self._claimed[0] != len(self.units):
            self._claimed = len(self.units), self.claimed()
        known, is_deployed = self.workspace.kustomizations, self.workspace.scope.includes

        def is_in_overlay(path: str) -> bool:
            return self._has_skipped_overlays and any(
                is_deployed(known.files[it]) for it in known.above([path])
            )

        def is_claimed(path: str) -> bool:
            return path in self._claimed[1] and not self._is_only_packaged(path)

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

    @cached_property
    def as_written(self) -> list[Unit]:
        """The Target of each Argo CD or Flux object, before anything has patched that object."""
        workspace = self.workspace
        units = [
            _unit_of(Context(workspace, owner)) for owner in workspace.plain.objects(*DEPLOYERS)
        ]
        known = workspace.kustomizations
        listed = (path for path in known.users if not workspace.scope.includes(path))
        reached = {
            path
            for used in listed
            if any(workspace.scope.includes(known.files[folder]) for folder in known.above([used]))
            for path in (
                known.reached_from(known.references(used))[1] if used in known.files else [used]
            )
        }
        seen, fresh = set[str](), units
        while paths := self._set_aside(reached.union(*map(self.inputs, fresh)) - seen):
            seen.update(paths)
            owners = (obj for obj in workspace.plain.objects_in(paths) if obj.type in DEPLOYERS)
            fresh = [_unit_of(Context(workspace, owner)) for owner in owners]
            units = units + fresh
        return units

    def _set_aside(self, paths: Iterable[str]) -> list[str]:
        """What an applier reaches is deployed, whatever its folder is called."""
        scope, contents = self.workspace.scope, self.workspace.contents
        return sorted(
            path
            for path in paths
            if not (scope.includes(path) or scope.is_skipped(path))
            and contents.has(path)
            and not chart_above(path, contents.blob_ids)
        )

    def add_tops(self) -> None:
        """The Argo CD and Flux objects that nothing else deploys, and overlays that hold such."""
        above = self.workspace.kustomizations.above(it.place for it in self.as_written)
        roots = assumed.root_folders(self.workspace, self.claimed(self.as_written), above)
        holders = list(assumed.kustomize_units(self.workspace, roots))
        held = self.claimed(holders).union(
            *(self.inputs(it) - {it.place} for it in self.as_written)
        )
        for unit in [*(it for it in self.as_written if it.place not in held), *holders]:
            self._add(unit)

    def add_assumed(self, among: Iterable[str] | None = None) -> None:
        """`among` are the folders of the kustomizations to look at, where that is not all."""
        recipes = (recipe for it in self.units.values() for recipe in it.recipes)
        deployed = {
            it.chart for it in recipes if isinstance(it, Install) and isinstance(it.chart, str)
        }
        roots = assumed.root_folders(self.workspace, self.claimed(), among)
        self._has_skipped_overlays = among is not None
        for unit in [
            *assumed.kustomize_units(self.workspace, roots),
            *assumed.chart_units(self.workspace, deployed),
        ]:
            self._add(unit)

    def add_children(self, unit: Unit, objects: Sequence[KubernetesObject]) -> None:
        self._deployed[unit.target.name] = objects
        lineage = unit.lineage
        around = [obj for it in reversed(lineage) for obj in self._deployed.get(it.target.name, ())]
        for obj in objects if len(lineage) <= _MAX_DEPTH else ():
            # Flux's bootstrap Kustomization, and Argo CD's root Application, deploy themselves.
            is_above = any(it.owner and _is_same(it.owner, obj) for it in lineage)
            if obj.type in _UNIT_OF and not is_above:
                child = _unit_of(Context(self.workspace, obj, unit, around))
                limit = _TOO_DEEP if len(lineage) == _MAX_DEPTH else ()
                self._add(replace(child, recipes=child.recipes + limit))

    def objects_as_written(self, unit: Unit) -> list[KubernetesObject]:
        """What stands in for a render that failed."""
        return self.workspace.plain.objects_in(sorted(self.inputs(unit)))

    def may_declare_targets(self, unit: Unit) -> bool:
        """Other than those of HelmReleases, which claim no files that matter unless they change."""
        if unit.owner and unit.owner.type == APPLICATION_SET:
            return True
        return not self.declaring_files.isdisjoint(self.inputs(unit))

    @cached_property
    def declaring_files(self) -> set[str]:
        paths = {path for it in _PARENT_KINDS for path in self.workspace.plain.mentioning(it)}
        texts = self.workspace.contents.texts(
            paths.difference(self.workspace.kustomizations.files.values())
        )
        reached = (unit.owner for unit in self.as_written if unit.owner)
        return {
            *(path for path, file in texts.items() if _DECLARES.search(file.text)),
            *(owner.source.path for owner in reached if owner.kind in _PARENT_KINDS),
        }

    def _add(self, unit: Unit) -> None:
        for name in _names_for(unit):
            named = replace(unit, target=replace(unit.target, name=name))
            if self.units.setdefault(name, named) == named or not unit.owner:
                return


def _names_for(unit: Unit) -> Iterator[str]:
    """Its own, and then those for namesakes in clusters that no folder's name tells apart."""
    own = unit.target.name
    yield own
    yield f"{own} from {unit.lineage[0].place}"
    if unit.parent:
        yield f"{own} from {unit.parent.target.name}"
    yield from (f"{own} #{number}" for number in count(2))


def render_together(jobs: Sequence[tuple[FoundTargets, str]]) -> None:
    from concurrent.futures import ThreadPoolExecutor

    for side in dict.fromkeys(side for side, _ in jobs):
        # One request to a blobless mirror, in place of one for each Target.
        paths = side.claimed(side.units[name] for other, name in jobs if other is side)
        list(side.workspace.contents.read(filter(side.workspace.contents.has, paths)))
    # One more than there are cores keeps them busy while a thread waits for the interpreter.
    with ThreadPoolExecutor(min((os.cpu_count() or 1) + 1, _MAX_THREADS)) as pool:
        list(pool.map(lambda job: job[0].rendering(job[1]), jobs))


def _unit_of(context: Context) -> Unit:
    try:
        return _UNIT_OF[context.owner.type](context)
    except Exception as error:
        return context.unit(KUBECTL, [OutOfReach(crash_reason(error))])


def _is_same(one: KubernetesObject, other: KubernetesObject) -> bool:
    is_near = one.namespace == other.namespace or not one.namespace
    return (one.type, one.name) == (other.type, other.name) and is_near
