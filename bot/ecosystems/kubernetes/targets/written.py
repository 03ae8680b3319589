"""What the files say of Argo CD and Flux objects, before anything is rendered.

Only a render shows what such an owner deploys. This tells which renders are worth their cost.
"""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, cached_property
from posixpath import basename

from bot.ecosystems.kubernetes.gitops.context import Context
from bot.ecosystems.kubernetes.gitops.owners import unit_of
from bot.ecosystems.kubernetes.helm.installs import Install
from bot.ecosystems.kubernetes.helm.values import InlineValues
from bot.ecosystems.kubernetes.rendering.units import Unit
from bot.ecosystems.kubernetes.sources import charts
from bot.ecosystems.kubernetes.sources.index import COMPUTED_KIND
from bot.ecosystems.kubernetes.sources.manifests import MANIFEST_SUFFIXES
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.paths import folder_of, join
from bot.model import APPLICATION_SET, DEPLOYERS, HELM_RELEASE, RESOURCE_SET, KubernetesObject

_PARENT_KINDS = ("Kustomization", "Application", "ApplicationSet", "ResourceSet")
_RELEASE_KIND = "HelmRelease"
_GROUP = re.compile(r"\b((kustomize|helm)\.toolkit\.fluxcd|argoproj|fluxcd\.controlplane)\.io/v\d")
_COMPUTED_GROUP = re.compile(r"""apiVersion["']?\s*:\s*["']?(\{\{|\$\{)""")
_FEEDS_A_RELEASE = re.compile(r"ConfigMap|\w+\.source\.toolkit\.fluxcd\.io")
_ARGO_SOURCE = re.compile(r"\brepoURL\b")


class WrittenOwners:
    def __init__(
        self, workspace: KubernetesWorkspace, inputs: Callable[[Unit], frozenset[str]]
    ) -> None:
        self._workspace, self._inputs = workspace, inputs
        self._is_set_aside = cache(self._is_passed_over)
        self.may_declare_targets = cache(self._may_declare_targets)

    @cached_property
    def units(self) -> list[Unit]:
        """The Target of each owner, before anything has patched it. It may be a placeholder."""
        workspace, known = self._workspace, self._workspace.kustomizations
        units = [
            unit_of(Context(workspace, owner)) for owner in workspace.plain.objects(*DEPLOYERS)
        ]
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
        # What an applier reaches is deployed, whatever its folder is called.
        while paths := self._set_aside(reached.union(*map(self._inputs, fresh)) - seen):
            seen.update(paths)
            fresh = [unit_of(Context(workspace, owner)) for owner in self._owners_in(paths)]
            units = units + fresh
        return units

    @cached_property
    def declaring_files(self) -> set[str]:
        """Those that may give an owner.

        A plain HelmRelease is left out, since it claims no files that matter unless they change.
        """
        found = {*self._spelling_owners()}
        for unit in self.units:
            is_release = unit.owner and unit.owner.type == HELM_RELEASE
            is_idle = found.isdisjoint(self._inputs(unit)) and not self._has_argo_values(unit)
            if not (is_release and is_idle):
                found.add(unit.place)
        return found

    def chart_names(self, paths: Collection[str]) -> set[str]:
        """Of the folders of the charts that take one of the files, or that hold owners."""
        if not self._release_files:
            return set()
        local_charts, telling = self._workspace.local_charts, self.declaring_files.union(paths)
        return {
            basename(folder)
            for folder in local_charts.folders
            if local_charts.inputs(folder) & telling
        }

    def release_parts(self, paths: Collection[str]) -> set[str]:
        """The names by which a HelmRelease would take a chart, a source or values in the files."""
        if not self._release_files:
            return set()
        workspace = self._workspace
        objects = workspace.plain.objects_in(paths)
        values = (
            path
            for path in filter(
                workspace.contents.has, {*paths} - {obj.source.path for obj in objects}
            )
            if path.endswith(MANIFEST_SUFFIXES) and not workspace.kustomizations.is_input(path)
            if not charts.chart_above(path, workspace.contents.blob_ids)
        )
        return {
            *self.chart_names(paths),
            *map(basename, values),
            *(obj.name for obj in objects if _FEEDS_A_RELEASE.fullmatch(obj.type)),
        }

    def may_point_a_release_at(self, unit: Unit, names: Collection[str]) -> bool:
        """Whether a Target holds a HelmRelease, and its patches or variables hold such a name."""
        inputs, known = self._inputs(unit), self._workspace.kustomizations
        if not names or inputs.isdisjoint(self._release_files):
            return False
        # A replacement copies its value from any object.
        has_replacements = any("replacements" in known.data(folder_of(path)) for path in inputs)
        patches = (path for path in inputs if has_replacements or known.is_input(path))
        texts = [file.text for file in self._workspace.contents.texts(patches).values()]
        words = re.findall(r"[\w.-]+", " ".join([repr(unit.recipes), *texts]).replace("\\n", " "))
        return not set(words).isdisjoint(names)

    def _may_declare_targets(self, unit: Unit) -> bool:
        inputs = self._inputs(unit)
        return bool(
            (unit.owner and unit.owner.type in (APPLICATION_SET, RESOURCE_SET))
            or not inputs.isdisjoint(self.declaring_files)
            or self._has_argo_values(unit)
            or any(
                owner.kind in _PARENT_KINDS for owner in self._owners_in(self._set_aside(inputs))
            )
        )

    def _spelling_owners(self) -> Iterator[str]:
        """By their text, which finds templates and values too."""
        workspace, contents = self._workspace, self._workspace.contents
        helpers = contents.ending_in((".tpl",))

        def mentioning(*kinds: str) -> set[str]:
            return {
                path
                for kind in kinds
                for paths in (
                    workspace.plain.mentioning(kind),
                    workspace.index.mentioning(contents, helpers, kind),
                )
                for path in paths
            }.difference(workspace.kustomizations.files.values())

        releases = mentioning(_RELEASE_KIND)
        named = mentioning(*_PARENT_KINDS)
        named.update(path for path in releases if charts.chart_above(path, contents.blob_ids))
        for path, file in contents.texts(named | mentioning(COMPUTED_KIND)).items():
            if _GROUP.search(file.text) or (path in named and _COMPUTED_GROUP.search(file.text)):
                yield path

    def _has_argo_values(self, unit: Unit) -> bool:
        """A chart from elsewhere, such as `argocd-apps`, makes Applications from its values."""
        texts, paths = [], []
        for install in (recipe for recipe in unit.recipes if isinstance(recipe, Install)):
            if isinstance(install.chart, str):
                if not self._workspace.local_charts.dependencies(install.chart):
                    continue
                paths.append(join(install.chart, charts.VALUES_FILE))
            texts += [layer.text for layer in install.values if isinstance(layer, InlineValues)]
            paths += [layer.path for layer in install.values if not isinstance(layer, InlineValues)]
        texts += [file.text for file in self._workspace.contents.texts(paths).values()]
        return any(map(_ARGO_SOURCE.search, texts))

    @cached_property
    def _release_files(self) -> set[str]:
        return {unit.place for unit in self.units if unit.owner and unit.owner.type == HELM_RELEASE}

    def _owners_in(self, paths: Iterable[str]) -> list[KubernetesObject]:
        return [obj for obj in self._workspace.plain.objects_in(paths) if obj.type in DEPLOYERS]

    def _set_aside(self, paths: Iterable[str]) -> list[str]:
        return sorted(filter(self._is_set_aside, paths))

    def _is_passed_over(self, path: str) -> bool:
        scope, contents = self._workspace.scope, self._workspace.contents
        return (
            not (scope.includes(path) or scope.is_skipped(path))
            and contents.has(path)
            and not charts.chart_above(path, contents.blob_ids)
        )
