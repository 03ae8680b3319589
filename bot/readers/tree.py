"""One side of a review. It hands each file to its reader, and answers rules' questions."""

from collections.abc import Collection, Iterable
from functools import cached_property
from posixpath import basename

from bot.git.repository import Blob
from bot.git.snapshot import Snapshot
from bot.model import CRD, Applier, KubernetesObject, Resource, Settings, Target
from bot.model.context import Definition
from bot.readers import helm, programs
from bot.readers.files import read_texts
from bot.readers.index import Index
from bot.readers.kustomize import KUSTOMIZATION_FILES, build_inputs
from bot.readers.manifests import MANIFEST_SUFFIXES
from bot.readers.reading import Reading, Unreadable, Unsupported
from bot.readers.scope import Scope, folder_of, folders_above, join, within

_KUBECTL = Applier("kubectl", assumed=True)
_NOT_RENDERED = "Helm templates are not rendered"
_NOT_BUILT = "Kustomize overlays are not built, so only their plain manifests are checked"


class Tree:
    def __init__(self, snapshot: Snapshot, settings: Settings, scope: Scope, index: Index) -> None:
        self.snapshot = snapshot
        self.settings = settings
        self._scope = scope
        self._index = index
        self._objects: dict[str, list[KubernetesObject]] = {}
        self._definitions: dict[str, list[KubernetesObject]] = {}

    @property
    def paths(self) -> Collection[str]:
        return self.snapshot.blob_ids.keys()

    def texts(self, paths: Iterable[str]) -> dict[str, str]:
        return {file.path: file.text for file in read_texts(self.snapshot, paths)}

    def objects(self, *types: str) -> list[KubernetesObject]:
        for type_ in types:
            if type_ not in self._objects:
                kind = type_.partition(".")[0]
                paths = self._index.mentioning(self.snapshot, self._manifest_paths, [kind])
                found = self._read_files(paths).resources
                self._objects[type_] = [
                    it for it in found if isinstance(it, KubernetesObject) and it.type == type_
                ]
        return [it for type_ in types for it in self._objects[type_]]

    def definition_of(self, custom: KubernetesObject) -> Definition | None:
        if custom.type not in self._definitions:
            paths = self._index.mentioning(self.snapshot, self._crd_paths, [custom.kind])
            self._definitions[custom.type] = [
                it
                for it in self._read_files(paths).resources
                if isinstance(it, KubernetesObject)
                and it.type == CRD
                and f"{it.at('spec.names.kind').text}.{it.at('spec.group').text}" == custom.type
            ]
        copies = custom.neighbours_among(self._definitions[custom.type])
        found = (Definition(it, self._scope.includes(it.source.path)) for it in copies)
        return max(found, key=lambda it: it.is_deployed, default=None)

    def read(self, changed: Iterable[str]) -> Reading:
        """The Resources that a change to these paths can touch."""
        paths = [path for path in changed if self._scope.includes(path) or self._is_template(path)]
        reading = self._read_files([path for path in paths if path in self.paths])
        reading.extend(self._read_charts(paths))
        return reading

    @cached_property
    def _data_paths(self) -> list[str]:
        files = (it for it in self.paths if it not in self.snapshot.links)
        return [it for it in files if it.endswith(MANIFEST_SUFFIXES)]

    @cached_property
    def _manifest_paths(self) -> list[str]:
        return list(filter(self._scope.includes, self._data_paths))

    @cached_property
    def _crd_paths(self) -> list[str]:
        return self._index.mentioning(self.snapshot, self._data_paths, [CRD.partition(".")[0]])

    def _is_template(self, path: str) -> bool:
        """A deployed chart ships all its templates, those in `templates/tests` too."""
        chart = helm.chart_above(path, self.paths)
        return (
            chart is not None
            and helm.is_template(within(path, chart))
            and self._scope.includes(join(chart, helm.CHART_FILE))
            and not self._scope.is_skipped(path)
        )

    def _read_files(self, paths: list[str]) -> Reading:
        reading = Reading()
        patches = self._kustomize_inputs(paths)
        wanted = []
        for path in paths:
            if path in patches or basename(path) in KUSTOMIZATION_FILES:
                reading.failures[folder_of(path)] = Unsupported(_NOT_BUILT)
            if path in patches or not self._may_declare(path):
                continue
            if path in self.snapshot.links:
                reading.failures[path] = Unsupported("symbolic links are not followed")
            else:
                wanted.append(path)
        for path, blob in self.snapshot.read(wanted):
            chart = helm.chart_above(path, self.paths)
            if chart and helm.is_template(within(path, chart)) and helm.has_actions(blob.data):
                reading.failures[chart] = Unsupported(_NOT_RENDERED)
                continue
            try:
                reading.resources += self._read_file(path, blob, chart)
            except Unreadable as error:
                reading.failures[path] = error
        return reading

    def _may_declare(self, path: str) -> bool:
        return path.endswith((*MANIFEST_SUFFIXES, ".tpl")) or programs.may_be_program(path)

    def _read_file(self, path: str, blob: Blob, chart: str | None) -> Iterable[Resource]:
        if programs.may_be_program(path):
            return programs.read_program(path, blob, self.paths)
        if not path.endswith(MANIFEST_SUFFIXES):
            return []
        if chart and within(path, chart).startswith(("templates/", "crds/")):
            assumed = helm.chart_target(chart)
        else:
            assumed = Target(folder_of(path), _KUBECTL)
        target = self._scope.target(path, assumed)
        return self._index.objects(path, self.snapshot.blob_ids[path], blob, target)

    def _kustomize_inputs(self, paths: Iterable[str]) -> set[str]:
        # Kustomize loads files only from a kustomization's own folder and those below it.
        folders = {folder for path in paths for folder in folders_above(path)}
        candidates = (join(folder, name) for folder in folders for name in KUSTOMIZATION_FILES)
        return set().union(*map(build_inputs, read_texts(self.snapshot, candidates)))

    def _read_charts(self, paths: list[str]) -> Reading:
        reading = Reading()
        charts = {path: chart for path in paths if (chart := helm.chart_above(path, self.paths))}
        for folder in sorted({helm.packaging_chart(it, self.paths) for it in charts.values()}):
            chart_file = join(folder, helm.CHART_FILE)
            target = self._scope.target(chart_file, helm.chart_target(folder))
            try:
                reading.resources.append(helm.read_chart(self.snapshot, folder, target))
            except Unreadable as error:
                reading.failures[chart_file] = error
        for path, chart in charts.items():
            if helm.is_values(within(path, chart)):
                reading.failures[chart] = Unsupported(_NOT_RENDERED)
        return reading
