"""The Jsonnet files in a folder that Argo CD syncs."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from bot.cluster.identity import object_from
from bot.ecosystems.kubernetes.gitops.argo_sources import Source
from bot.ecosystems.kubernetes.gitops.context import repository_path
from bot.ecosystems.kubernetes.rendering.complaints import quoted
from bot.ecosystems.kubernetes.rendering.source import RenderedSource
from bot.ecosystems.kubernetes.rendering.units import NotRendered, Rendering
from bot.ecosystems.kubernetes.sources.manifests import candidates
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.paths import folder_of, join
from bot.model import Target, code
from bot.tools.sandbox import CannotRun

_IMPORT = re.compile(r"""\bimport(?:str|bin)?\s*@?["']([^"'\n]+)["']""")
_PLACE = re.compile(r"([^\s:]+sonnet):\(?(\d+)")
_SORTS = {"extVars": "ext", "tlas": "tla"}


@dataclass(frozen=True)
class Jsonnet:
    libraries: tuple[str, ...] = ()
    variables: tuple[tuple[str, str, str], ...] = ()
    """Each one's sort, name and value."""

    @classmethod
    def of(cls, source: Source, folder: str) -> "Jsonnet":
        options = source.options.at("directory.jsonnet")
        variables = (
            (
                f"{sort}_{'codes' if entry['code'].value is True else 'vars'}",
                entry["name"].text or "",
                source.expanded(entry["value"].text or ""),
            )
            for key, sort in _SORTS.items()
            for entry in options[key].children()
        )
        return cls((folder, *map(repository_path, options["libs"].texts)), tuple(variables))

    def imports(self, workspace: KubernetesWorkspace, programs: Iterable[str]) -> set[str]:
        """At any depth. The language has no computed imports."""
        contents, found = workspace.contents, set[str]()
        while files := contents.texts(programs):
            named = {
                join(start, name)
                for path, file in files.items()
                for name in _IMPORT.findall(file.text)
                for start in (folder_of(path), *self.libraries)
            }
            programs = [
                one for one in named - found if contents.has(one) or contents.closed_above(one)
            ]
            found.update(programs)
        return found

    def render(self, workspace: KubernetesWorkspace, path: str, target: Target) -> Rendering:
        rendering, file = Rendering(), workspace.contents.text(path)
        if not file:
            raise NotRendered(f"{code(path)} is not text")
        data = self._evaluated(workspace, path)
        for entry in data if isinstance(data, list) else [data]:
            for _, body in candidates((), entry):
                source = RenderedSource(file.path, body, tuple, partial(file.at, 0))
                if obj := object_from(body, source, target):
                    rendering.objects.append(obj)
        if data and not rendering.objects:
            raise NotRendered(
                f"{code(path)} gives no Kubernetes object", is_verdict=True, path=path
            )
        return rendering

    def _evaluated(self, workspace: KubernetesWorkspace, path: str) -> object:
        from bot.tools.jsonnet import Program

        paths = filter(workspace.contents.has, {path, *self.imports(workspace, [path])})
        files = {name: blob.data for name, blob in sorted(workspace.contents.read(paths))}
        variables: dict[str, dict[str, str]] = {}
        for sort, name, value in self.variables:
            variables.setdefault(sort, {})[name] = value
        try:
            answer = workspace.tools.jsonnet(Program(path, files, self.libraries, variables))
        except CannotRun as error:
            raise NotRendered(str(error)) from None
        if answer.succeeded:
            return json.loads(answer.text)
        place, cause = _PLACE.search(answer.text), answer.text.partition("\n")[0]
        raise NotRendered(
            f"Jsonnet fails with {quoted(cause, files)}",
            # Argo CD's engine counts its stack in another way.
            is_verdict="max stack" not in cause,
            path=place[1] if place else path,
            line=int(place[2]) if place else 1,
        )
