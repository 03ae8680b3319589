"""What files declare, cached by blob id, so that base and head share the work."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace

from bot.git.repository import Blob
from bot.model import KubernetesObject, Target
from bot.model.provenance import Provenance
from bot.readers.contents import Contents
from bot.readers.files import decode
from bot.readers.manifests import read_manifest
from bot.readers.reading import Unreadable

_KIND = re.compile(r"""kind["']?\s*:\s*(?:[&!]\S*\s+)?["']?(\*|\w+)""")
_FROM_ALIAS = "*"
_BATCH = 2000


class Index:
    def __init__(self) -> None:
        self._kinds: dict[str, frozenset[str]] = {}
        self._objects: dict[tuple[str, str, Target], list[KubernetesObject]] = {}

    def mentioning(
        self, contents: Contents, paths: Collection[str], kinds: Iterable[str] | None = None
    ) -> list[str]:
        """The paths that may declare one of the kinds, or any, found without parsing."""
        ids = contents.blob_ids
        unseen = [it for it in paths if ids[it] not in self._kinds]
        for start in range(0, len(unseen), _BATCH):
            for path, blob in contents.read(unseen[start : start + _BATCH]):
                self._kinds[ids[path]] = _kinds_in(path, blob)
        if kinds is None:
            return [path for path in paths if self._kinds[ids[path]]]
        wanted = {*kinds, _FROM_ALIAS}
        return [path for path in paths if wanted & self._kinds[ids[path]]]

    def objects(
        self, path: str, blob_id: str, blob: Blob, target: Target, made: Provenance | None = None
    ) -> list[KubernetesObject]:
        """The same list for the same file, which is how an untouched object is recognised."""
        key = path, blob_id, target
        if key not in self._objects:
            found = read_manifest(path, blob, target)
            self._objects[key] = [replace(it, provenance=made) for it in found] if made else found
        return self._objects[key]


def _kinds_in(path: str, blob: Blob) -> frozenset[str]:
    try:
        kinds = _KIND.findall(decode(path, blob).text)
    except Unreadable:
        return frozenset()
    return frozenset([*kinds, *(kind.removesuffix("List") for kind in kinds)])
