"""The recipe for a folder of plain manifests that Argo CD syncs."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from posixpath import basename

from bot.ecosystems.kubernetes.gitops.jsonnet import Jsonnet
from bot.ecosystems.kubernetes.rendering.units import NotRendered, Rendering, Unit
from bot.ecosystems.kubernetes.sources.manifests import MANIFEST_SUFFIXES
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.failures import OtherToolsFile, Unreadable
from bot.files.paths import within
from bot.model import code
from bot.model.kubernetes.cel.patterns import matches_whole

_SKIP_MARKER = b"+argocd:skip-file-rendering"
_AS_IT_COMES = Jsonnet()


@dataclass(frozen=True)
class Directory:
    folder: str
    recurses: bool = False
    include: str | None = None
    exclude: str | None = None
    jsonnet: Jsonnet = _AS_IT_COMES

    def inputs(self, workspace: KubernetesWorkspace) -> Iterable[str]:
        files = self._files(workspace)
        return [
            *files,
            *self.jsonnet.imports(workspace, [path for path in files if path.endswith(".jsonnet")]),
        ]

    def _files(self, workspace: KubernetesWorkspace) -> list[str]:
        return [
            path
            for path in workspace.contents.under(self.folder)
            if path.endswith((*MANIFEST_SUFFIXES, ".jsonnet"))
            and not basename(path).startswith(".argocd-source")
            and self._takes(within(path, self.folder))
        ]

    def render(self, workspace: KubernetesWorkspace, unit: Unit) -> Rendering:
        rendering, contents = Rendering(), workspace.contents
        for path, blob in contents.read(self._files(workspace)):
            if path.endswith(".jsonnet"):
                rendering.extend(self.jsonnet.render(workspace, path, unit.target))
            elif _SKIP_MARKER not in blob.data:
                try:
                    rendering.objects += workspace.index.objects(
                        contents.real(path), contents.blob_ids[path], blob, unit.target
                    )
                except OtherToolsFile:
                    rendering.gaps += (
                        [f"{code(path)} holds no object"] if b"kind" in blob.data else []
                    )
                except Unreadable as error:
                    raise NotRendered(f"{code(path)} cannot be read: {error}") from None
        return rendering

    def _takes(self, name: str) -> bool:
        is_included = not self.include or _matches(name, self.include)
        return (
            (self.recurses or "/" not in name)
            and is_included
            and not _matches(name, self.exclude or "")
        )


def _matches(name: str, pattern: str) -> bool:
    """Argo CD's globs have `{a,b}`, and their `*` crosses folders."""
    parts = re.split(r"\{([^{}]*)\}", pattern)
    expression = "".join(
        f"(?:{'|'.join(_expression(choice.strip()) for choice in part.split(','))})"
        if index % 2
        else _expression(part)
        for index, part in enumerate(parts)
    )
    return matches_whole(expression, name)


def _expression(glob: str) -> str:
    special = {"*": ".*", "?": ".", "[!": "[^", "[": "[", "]": "]", "-": "-"}
    return "".join(special.get(sign) or re.escape(sign) for sign in re.findall(r"\[!|.", glob))
