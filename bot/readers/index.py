"""What files declare, cached by blob id, so that base and head share the work."""

import re
from collections.abc import Collection, Iterable

from bot.git.repository import Blob
from bot.git.snapshot import Snapshot
from bot.model import KubernetesObject, Target
from bot.readers.files import decode
from bot.readers.manifests import read_manifest
from bot.readers.reading import Unreadable

_KIND = re.compile(r"""kind["']?\s*:\s*(?:[&!]\S*\s+)?["']?(\*|\w+)""")
_FROM_ALIAS = "*"


class Index:
    def __init__(self) -> None:
        self._kinds: dict[str, frozenset[str]] = {}
        self._objects: dict[tuple[str, str, Target], list[KubernetesObject]] = {}

    def mentioning(
        self, snapshot: Snapshot, paths: Collection[str], kinds: Iterable[str]
    ) -> list[str]:
        """The paths that may declare one of the kinds, found without parsing."""
        ids = snapshot.blob_ids
        for path, blob in snapshot.read(it for it in paths if ids[it] not in self._kinds):
            self._kinds[ids[path]] = _kinds_in(path, blob)
        wanted = {*kinds, _FROM_ALIAS}
        return [path for path in paths if wanted & self._kinds[ids[path]]]

    def objects(
        self, path: str, blob_id: str, blob: Blob, target: Target
    ) -> list[KubernetesObject]:
        """The same list for the same file, which is how an untouched object is recognised."""
        key = path, blob_id, target
        if key not in self._objects:
            self._objects[key] = read_manifest(path, blob, target)
        return self._objects[key]


def _kinds_in(path: str, blob: Blob) -> frozenset[str]:
    try:
        kinds = _KIND.findall(decode(path, blob).text)
    except Unreadable:
        return frozenset()
    return frozenset([*kinds, *(kind.removesuffix("List") for kind in kinds)])
