"""Which files and Targets may make an object of some kind, told without rendering them."""

import re
from functools import cache, cached_property

from bot.ecosystems.kubernetes.helm.installs import Install
from bot.ecosystems.kubernetes.rendering.units import OutOfReach, Remarks, Unit
from bot.ecosystems.kubernetes.sources.kustomizations import CHART_LISTS, Use
from bot.ecosystems.kubernetes.targets.found import FoundTargets
from bot.files.paths import join

_GENERATORS = {"ConfigMap": "configMapGenerator", "Secret": "secretGenerator"}
_BRINGS_OBJECTS = (*CHART_LISTS, "generators")
_COMPUTED_KIND = re.compile(r"""(?m)^[ -]{0,4}["']?kind["']?:\s*["']?(\{\{|\$\{)""")
_NOT_LOOKED_INTO = (".tgz", ".jsonnet")


class Signs:
    def __init__(self, targets: FoundTargets) -> None:
        self._targets, self._workspace = targets, targets.workspace
        self.naming = cache(self._naming)
        self.is_opaque = cache(self._is_opaque)

    def _naming(self, kind: str) -> frozenset[str]:
        """The files that spell out the kind or generate it, and those that install such a file."""
        workspace, targets = self._workspace, self._targets
        contents = workspace.contents
        taken = targets.claimed([*targets.units.values(), *targets.written.units])
        paths = {
            *workspace.plain.mentioning(kind),
            *workspace.index.mentioning(contents, list(filter(contents.has, taken)), kind),
        }
        if generator := _GENERATORS.get(kind):
            files = contents.texts(workspace.kustomizations.files.values())
            paths.update(path for path, file in files.items() if generator in file.text)
        installers = (unit for unit in targets.written.units if targets.inputs(unit) & paths)
        return frozenset(paths.union([unit.place for unit in installers]))

    @cached_property
    def opaque_files(self) -> frozenset[str]:
        """Those that bring in objects which no file here spells out."""
        known = self._workspace.kustomizations
        remote = (
            path
            for folder, path in known.files.items()
            if any(key in known.data(folder) for key in _BRINGS_OBJECTS)
            or any(
                reference.is_outside or self._workspace.contents.closed_above(reference.path)
                for reference in known.references(folder)
                if reference.use is Use.OBJECTS
            )
        )
        owners = (unit.place for unit in self._targets.written.units if self.is_opaque(unit))
        return frozenset({*remote, *owners, *self._targets.helmfiles.tops})

    def _is_opaque(self, unit: Unit) -> bool:
        inputs, closed = self._targets.inputs(unit), self._workspace.contents.closed
        if any(path.endswith(_NOT_LOOKED_INTO) or path in closed for path in inputs):
            return True
        return any(
            isinstance(recipe, OutOfReach)
            or (isinstance(recipe, Remarks) and recipe.gaps)
            or (isinstance(recipe, Install) and self._is_opaque_install(recipe))
            for recipe in unit.recipes
        )

    def _is_opaque_install(self, install: Install) -> bool:
        if not isinstance(install.chart, str) or install.unseen_values:
            return True
        local_charts, contents = self._workspace.local_charts, self._workspace.contents
        files = contents.texts(local_charts.inputs(install.chart))
        return any(_COMPUTED_KIND.search(file.text) for file in files.values()) or any(
            not (dependency.folder_from(folder) or local_charts.stand_in(dependency))
            and not contents.under(join(folder, f"charts/{dependency.name}"))
            for folder in local_charts.folders
            if join(folder, "Chart.yaml") in files
            for dependency in local_charts.dependencies(folder)
        )
