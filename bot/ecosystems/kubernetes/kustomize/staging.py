"""Gathers all that a build reads, since kustomize runs with no network and no helm."""

import json
import re
from copy import deepcopy
from dataclasses import replace
from itertools import count
from posixpath import basename, relpath
from typing import Any

from bot.ecosystems.kubernetes.helm.installs import Install
from bot.ecosystems.kubernetes.helm.values import as_json
from bot.ecosystems.kubernetes.kustomize.inflation import inflations
from bot.ecosystems.kubernetes.kustomize.old_syntax import modernised, uses_old_syntax
from bot.ecosystems.kubernetes.kustomize.remotes import repository_in
from bot.ecosystems.kubernetes.rendering.source import root_of
from bot.ecosystems.kubernetes.rendering.units import NotRendered, Rendering, Unit
from bot.ecosystems.kubernetes.sources.kustomizations import (
    CHART_GENERATOR,
    CHART_LISTS,
    Reference,
    Use,
)
from bot.ecosystems.kubernetes.sources.origins import shown_address
from bot.ecosystems.kubernetes.sources.unseen import closed_among, unseen_among
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.paths import ROOT, join
from bot.git.repository import MAX_FILE_BYTES
from bot.model import Field, KubernetesObject, code
from bot.model.paths import Address
from bot.model.values import dig
from bot.tools.cache import digest
from bot.tools.fetching.errors import NoSuchVersion, Unavailable

_MAX_REMOTES = 50
_CUSTOM_TYPE = re.compile(
    rb"""(?m)^apiVersion: *["']?([\w-]+\.[\w.-]+/\w+)["']?\s+kind: *["']?(\w+)"""
)


class Staging:
    def __init__(self, workspace: KubernetesWorkspace, unit: Unit) -> None:
        self._home, self._unit = workspace, unit
        self.files: dict[str, bytes] = {}
        self.rendering = Rendering()
        """What is known before the build: its gaps, and its charts' Releases."""
        self.printed: dict[str, KubernetesObject] = {}
        """What helm made, by the file that hands it to kustomize."""
        self._entries: dict[str, Field | None] = {}
        self._remotes: set[str] = set()
        self._data: set[str] = set()
        self._numbers = count()

    @property
    def manifests(self) -> set[str]:
        """The files that are read as objects, and in no other way."""
        return self.files.keys() - self._data

    def add(self, folder: str, root: dict[str, Any]) -> dict[str, Any]:
        """Returns this repository's kustomizations as they are built, outermost first."""
        return self._add(self._home, ROOT, folder, root, None)

    def entry_behind(self, path: str) -> Field | None:
        """For a file from elsewhere, the line of this repository that brings it."""
        places = (place for place in self._entries if f"{path}/".startswith(f"{place}/"))
        return self._entries.get(next(places, ""))

    def _add(
        self,
        workspace: KubernetesWorkspace,
        prefix: str,
        top: str,
        root: dict[str, Any],
        entry: Field | None,
    ) -> dict[str, Any]:
        known, contents = workspace.kustomizations, workspace.contents
        folders, paths = known.reached_from(known.references_in(root, top))
        paths.add(known.file_of(top))
        for path, blob in sorted(contents.read(filter(contents.has, paths))):
            if blob.size > MAX_FILE_BYTES:
                limit = MAX_FILE_BYTES // 2**20
                raise NotRendered(f"{code(path)} is past the size limit of {limit} MiB")
            self.files.setdefault(join(prefix, path), blob.data)
        if workspace is not self._home:
            unseen = unseen_among(contents, paths | closed_among(workspace, None, paths))
            self.rendering = self.rendering.allowing_for(unseen)
        kustomizations = {folder: known.data(folder) for folder in [top, *folders]} | {top: root}
        for folder, data in kustomizations.items():
            kustomizations[folder] = kept = self._prepared(workspace, prefix, folder, data, entry)
            references = known.references_in(kept, folder)
            self._data.update(
                join(prefix, one.path) for one in references if one.use is not Use.OBJECTS
            )
            # Left as written, its mistakes are kustomize's to find.
            if kept != known.data(folder) or folder not in known.files:
                self.files[join(prefix, known.file_of(folder))] = json.dumps(kept).encode()
        return kustomizations

    def _prepared(
        self,
        workspace: KubernetesWorkspace,
        prefix: str,
        folder: str,
        data: dict[str, Any],
        outer: Field | None,
    ) -> dict[str, Any]:
        """The kustomization without what would need the network, helm or a plug-in."""
        known, here = workspace.kustomizations, join(prefix, folder)
        document = known.document(folder) if workspace is self._home else None
        written = root_of(document, self._unit.target) if document else None
        edits: dict[Address, str | None] = {}
        for reference in known.references_in(data, folder):
            is_charts = not reference.address or reference.address[0] in CHART_LISTS
            if reference.is_outside and not (is_charts or workspace.contents.has(reference.path)):
                entry = written.at(reference.address) if written else outer
                place = self._fetched(reference, entry)
                # A generator's file keeps the key that it is given, or else its name.
                key = str(dig(data, reference.address)).removesuffix(reference.text)
                edits[reference.address] = place and key + relpath(f"/{place}", f"/{here}")
        printed = []
        for address, install in inflations(workspace, folder, self._unit.target):
            edits[address] = None
            printed += self._inflated(workspace, install, here)
        for address, settings in known.plugin_settings(data, folder).items():
            plugin = next(filter(_runs_a_program, settings), None)
            if plugin and address not in edits:
                edits[address] = None
                self.rendering.gaps.append(
                    f"it is built without the plug-in {code(plugin.get('kind'))}"
                )
        kept = _edited(data, edits)
        if printed and isinstance(kept["resources"], list):
            kept["resources"] += printed
        return modernised(kept) if self._may_be_old(workspace, kept) else kept

    def _may_be_old(self, workspace: KubernetesWorkspace, data: dict[str, Any]) -> bool:
        """Flux has had kustomize 5 since its first stable release."""
        return (
            modernised(data) != data
            and self._unit.target.applier.tool != "flux"
            and (
                workspace is not self._home
                or uses_old_syntax(workspace.repositories.sides[0], workspace.index)
            )
        )

    def _fetched(self, reference: Reference, entry: Field | None) -> str | None:
        """Where it is put. None for objects that cannot be had, without which the rest builds."""
        try:
            return self._placed(reference, entry)
        except NotRendered as lack:
            if lack.is_verdict:
                raise
            if reference.use is not Use.OBJECTS:
                raise NotRendered(f"it reads {lack.reason}") from None
            self.rendering.gaps.append(f"it is built without {lack.reason}")
            self.rendering.missed.append(self.rendering.gaps[-1])
            return None

    def _placed(self, reference: Reference, entry: Field | None) -> str:
        text, shown = reference.text, shown_address(reference.text)
        if not reference.is_remote:
            raise NotRendered(f"{shown}, which is outside the repository")
        if len(self._remotes) >= _MAX_REMOTES:
            raise NotRendered(f"{shown}, which is past the limit of {_MAX_REMOTES} addresses")
        origin = repository_in(text) if reference.use is not Use.DATA else None
        try:
            if not origin:
                place = f".remote/{digest(text)[:8]}/{_as_name(basename(text.partition('?')[0]))}"
                self.files[place] = self._home.tools.fetcher.file(text)
                self._entries[place] = entry
                self._remotes.add(text)
                return place
            there = self._home.away(self._home.repositories.contents(origin))
        except NoSuchVersion:
            raise NotRendered(
                f"there is no {origin.phrase if origin else shown}", is_verdict=True
            ) from None
        except Unavailable as error:
            raise NotRendered(f"{shown}, which is not fetched: {error}") from None
        prefix, path = f".remote/{_as_name(f'{origin.address}@{origin.revision}')}", origin.paths[0]
        self._entries.setdefault(prefix, entry)
        if text not in self._remotes:
            self._remotes.add(text)
            if path in there.kustomizations.files:
                self._add(there, prefix, path, there.kustomizations.data(path), entry)
            elif there.contents.has(path):
                self.files[join(prefix, path)] = dict(there.contents.read([path]))[path].data
            else:
                reason = f"{origin.phrase} has no kustomization in {code(path)}"
                raise NotRendered(reason, is_verdict=not there.contents.closed_above(path))
        return join(prefix, path)

    def _inflated(self, workspace: KubernetesWorkspace, install: Install, here: str) -> list[str]:
        """The files with the chart's objects, as the kustomization at `here` names them."""
        if self._unit.target.applier.tool == "flux":
            raise NotRendered("Flux does not let a kustomization run helm", is_verdict=True)
        if isinstance(install.chart, str) and install.chart not in workspace.local_charts.folders:
            reason = f"{code(install.chart)} holds no chart, and no `repo` is named"
            raise NotRendered(reason, is_verdict=not workspace.contents.closed_above(install.chart))
        if self._unit.target.applier.tool == "argo-cd" and not install.cluster.apis:
            # Argo CD tells helm of the cluster's APIs, which must serve what is applied beside it.
            install = replace(install, cluster=install.cluster._replace(apis=self._apis_in_use()))
        made = install.render(workspace, self._unit)
        is_ours, failure = workspace is self._home, made.failure
        self.rendering.extend(
            Rendering(facts=made.facts if is_ours else [], gaps=made.gaps, caveats=made.caveats)
        )
        if failure and failure.is_verdict:
            raise failure if is_ours else NotRendered(failure.reason, is_verdict=True)
        if failure:
            self.rendering.gaps.append(failure.reason)
            self.rendering.missed.append(failure.reason)
        names = []
        for obj in made.objects:
            # Kustomize names the file in a complaint.
            names.append(f".helm/{next(self._numbers)}/{_as_name(f'{install.release}-chart')}.json")
            self.files[path := join(here, names[-1])] = as_json(obj.body).encode()
            if is_ours:
                self.printed[path] = obj
        return names

    def _apis_in_use(self) -> tuple[str, ...]:
        found = (pair for data in self.files.values() for pair in _CUSTOM_TYPE.findall(data))
        names = (name for version, kind in found for name in (version, b"/".join([version, kind])))
        return tuple(sorted({name.decode() for name in names if b".k8s.io/" not in name}))


def _edited(data: dict[str, Any], edits: dict[Address, str | None]) -> dict[str, Any]:
    """None takes an item out of its list."""
    if not edits:
        return data
    kept = deepcopy(data)
    for address, text in sorted(edits.items(), reverse=True):
        if text is None:
            del dig(kept, address[:-1])[address[-1]]
        else:
            dig(kept, address[:-1])[address[-1]] = text
    return kept | {"resources": kept.get("resources") or []}


def _as_name(text: str) -> str:
    return re.sub(r"[^\w.@-]+|\.\.+|^\.?$", "_", text)[-200:]


def _runs_a_program(plugin: dict[str, Any]) -> bool:
    return plugin.get("kind") == CHART_GENERATOR or plugin.get("apiVersion") != "builtin"
