"""Finds the helmfiles that a change concerns, and makes a Target of each release."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache, cached_property
from typing import Any

from bot.ecosystems.kubernetes.helmfile.releases import Releases
from bot.ecosystems.kubernetes.helmfile.states import DEFAULT, StateReader, lock_file_of
from bot.ecosystems.kubernetes.helmfile.templates import Templates
from bot.ecosystems.kubernetes.rendering.units import NotRendered, OutOfReach, Remarks, Unit
from bot.ecosystems.kubernetes.sources import charts
from bot.ecosystems.kubernetes.sources.index import HELMFILE_KIND
from bot.ecosystems.kubernetes.sources.origins import shown_address
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.paths import ROOT, folder_of, join
from bot.model import Target
from bot.model.target import environment_of
from bot.model.values import as_list, dig, mapping

_MAX_DEPTH = 5
_SUFFIXES = (".yaml", ".yml", ".gotmpl")
_NAMED = re.compile(r"(^|/)helmfile([^/]*|(\.d|s)?/[^/]+)\.(ya?ml|gotmpl)$")
_DEPLOYS = re.compile(r"(?:^|[\r\n])(releases|helmfiles):")
_OPEN_PART = re.compile(r"\{\{.*?\}\}+|%[sv]")
_PATH = re.compile(r"[\w.*/-]*[./][\w.*/-]*\w")


class Helmfiles:
    def __init__(self, workspace: KubernetesWorkspace) -> None:
        self._workspace, self._contents = workspace, workspace.contents
        self._reach, self._named, self._of = (
            cache(self._reached),
            cache(self._named_in),
            cache(self._units),
        )
        self._templates = Templates(workspace, self._reach)

    @cached_property
    def tops(self) -> list[str]:
        """Those that no other lists."""
        paths = (path for path in self._contents.ending_in(_SUFFIXES) if "helmfile" in path)
        named = filter(self._workspace.scope.includes, filter(_NAMED.search, paths))
        files = self._contents.texts([*named, *self._workspace.plain.mentioning(HELMFILE_KIND)])
        found = {path for path, file in files.items() if _DEPLOYS.search(file.text)}
        listed = {other for path in found for other in self._named(path) if other != path}
        return sorted(found - listed or found)

    def units(self, paths: Collection[str]) -> list[Unit]:
        """Of those that may read one of the paths."""
        tops = (top for top in self.tops if not self._reach(top).isdisjoint(paths))
        return [unit for top in tops for unit in self._of(top)]

    def _reached(self, top: str) -> set[str]:
        """All that a file may read, as far as its text tells. It errs towards more."""
        found, queue = {top, lock_file_of(top)}, [top]
        for path in queue:
            fresh = (self._named(path) | self._named(path, folder_of(top))) - found
            found |= fresh
            queue += (one for one in fresh if self._may_name_more(one))
        return found

    def _may_name_more(self, path: str) -> bool:
        is_charts = charts.chart_above(path, self._contents.blob_ids)
        file = (
            self._contents.text(path)
            if path.endswith((*_SUFFIXES, ".tpl")) and not is_charts
            else None
        )
        return bool(file and "\nkind:" not in f"\n{file.text}")

    def _named_in(self, path: str, folder: str | None = None) -> set[str]:
        contents, found = self._contents, set[str]()
        file = contents.text(path)
        text = re.sub(r"(?m)^\s*#.*", "", file.text) if file else ""
        for name in set(_PATH.findall(f"{_OPEN_PART.sub('*', text)} {text.replace('%s', '*')}")):
            pattern = join(folder or folder_of(path), name)
            if pattern in self._workspace.local_charts.folders:
                found |= self._workspace.local_charts.inputs(pattern)
            elif "*" in pattern:
                below = contents.under(pattern.partition("*")[0].rpartition("/")[0] or ROOT)
                found.update(
                    one
                    for one in below
                    if fnmatchcase(one, pattern) or fnmatchcase(folder_of(one), pattern)
                )
            elif contents.has(pattern) or pattern.endswith(_SUFFIXES):
                found.add(pattern)
        return found

    def _units(self, top: str) -> list[Unit]:
        reader = StateReader(self._workspace, self._templates, DEFAULT)
        # A helmfile with environments may not work without one. They are known all the same.
        with suppress(NotRendered):
            reader.read(top, {})
        names = list(map(str, mapping(reader.state.data.get("environments"))))
        used = [
            name
            for name in names
            if name != DEFAULT or dig(reader.state.data, ["environments", name])
        ]
        return [unit for name in used or [DEFAULT] for unit in self._in(top, name, {}, 0)]

    def _in(
        self, path: str, environment: str, overrides: dict[str, Any], depth: int
    ) -> Iterator[Unit]:
        """The helmfile is a Target too, which has what no one release can be blamed for."""
        name = path if environment == DEFAULT else f"{path} ({environment})"
        words = environment_of(path) | {environment} - {DEFAULT}
        whole = Target(name, charts.HELM, environment=words, is_declared=True)
        reader = StateReader(self._workspace, self._templates, environment)
        try:
            state = reader.read(path, overrides)
            releases = Releases(self._workspace, self._templates, path, environment, state)
            units = [self._release(path, whole, releases, entry) for entry in releases.entries()]
            for entry in as_list(state.data.get("helmfiles")):
                values = reader.values_in(dig(entry, ["values"]), folder_of(path))
                for inner in self._listed(path, str(dig(entry, ["path"]) or entry), depth):
                    units += self._in(inner, environment, values, depth + 1)
        except NotRendered as failure:
            # All that it may read stays unchecked.
            files = Remarks(files=tuple(sorted(filter(self._may_name_more, self._reach(path)))))
            yield Unit(whole, (OutOfReach(failure.reason, failure.is_verdict), files), path)
            return
        yield Unit(whole, (Remarks(files=tuple(sorted(state.files))),), path)
        yield from (replace(unit, shaped_by=unit.shaped_by | state.files) for unit in units)

    def _release(self, path: str, whole: Target, releases: Releases, entry: dict[str, Any]) -> Unit:
        cluster, namespace, name = (
            str(entry.get(key) or "") for key in ("kubeContext", "namespace", "name")
        )
        target = replace(
            whole,
            name=f"Release {'/'.join(filter(None, [cluster, namespace, name]))} in {whole.name}",
            applier=replace(charts.HELM, replaces=entry.get("force") is True),
            namespace=namespace,
            environment=frozenset({*(whole.environment or ()), cluster} - {""}),
        )
        templates = (file for file in releases.files_of(entry) if file.endswith(".gotmpl"))
        read = frozenset[str]().union(*map(self._reach, templates))
        recipes, secrets = releases.recipes(entry, target), releases.unseen_values(entry)
        return Unit(target, recipes, path, shaped_by=read, live_values=secrets)

    def _listed(self, path: str, pattern: str, depth: int) -> list[str]:
        wanted = join(folder_of(path), pattern)
        found = sorted(
            one for one in self._named(path) if fnmatchcase(one, wanted) and self._contents.has(one)
        )
        if not found or depth >= _MAX_DEPTH:
            shown = shown_address(pattern)
            raise NotRendered(f"the helmfile {shown} is not in this repository, or lies too deep")
        return found
