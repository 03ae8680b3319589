"""Reads files as they are written, without rendering them."""

from collections.abc import Iterable
from functools import cached_property

from bot.git.repository import Blob
from bot.model import CRD, Applier, KubernetesObject, Resource, Target
from bot.model.provenance import Provenance
from bot.readers import operators
from bot.readers.contents import Contents
from bot.readers.helm import charts
from bot.readers.index import Index
from bot.readers.kustomize.kustomizations import Kustomizations
from bot.readers.manifests import MANIFEST_SUFFIXES
from bot.readers.reading import Reading, Unreadable, Unsupported
from bot.readers.scope import Scope, folder_of, within

KUBECTL = Applier("kubectl", assumed=True)


class PlainFiles:
    def __init__(
        self, contents: Contents, scope: Scope, index: Index, kustomizations: Kustomizations
    ) -> None:
        self._contents = contents
        self._scope = scope
        self._index = index
        self._kustomizations = kustomizations
        self._objects: dict[str, list[KubernetesObject]] = {}

    def objects(self, *types: str) -> list[KubernetesObject]:
        """Those in deployed files."""
        for type_ in types:
            if type_ not in self._objects:
                found = self._mentioning(self.manifest_paths, type_.partition(".")[0])
                self._objects[type_] = [it for it in found if it.type == type_]
        return [it for type_ in types for it in self._objects[type_]]

    def crds_mentioning(self, kind: str) -> list[KubernetesObject]:
        """Deployed or not."""
        return [it for it in self._mentioning(self._crd_paths, kind) if it.type == CRD]

    def objects_in(self, paths: Iterable[str]) -> list[KubernetesObject]:
        manifests = (it for it in paths if it.endswith(MANIFEST_SUFFIXES))
        return [it for it in self.read(manifests).resources if isinstance(it, KubernetesObject)]

    def read(self, paths: Iterable[str]) -> Reading:
        """Patches and templates with actions are passed over, since they are not objects."""
        reading, contents, wanted = Reading(), self._contents, []
        for path in paths:
            is_readable = path.endswith(MANIFEST_SUFFIXES) or operators.may_be_operator(path)
            if is_readable and path in contents.links:
                reading.failures[path] = Unsupported("the link leads to no file in the repository")
            elif is_readable and contents.has(path) and not self._kustomizations.is_input(path):
                wanted.append(path)
        for path, blob in contents.read(wanted):
            try:
                reading.resources += self._read_file(path, blob)
            except Unreadable as error:
                reading.failures[contents.real(path)] = error
        return reading

    @cached_property
    def manifest_paths(self) -> list[str]:
        return list(filter(self._scope.includes, self._data_paths))

    @cached_property
    def _data_paths(self) -> list[str]:
        files = filter(self._contents.has, self._contents.blob_ids)
        return [it for it in files if it.endswith(MANIFEST_SUFFIXES)]

    @cached_property
    def _crd_paths(self) -> list[str]:
        return self._index.mentioning(self._contents, self._data_paths, [CRD.partition(".")[0]])

    def _mentioning(self, paths: list[str], kind: str) -> list[KubernetesObject]:
        return self.objects_in(self._index.mentioning(self._contents, paths, [kind]))

    def _read_file(self, path: str, blob: Blob) -> Iterable[Resource]:
        real, blob_ids = self._contents.real(path), self._contents.blob_ids
        if operators.may_be_operator(path):
            return operators.read_operator(real, blob, self._contents)
        assumed, made = Target(folder_of(path), KUBECTL), None
        if chart := charts.chart_above(path, blob_ids):
            part = within(path, chart).partition("/")[0]
            if part == "templates" and charts.has_actions(blob.data):
                return []
            if part in ("templates", "crds"):
                assumed = Target(chart, charts.HELM)
                made = Provenance(chart, in_crds_folder=part == "crds")
        target = self._scope.target(path, assumed)
        return self._index.objects(real, blob_ids[path], blob, target, made)
