"""The recipe for a folder of plain manifests that Argo CD syncs."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase

from bot.model import code
from bot.readers.manifests import MANIFEST_SUFFIXES
from bot.readers.reading import OtherToolsFile, Unreadable
from bot.readers.rendering import NotRendered, Rendering, Unit
from bot.readers.scope import within
from bot.readers.workshop import Workshop

_SKIP_MARKER = b"+argocd:skip-file-rendering"


@dataclass(frozen=True)
class Directory:
    folder: str
    recurses: bool = False
    include: str | None = None
    exclude: str | None = None

    def inputs(self, shop: Workshop) -> Iterable[str]:
        paths = shop.contents.under(self.folder)
        return [
            it
            for it in paths
            if it.endswith((*MANIFEST_SUFFIXES, ".jsonnet"))
            and self._takes(within(it, self.folder))
        ]

    def render(self, shop: Workshop, unit: Unit) -> Rendering:
        rendering, contents = Rendering(), shop.contents
        for path, blob in contents.read(self.inputs(shop)):
            if path.endswith(".jsonnet"):
                rendering.gaps.append(f"{code(path)} is Jsonnet, which is not evaluated")
            elif _SKIP_MARKER not in blob.data:
                try:
                    rendering.objects += shop.index.objects(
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
    before, choices, after = [*re.split(r"\{([^{}]*)\}", pattern, maxsplit=1), "", ""][:3]
    return any(fnmatchcase(name, f"{before}{it.strip()}{after}") for it in choices.split(","))
