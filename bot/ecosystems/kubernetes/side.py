"""One side of a review. It gathers the Resources, and answers rules' questions."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property

from bot.ecosystems.kubernetes.sources import charts
from bot.ecosystems.kubernetes.sources.plain_files import KUBECTL
from bot.ecosystems.kubernetes.targets.found import FoundTargets
from bot.ecosystems.operators.markers import read_markers
from bot.files.failures import Reading, Unreadable
from bot.files.paths import folder_of, folders_above, join
from bot.languages.yaml.source import YamlSource
from bot.model import CRD, Chart, Field, KubernetesObject, Resource, Target
from bot.model.context import Definition


class KubernetesSide:
    def __init__(
        self,
        targets: FoundTargets,
        rendered: Iterable[str] = (),
        declared: Iterable[KubernetesObject] = (),
    ) -> None:
        """`rendered` names the Targets that could be rendered on both sides.

        `declared` are the objects of Pulumi programs.
        """
        self._targets, self._workspace = targets, targets.workspace
        self._rendered = {
            it: targets.rendering(it).objects for it in rendered if it in targets.units
        }
        for obj in declared:
            self._rendered.setdefault(obj.target.name, []).append(obj)
        self.settings = self._workspace.settings
        self._objects: dict[str, list[KubernetesObject]] = {}
        self._loose: dict[str, list[KubernetesObject]] = {}
        self._definitions: dict[str, list[KubernetesObject]] = {}
        self._charts: dict[str, Chart | None] = {}

    @property
    def paths(self) -> Collection[str]:
        return self._workspace.contents.blob_ids.keys()

    def texts(self, paths: Iterable[str]) -> dict[str, str]:
        return {path: file.text for path, file in self._workspace.contents.texts(paths).items()}

    def objects(self, *types: str) -> list[KubernetesObject]:
        for type_ in set(types) - self._objects.keys():
            written = self._workspace.plain.objects(type_)
            self._objects[type_] = [
                *(it for objects in self._rendered.values() for it in objects if it.type == type_),
                *(it for it in written if it.source.path not in self._rendered_paths),
            ]
        return [it for type_ in types for it in self._objects[type_]]

    def beside(self, obj: KubernetesObject, *types: str) -> list[KubernetesObject]:
        if not obj.target.is_loose:
            found = self._rendered.get(obj.target.name, [])
        elif self._is_claimed(obj.source.path) or obj.target.applier.tool == "operator":
            # Only a part of something that was not rendered, or of what a program builds.
            found = []
        else:
            found = self._loose_in(folder_of(obj.source.path))
        return [it for it in found if not types or it.type in types]

    def deployed_by(self, deployer: KubernetesObject) -> list[KubernetesObject] | None:
        def is_its(owner: KubernetesObject | None) -> bool:
            return bool(
                owner
                and owner.identity == deployer.identity
                and owner.environment == deployer.environment
            )

        names = [name for name, unit in self._targets.units.items() if is_its(unit.owner)]
        return self._rendered.get(names[0]) if names else None

    def has_target(self, target: Target) -> bool:
        if target.is_loose:
            return bool(self._workspace.plain.manifests_in(target.name))
        return target.name in self._targets.units or target.applier.tool == "pulumi"

    def files_of(self, target: Target) -> Collection[str]:
        unit = self._targets.units.get(target.name)
        return self._targets.inputs(unit) if unit else ()

    def is_deployed(self, chart: str) -> bool:
        path, targets = join(chart, charts.CHART_FILE), self._targets
        units = (*targets.units.values(), *targets.as_written)
        return any(unit.owner and path in targets.inputs(unit) for unit in units)

    def chart(self, folder: str) -> Chart | None:
        if folder in self._workspace.local_charts.folders and folder not in self._charts:
            try:
                self._charts[folder] = self._chart(folder)
            except Unreadable:
                self._charts[folder] = None
        return self._charts.get(folder)

    def charts_using(self, folder: str) -> list[Chart]:
        local_charts = self._workspace.local_charts
        users = (
            it
            for it in local_charts.folders
            if any(
                dependency.folder_from(it) == folder for dependency in local_charts.dependencies(it)
            )
            and self._workspace.scope.includes(join(it, charts.CHART_FILE))
        )
        return list(filter(None, map(self.chart, users)))

    def kustomization_above(self, path: str) -> Resource | None:
        known = self._workspace.kustomizations
        folder = next((it for it in folders_above(path) if it in known.files), "")
        if not (document := known.document(folder)) or self._is_claimed(path):
            return None
        return Resource(
            "Kustomization", folder, document.data, YamlSource(document), Target(folder, KUBECTL)
        )

    def marker_of(self, webhook: Field) -> Resource | None:
        is_mutating = str(webhook.resource.type.startswith("Mutating")).lower()
        named = (
            it
            for it in self._markers
            if (it.name, it.at("mutating").text) == (webhook["name"].text, is_mutating)
        )
        return next(iter(webhook.resource.neighbours_among(named)), None)

    @cached_property
    def _markers(self) -> list[Resource]:
        return [
            it
            for it in read_markers(self._workspace.contents)
            if self._workspace.scope.includes(it.source.path)
        ]

    def definition_of(self, custom: KubernetesObject) -> Definition | None:
        if custom.type not in self._definitions:
            rendered = (
                it for objects in self._rendered.values() for it in objects if it.type == CRD
            )
            self._definitions[custom.type] = [
                it
                for it in [*rendered, *self._workspace.plain.crds_mentioning(custom.kind)]
                if f"{it.at('spec.names.kind').text}.{it.at('spec.group').text}" == custom.type
            ]
        copies = custom.neighbours_among(self._definitions[custom.type])
        found = (
            Definition(it, not it.target.is_loose or self._workspace.scope.includes(it.source.path))
            for it in copies
        )
        return max(found, key=lambda it: it.is_deployed, default=None)

    def read(
        self, loose: Iterable[str], changed: Iterable[str], shipped: Mapping[str, Sequence[str]]
    ) -> Reading:
        """The Resources in loose files, and the charts that hold changed files or ship them."""
        scope = self._workspace.scope
        reading = self._workspace.plain.read(sorted(filter(scope.includes, loose)))
        holders = filter(None, (charts.chart_above(path, self.paths) for path in changed))
        for folder in sorted(
            {charts.packaging_chart(it, self.paths) for it in holders} | {*shipped}
        ):
            path = join(folder, charts.CHART_FILE)
            try:
                if scope.includes(path) and self._workspace.contents.has(path):
                    reading.resources.append(self._chart(folder, shipped.get(folder, ())))
            except Unreadable as error:
                reading.failures[path] = error
        return reading

    def _chart(self, folder: str, code_paths: Sequence[str] = ()) -> Chart:
        target = self._workspace.scope.target(
            join(folder, charts.CHART_FILE), Target(folder, charts.HELM)
        )
        return charts.read_chart(self._workspace.contents, folder, target, code_paths)

    @cached_property
    def _rendered_paths(self) -> set[str]:
        units = self._targets.units
        return self._targets.claimed(units[it] for it in self._rendered if it in units)

    def _is_claimed(self, path: str) -> bool:
        return not self._targets.unclaimed([path])

    def _loose_in(self, folder: str) -> list[KubernetesObject]:
        if folder not in self._loose:
            paths = self._workspace.plain.manifests_in(folder)
            self._loose[folder] = self._workspace.plain.objects_in(self._targets.unclaimed(paths))
        return self._loose[folder]
