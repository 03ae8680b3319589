"""What files declare and refer to, by blob id, so that sides and later reviews share the work."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property
from itertools import islice

import msgspec

from bot import __version__
from bot.ecosystems.kubernetes.sources.manifests import read_manifest
from bot.files.contents import Contents
from bot.files.decoding import decode
from bot.files.failures import Unreadable
from bot.git.repository import Blob
from bot.model import KubernetesObject, Target
from bot.model.kubernetes.provenance import Provenance
from bot.tools.cache import Cache, digest

COMPUTED_KIND = "{{"
"""Stands for a kind that a template works out."""
HELMFILE_KIND = "(helmfile)"
"""Stands for a helmfile, which may have any name."""

_ONLY_HELMFILES = re.compile(r"(?m)^(helmDefaults|repositories|bases):")
_KIND = re.compile(r"""kind["']?\s*:\s*(?:[&!]\S*\s+)?["']?(\*|\{\{|\w+)""")
_FROM_ALIAS = "*"
_BATCH = 2000
_FORMAT = "index 4"
_MAX_STORED = 200_000
_WORTH_STORING = 20


class _Stored(msgspec.Struct):
    kinds: dict[str, str] = {}
    """With a space between them."""
    links: dict[str, tuple[list[str], list[str]]] = {}
    """What a kustomization lists, and what else it reads, by its blob id and path."""


class Index:
    def __init__(self, cache: Cache | None = None, repository: str = "") -> None:
        self._cache, self._key = cache or Cache(None), digest(_FORMAT, __version__, repository)
        self._size_stored = 0
        self._objects: dict[tuple[str, str, Target], list[KubernetesObject]] = {}

    @cached_property
    def known(self) -> _Stored:
        try:
            stored = msgspec.json.decode(self._cache.get(self._key) or b"{}", type=_Stored)
        except msgspec.DecodeError:
            return _Stored()
        self._size_stored = len(stored.kinds) + len(stored.links)
        return stored

    def store(self) -> None:
        known = vars(self).get("known")
        if known and len(known.kinds) + len(known.links) >= self._size_stored + _WORTH_STORING:
            newest = (
                islice(table.items(), max(0, len(table) - _MAX_STORED), None)
                for table in (known.kinds, known.links)
            )
            self._cache.put(self._key, msgspec.json.encode(_Stored(*map(dict, newest))))

    def scan(self, contents: Contents, paths: Iterable[str]) -> None:
        ids, kinds = contents.blob_ids, self.known.kinds
        unseen = [path for path in paths if ids[path] not in kinds]
        for start in range(0, len(unseen), _BATCH):
            for path, blob in contents.read(unseen[start : start + _BATCH]):
                kinds[ids[path]] = _kinds_in(path, blob)

    def mentioning(self, contents: Contents, paths: Collection[str], kind: str = "") -> list[str]:
        """The paths that may declare a kind, or any, found without parsing."""
        self.scan(contents, paths)
        found = ((path, self.known.kinds[contents.blob_ids[path]]) for path in paths)
        return [path for path, kinds in found if kinds and (not kind or may_hold(kinds, kind))]

    def objects(
        self, path: str, blob_id: str, blob: Blob, target: Target, made: Provenance | None = None
    ) -> list[KubernetesObject]:
        """The same list for the same file, which is how an untouched object is recognised."""
        key = path, blob_id, target
        if key not in self._objects:
            found = read_manifest(path, blob, target)
            self._objects[key] = [replace(obj, provenance=made) for obj in found] if made else found
        return self._objects[key]


def may_hold(kinds: str, kind: str) -> bool:
    return not {kind, _FROM_ALIAS}.isdisjoint(kinds.split())


def _kinds_in(path: str, blob: Blob) -> str:
    try:
        text = decode(path, blob).text
    except Unreadable:
        return ""
    kinds = _KIND.findall(text)
    if "\nreleases:" in f"\n{text}" and _ONLY_HELMFILES.search(text):
        kinds.append(HELMFILE_KIND)
    return " ".join(sorted({*kinds, *(kind.removesuffix("List") for kind in kinds)}))
