"""Reads files as they are written, without rendering them."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import filterfalse

from bot.ecosystems.kubernetes.sources import charts
from bot.ecosystems.kubernetes.sources.index import Index, may_hold
from bot.ecosystems.kubernetes.sources.kustomizations import Kustomizations
from bot.ecosystems.kubernetes.sources.manifests import MANIFEST_SUFFIXES
from bot.ecosystems.kubernetes.sources.stated_targets import target_of
from bot.files.contents import Contents
from bot.files.failures import NotReviewed, Reading, Unreadable, Unsupported, crash_reason
from bot.files.paths import folder_of, within
from bot.files.scope import Scope
from bot.git.repository import Blob
from bot.model import CRD, Applier, KubernetesObject, Resource, Target
from bot.model.kubernetes.provenance import Provenance

KUBECTL = Applier("kubectl", assumed=True)

_FEEDS_A_FUNCTION = "it is `local-config`, the input of a function that is not run"


class PlainFiles:
    def __init__(
        self, contents: Contents, scope: Scope, index: Index, kustomizations: Kustomizations
    ) -> None:
        self._contents = contents
        self._scope = scope
        self._index = index
        self._kustomizations = kustomizations
        self._manifests: dict[str, list[str]] = {}
        self._objects: dict[str, list[KubernetesObject]] = {}

    def objects(self, *types: str) -> list[KubernetesObject]:
        """Those in deployed files."""
        for type_ in types:
            if type_ not in self._objects:
                found = self.objects_in(self.mentioning(type_.partition(".")[0]))
                self._objects[type_] = [obj for obj in found if obj.type == type_]
        return [obj for type_ in types for obj in self._objects[type_]]

    def crds_mentioning(self, kind: str) -> list[KubernetesObject]:
        """Deployed or not."""
        paths = self._index.mentioning(self._contents, self._crd_paths, kind)
        return [obj for obj in self.objects_in(paths) if obj.type == CRD]

    def mentioning(self, kind: str) -> list[str]:
        """The deployed files that may declare a kind."""
        fitting = (paths for kinds, paths in self._by_kinds.items() if may_hold(kinds, kind))
        return sorted(path for paths in fitting for path in paths if self._scope.includes(path))

    def manifests_in(self, folder: str) -> list[str]:
        """The deployed ones that lie directly in it."""
        if folder not in self._manifests:
            below = (
                path for path in self._contents.under(folder) if path.endswith(MANIFEST_SUFFIXES)
            )
            own = (path for path in below if folder_of(path) == folder)
            self._manifests[folder] = list(filter(self._scope.includes, own))
        return self._manifests[folder]

    def objects_in(self, paths: Iterable[str]) -> list[KubernetesObject]:
        manifests = (path for path in paths if path.endswith(MANIFEST_SUFFIXES))
        return [obj for obj in self.read(manifests).resources if isinstance(obj, KubernetesObject)]

    def read(self, paths: Iterable[str]) -> Reading:
        """Patches and templates with actions are passed over, since they are not objects."""
        reading, contents, wanted = Reading(), self._contents, []
        for path in paths:
            is_readable = path.endswith(MANIFEST_SUFFIXES)
            if is_readable and path in contents.links:
                reading.failures[path] = Unsupported("the link leads to no file in the repository")
            elif is_readable and contents.has(path) and not self._kustomizations.is_input(path):
                wanted.append(path)
        for path, blob in contents.read(wanted):
            try:
                found = list(self._read_file(path, blob))
            except Unreadable as error:
                reading.failures[contents.real(path)] = error
            except Exception as error:
                reading.failures[contents.real(path)] = Unreadable(crash_reason(error))
            else:
                reading.resources += filterfalse(_is_local_config, found)
                if any(map(_is_local_config, found)):
                    reading.failures[contents.real(path)] = NotReviewed(_FEEDS_A_FUNCTION)
        return reading

    @cached_property
    def _by_kinds(self) -> dict[str, list[str]]:
        ids, kinds = self._contents.blob_ids, self._index.known.kinds
        paths = self._contents.ending_in(MANIFEST_SUFFIXES)
        unseen = (path for path in paths if ids[path] not in kinds)
        self._index.scan(self._contents, filter(self._scope.includes, unseen))
        grouped = defaultdict(list)
        for path in paths:
            grouped[kinds.get(ids[path], "")].append(path)
        return grouped

    @cached_property
    def _crd_paths(self) -> list[str]:
        paths = self._contents.ending_in(MANIFEST_SUFFIXES)
        return self._index.mentioning(self._contents, paths, CRD.partition(".")[0])

    def _read_file(self, path: str, blob: Blob) -> Iterable[Resource]:
        real, blob_ids = self._contents.real(path), self._contents.blob_ids
        assumed, made = Target(folder_of(path), KUBECTL), None
        if chart := charts.chart_above(path, blob_ids):
            part = within(path, chart).partition("/")[0]
            if part == "templates" and charts.has_actions(blob.data):
                return []
            if part in ("templates", "crds"):
                assumed = Target(chart, charts.HELM)
                made = Provenance(chart, in_crds_folder=part == "crds")
        target = target_of(path, self._scope, assumed)
        return self._index.objects(real, blob_ids[path], blob, target, made)


def _is_local_config(resource: Resource) -> bool:
    """Kustomize and kpt leave out such an object, unless the annotation says `false`."""
    mark = resource.at("metadata.annotations")["config.kubernetes.io/local-config"]
    is_marked = mark.is_set and str(mark.raw).lower() != "false"
    return is_marked and resource.target.applier.tool == "kubectl"
