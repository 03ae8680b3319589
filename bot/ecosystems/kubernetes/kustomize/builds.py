"""The recipe for a kustomization, with what Argo CD or Flux adds to it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple

from bot.cluster.identity import object_from
from bot.ecosystems.kubernetes.kustomize.generated import Listing, list_folder, stray_files
from bot.ecosystems.kubernetes.kustomize.overlays import overlays_of
from bot.ecosystems.kubernetes.kustomize.substitution import Variables
from bot.ecosystems.kubernetes.kustomize.writings import writings_of
from bot.ecosystems.kubernetes.rendering import kustomizing
from bot.ecosystems.kubernetes.rendering.source import RenderedSource
from bot.ecosystems.kubernetes.rendering.units import NotRendered, Rendering, Unit
from bot.ecosystems.kubernetes.sources.kustomizations import Reference, Use
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.paths import join
from bot.git.repository import MAX_FILE_BYTES
from bot.model import KubernetesObject, code
from bot.model.kubernetes.provenance import Provenance
from bot.model.text import Span, TextFile
from bot.model.values import dig


class Doubt(NamedTuple):
    sign: str
    """Text in the objects that it concerns."""
    sentence: str


@dataclass(frozen=True)
class Build:
    folder: str
    additions: str = "{}"
    """More of a kustomization, as JSON."""
    variables: Variables | None = None
    source_ignores: str | None = None
    """The patterns of a Flux source. None where the repository does not show them."""
    doubts: tuple[Doubt, ...] = ()

    def inputs(self, workspace: KubernetesWorkspace) -> Iterable[str]:
        listing = self._listing(workspace)
        return {
            *self._reach(workspace, self._root(workspace, listing))[1],
            *listing.others,
            *listing.ignore_files,
        }

    def render(self, workspace: KubernetesWorkspace, unit: Unit) -> Rendering:
        listing = self._listing(workspace)
        root = self._root(workspace, listing)
        folders, paths = self._reach(workspace, root)
        blobs = dict(workspace.contents.read(filter(workspace.contents.has, paths)))
        for path in sorted(path for path, blob in blobs.items() if blob.size > MAX_FILE_BYTES):
            raise NotRendered(
                f"{code(path)} is past the size limit of {MAX_FILE_BYTES // 2**20} MiB"
            )
        files = {path: blob.data for path, blob in blobs.items()}
        kustomizations = {folder: workspace.kustomizations.data(folder) for folder in folders} | {
            self.folder: root
        }
        gaps: list[str] = []
        for folder, data in kustomizations.items():
            kustomizations[folder] = kept = _within_reach(workspace, folder, data, gaps)
            # Left as written, its mistakes are kustomize's to find.
            if (
                kept != workspace.kustomizations.data(folder)
                or folder not in workspace.kustomizations.files
            ):
                files[_file_of(workspace, folder)] = json.dumps(kept).encode()
        build = partial(
            kustomizing.build, workspace.tools, self.folder, root.get("kind") == "Component"
        )
        try:
            made = (self._object(workspace, unit, built, kustomizations) for built in build(files))
            objects = list(filter(None, made))
        except NotRendered as failure:
            return Rendering(gaps=gaps, failure=failure)
        # An override may be meant for what was left out.
        overlays = (
            [] if gaps else overlays_of(workspace, unit, kustomizations, files, build, objects)
        )
        strays = stray_files(workspace, listing, unit.target, self.source_ignores is not None)
        return Rendering(objects, [*overlays, *strays], gaps)

    def _listing(self, workspace: KubernetesWorkspace) -> Listing:
        if self.folder in workspace.kustomizations.files:
            return Listing([], [], [])
        return list_folder(workspace, self.folder, self.source_ignores)

    def _root(self, workspace: KubernetesWorkspace, listing: Listing) -> dict[str, Any]:
        known = workspace.kustomizations
        if self.folder in known.files and known.document(self.folder) is None:
            return {}
        root = dict(known.data(self.folder))
        if self.folder not in known.files:
            root = {"resources": listing.resources}
        for key, added in json.loads(self.additions).items():
            own = root.get(key)
            if isinstance(own, list) and isinstance(added, list):
                names = [dig(image, ["name"]) for image in added] if key == "images" else []
                added = [entry for entry in own if dig(entry, ["name"]) not in names] + added
            root[key] = own | added if isinstance(own, dict) and isinstance(added, dict) else added
        return root

    def _reach(
        self, workspace: KubernetesWorkspace, root: dict[str, Any]
    ) -> tuple[list[str], set[str]]:
        known = workspace.kustomizations
        folders, paths = known.reached_from(known.references_in(root, self.folder))
        return [self.folder, *folders], paths | {_file_of(workspace, self.folder)}

    def _object(
        self,
        workspace: KubernetesWorkspace,
        unit: Unit,
        built: kustomizing.Built,
        kustomizations: dict[str, Any],
    ) -> KubernetesObject | None:
        body, faults = self.variables.applied_to(built) if self.variables else (built.body, ())
        path = (
            built.origin
            if workspace.contents.has(built.origin)
            else _file_of(workspace, self.folder)
        )
        file = workspace.contents.text(path)
        writings = partial(writings_of, workspace, unit, built, list(kustomizations))
        fallback = cache(partial(_start_of, file, unit))
        source = RenderedSource(file.path if file else unit.place, body, writings, fallback)
        obj = object_from(body, source, unit.target)
        doubt = next((sentence for sign, sentence in self.doubts if sign in built.text), "")
        return obj and replace(obj, provenance=Provenance(doubt=doubt, variable_faults=faults))


def _start_of(file: TextFile | None, unit: Unit) -> Span:
    if file is None and unit.owner:
        return unit.owner.source.locate(())
    return (file or TextFile(unit.place, "")).at(0)


def _file_of(workspace: KubernetesWorkspace, folder: str) -> str:
    return workspace.kustomizations.files.get(folder) or join(folder, "kustomization.yaml")


def _within_reach(
    workspace: KubernetesWorkspace, folder: str, data: dict[str, Any], gaps: list[str]
) -> dict[str, Any]:
    """The kustomization without what would need the network or a plug-in."""
    known, dropped = workspace.kustomizations, []
    for reference in known.references_in(data, folder):
        if reference.is_outside and not workspace.contents.has(reference.path):
            if reference.address[:1] == ("helmCharts",):
                continue
            if reference.use is not Use.OBJECTS:
                raise NotRendered(f"it reads {_outside(reference)}")
            gaps.append(f"it is built without {_outside(reference)}")
            dropped.append(reference.address)
    for address, settings in known.plugin_settings(data, folder).items():
        if plugin := next(filter(_runs_a_program, settings), None):
            gaps.append(f"it is built without the plug-in {code(plugin.get('kind'))}")
            dropped.append(address)
    kept = dict(data)
    for key in {str(address[0]) for address in dropped}:
        kept[key] = [entry for index, entry in enumerate(data[key]) if (key, index) not in dropped]
        kept.setdefault("resources", [])
    for key in ("helmCharts", "helmChartInflationGenerator"):
        if kept.pop(key, None):
            gaps.append(f"it is built without its {code(key)}")
            kept.setdefault("resources", [])
    return kept


def _runs_a_program(plugin: dict[str, Any]) -> bool:
    is_helm = plugin.get("kind") == "HelmChartInflationGenerator"
    return is_helm or plugin.get("apiVersion") != "builtin"


def _outside(reference: Reference) -> str:
    # A login or a query may hold a token.
    name = reference.text.rpartition("@")[2].partition("?")[0]
    return f"{code(name)}, which is outside the repository"
