"""A Snapshot as a checkout would show it, with the links that stay inside it followed."""

import hashlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from functools import cached_property
from threading import Lock

from bot.files.decoding import decode
from bot.files.failures import Unreadable
from bot.files.paths import ROOT, folder_of, folders_above, join, within
from bot.git.repository import Blob, decode_path
from bot.git.snapshot import Snapshot, differing
from bot.model import code
from bot.model.text import TextFile

_SUBMODULE = "a submodule"
_SMALL_BYTES = 2**18
_MAX_LARGE_BYTES = 2**25
_MAX_LINK_DEPTH = 8
_MAX_LINKED_FILES = 50_000


class BlobStore:
    """Blobs by id, which both sides and all threads share."""

    def __init__(self) -> None:
        self.kept: dict[str, Blob] = {}
        self.lock = Lock()
        self._room = _MAX_LARGE_BYTES

    def keep(self, blobs: Mapping[str, Blob]) -> None:
        """All the small ones, and large ones while there is room."""
        for blob_id, blob in blobs.items():
            size = len(blob.data) if blob.size > _SMALL_BYTES else 0
            if size <= self._room:
                self.kept[blob_id], self._room = blob, self._room - size


class Contents:
    def __init__(self, snapshot: Snapshot, store: BlobStore, label: str = "") -> None:
        """`label` names the repository, where it is not the one under review."""
        self.snapshot, self.label = snapshot, label
        self.mounts: dict[str, Contents] = {}
        """The submodules that have been opened, by folder."""
        self.blob_ids = dict(snapshot.blob_ids)
        self._store = store
        self._real: dict[str, str] = {}
        self._endings: dict[tuple[str, ...], list[str]] = {}
        self._texts: dict[str, TextFile | None] = {}
        self.links = set(snapshot.links)
        """Those that lead nowhere, or out of the repository."""
        self.closed = dict.fromkeys(snapshot.submodules, _SUBMODULE)
        """The folders that cannot be looked into, each with what it is."""
        self._follow_links()

    @cached_property
    def layout(self) -> bytes:
        """Equal where the paths are."""
        return hashlib.sha256("\0".join(self._sorted).encode()).digest()

    def real(self, path: str) -> str:
        """Where git has the file. Another repository's is `label//path`, which no path here is."""
        if folder := self.mount_above(path):
            return self.mounts[folder].real(within(path, folder))
        return f"{self.label}//{self._stored(path)}" if self.label else self._stored(path)

    def with_real(self, paths: set[str]) -> set[str]:
        return paths | {real for link, real in self._real.items() if link in paths}

    def has(self, path: str) -> bool:
        return path in self.blob_ids and path not in self.links

    def closed_above(self, path: str) -> str | None:
        """The closed folder that is the path, or that holds it."""
        places = [path, *folders_above(path)] if self.closed else []
        return next((folder for folder in places if folder in self.closed), None)

    def mount_above(self, path: str) -> str | None:
        return next((folder for folder in self.mounts if path.startswith(f"{folder}/")), None)

    def is_submodule(self, folder: str | None) -> bool:
        """Whether it is one that has not been opened."""
        return self.closed.get(folder or "") == _SUBMODULE

    def under(self, folder: str) -> list[str]:
        below = _under(self._sorted, folder)
        return [path for path in below if path not in self.links] if self.links else list(below)

    def ending_in(self, suffixes: tuple[str, ...]) -> list[str]:
        if suffixes not in self._endings:
            self._endings[suffixes] = [
                path for path in self.blob_ids if path.endswith(suffixes) and path not in self.links
            ]
        return self._endings[suffixes]

    def named(self, *names: str) -> list[str]:
        likely = tuple(name for name in names if name in self._all_paths)
        return (
            [path for path in self.ending_in(likely) if path.rpartition("/")[2] in names]
            if likely
            else []
        )

    def changed_since(self, base: "Contents") -> set[str]:
        """A submodule with another commit counts as one path."""
        bumped = differing(self.snapshot.submodules, base.snapshot.submodules)
        return differing(self.blob_ids, base.blob_ids) | bumped

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, Blob]]:
        """In one batch, and in no set order."""
        kept, wanted = self._store.kept, list(paths)
        for folder, inner in self.mounts.items():
            below = [within(path, folder) for path in wanted if path.startswith(f"{folder}/")]
            yield from ((f"{folder}/{path}", blob) for path, blob in inner.read(below))
            wanted = [path for path in wanted if not path.startswith(f"{folder}/")]
        with self._store.lock:
            lacking = {self._stored(path) for path in wanted if self.blob_ids[path] not in kept}
            fresh = {self.blob_ids[path]: blob for path, blob in self.snapshot.read(lacking)}
            self._store.keep(fresh)
        for path in wanted:
            yield path, fresh.get(self.blob_ids[path]) or kept[self.blob_ids[path]]

    def texts(self, paths: Iterable[str]) -> dict[str, TextFile]:
        """Those of the paths that exist and are text. Each file bears its real path."""
        wanted = list(filter(self.has, paths))
        for path, blob in self.read(path for path in wanted if path not in self._texts):
            try:
                self._texts[path] = decode(self.real(path), blob)
            except Unreadable:
                self._texts[path] = None
        return {path: file for path in wanted if (file := self._texts[path])}

    def text(self, path: str) -> TextFile | None:
        return self.texts([path]).get(path)

    def edited(self, texts: Mapping[str, str | None]) -> "Contents":
        """A copy with other text at some real paths. None deletes a file."""
        other = self._copy()
        for real, text in texts.items():
            for path in [real, *(link for link, target in self._real.items() if target == real)]:
                other._texts.pop(path, None)
                other.blob_ids.pop(path, None)
                if text is not None:
                    data = text.encode()
                    other.blob_ids[path] = hashlib.sha256(data).hexdigest()
                    self._store.kept[other.blob_ids[path]] = Blob(data, len(data))
        return other

    def mounting(self, folder: str, inner: "Contents") -> "Contents":
        """A copy that has another repository's files in a submodule's folder."""
        other = self._copy()
        other.mounts = self.mounts | {folder: inner}
        other.blob_ids |= {f"{folder}/{path}": blob_id for path, blob_id in inner.blob_ids.items()}
        other.links = self.links | {f"{folder}/{path}" for path in inner.links}
        other.closed = {
            path: what
            for path, what in self.closed.items()
            if not f"{path}/".startswith(f"{folder}/")
        } | {f"{folder}/{path}": what for path, what in inner.closed.items()}
        return other

    def _copy(self) -> "Contents":
        other = copy(self)
        other.blob_ids, other._texts = dict(self.blob_ids), dict(self._texts)
        other._endings = {}
        for derived in ("_sorted", "_all_paths", "layout"):
            vars(other).pop(derived, None)
        return other

    def _stored(self, path: str) -> str:
        return self._real.get(path, path)

    @cached_property
    def _sorted(self) -> list[str]:
        return sorted(self.blob_ids)

    @cached_property
    def _all_paths(self) -> str:
        return "\0".join(self.blob_ids)

    def _follow_links(self) -> None:
        texts = {path: decode_path(blob.data) for path, blob in self.snapshot.read(self.links)}
        leads = {
            link: join(folder_of(link), to) for link, to in texts.items() if not to.startswith("/")
        }
        self.closed |= dict.fromkeys(texts.keys() - leads.keys(), "a link out of the repository")
        for _ in range(_MAX_LINK_DEPTH if leads else 0):
            known, count = sorted(self.blob_ids.keys() - self.links), len(self._real)
            for link, to in leads.items():
                if self.has(to):
                    self._add(link, to)
                elif folder := self.closed_above(to):
                    self.closed[link] = f"a link to {code(folder)}, which is not read"
                # A link to a folder above itself has no end.
                elif to != ROOT and not link.startswith(f"{to}/"):
                    below, room = _under(known, to), max(0, _MAX_LINKED_FILES - len(self._real))
                    if len(below) > room:
                        self.closed[link] = f"a link past the limit of {_MAX_LINKED_FILES:,} files"
                    for path in below[:room]:
                        self.links.discard(link)
                        self.blob_ids.pop(link, None)
                        self._add(f"{link}/{within(path, to)}", path)
            if len(self._real) == count:
                return
        self.closed |= dict.fromkeys(self.links & leads.keys(), "a link that leads too deep")

    def _add(self, path: str, to: str) -> None:
        self.links.discard(path)
        self.blob_ids[path], self._real[path] = self.blob_ids[to], self._stored(to)


def _under(ordered: list[str], folder: str) -> list[str]:
    if folder == ROOT:
        return ordered
    # "0" follows "/".
    return ordered[bisect_left(ordered, f"{folder}/") : bisect_left(ordered, f"{folder}0")]
