"""The recipe for a kustomization, with what Argo CD or Flux adds to it."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple

from bot.cluster.identity import object_from
from bot.ecosystems.kubernetes.kustomize.generated import Listing, list_folder, stray_files
from bot.ecosystems.kubernetes.kustomize.inflation import inflations
from bot.ecosystems.kubernetes.kustomize.overlays import overlays_of
from bot.ecosystems.kubernetes.kustomize.staging import Staging
from bot.ecosystems.kubernetes.kustomize.substitution import Variables
from bot.ecosystems.kubernetes.kustomize.writings import writings_of
from bot.ecosystems.kubernetes.rendering import kustomizing
from bot.ecosystems.kubernetes.rendering.source import RenderedSource
from bot.ecosystems.kubernetes.rendering.units import NotRendered, Rendering, Unit
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.model import KubernetesObject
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
        known, listing = workspace.kustomizations, self._listing(workspace)
        references = known.references_in(self._root(workspace, listing), self.folder)
        folders, paths = known.reached_from(references)
        charts = (
            one for folder in [self.folder, *folders] for one in inflations(workspace, folder)
        )
        return paths.union(
            [known.file_of(self.folder), *listing.others, *listing.ignore_files],
            *(chart.install.inputs(workspace) for chart in charts),
        )

    def render(self, workspace: KubernetesWorkspace, unit: Unit) -> Rendering:
        listing, staging = self._listing(workspace), Staging(workspace, unit)
        root = self._root(workspace, listing)
        is_component = root.get("kind") == "Component"
        build = partial(kustomizing.build, workspace.tools, self.folder, is_component)
        try:
            kustomizations = staging.add(self.folder, root)
            made = (
                self._object(workspace, unit, built, list(kustomizations), staging)
                for built in build(staging.files, staging.manifests)
            )
            objects = list(filter(None, made))
        except NotRendered as failure:
            return replace(staging.rendering, failure=failure)
        rendering = replace(staging.rendering, objects=objects)
        # An override may be meant for what was left out.
        if not rendering.gaps:
            rendering.facts += overlays_of(
                workspace, unit, kustomizations, staging.files, build, objects
            )
        rendering.facts += stray_files(
            workspace, listing, unit.target, self.source_ignores is not None
        )
        return rendering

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

    def _object(
        self,
        workspace: KubernetesWorkspace,
        unit: Unit,
        built: kustomizing.Built,
        folders: list[str],
        staging: Staging,
    ) -> KubernetesObject | None:
        body, faults = self.variables.applied_to(built) if self.variables else (built.body, ())
        writings = partial(writings_of, workspace, unit, built, folders)
        printed, entry = staging.printed.get(built.origin), staging.entry_behind(built.origin)
        if printed and isinstance(inner := printed.source, RenderedSource):
            source = replace(
                inner, body=body, find_writings=lambda: [*writings(), *inner.find_writings()]
            )
        elif entry:
            place = entry.resource.source
            source = RenderedSource(
                place.path, body, writings, partial(place.locate, entry.address)
            )
        else:
            contents, own = workspace.contents, workspace.kustomizations.file_of(self.folder)
            file = contents.text(built.origin if contents.has(built.origin) else own)
            fallback = cache(partial(_start_of, file, unit))
            source = RenderedSource(file.path if file else unit.place, body, writings, fallback)
        made = printed.provenance if printed else Provenance()
        doubt = next((sentence for sign, sentence in self.doubts if sign in built.text), made.doubt)
        obj = object_from(body, source, unit.target)
        return obj and replace(obj, provenance=replace(made, doubt=doubt, variable_faults=faults))


def _start_of(file: TextFile | None, unit: Unit) -> Span:
    if file is None and unit.owner:
        return unit.owner.source.locate(())
    return (file or TextFile(unit.place, "")).at(0)
