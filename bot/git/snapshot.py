"""One commit's tree, or the working tree."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakKeyDictionary

from bot.git.repository import MAX_FILE_BYTES, Blob, Repository, decode_path

_LINK_MODE = b"120000"
_SUBMODULE_MODE = b"160000"
_NO_MODE = b"000000"
_LISTED_BLOB = re.compile(r"\0\d{6} blob (\w+)\t([^\0]*)")
_LISTED_LINK = re.compile(r"\x00120000 blob \w+\t([^\0]*)")
_LISTED_SUBMODULE = re.compile(r"\x00160000 commit (\w+)\t([^\0]*)")

_Listing = tuple[str, dict[str, str], set[str], dict[str, str]]
_LAST_LISTED: WeakKeyDictionary[Repository, _Listing] = WeakKeyDictionary()


@dataclass
class Snapshot:
    repository: Repository
    commit: str | None
    """None for the working tree."""
    blob_ids: dict[str, str] = field(default_factory=dict)
    links: set[str] = field(default_factory=set)
    submodules: dict[str, str] = field(default_factory=dict)
    """The commit of each, by its folder."""
    _uncommitted: dict[str, Path] = field(default_factory=dict)
    _uncommitted_links: dict[str, bytes] = field(default_factory=dict)

    @classmethod
    def of_commit(cls, repository: Repository, commit: str) -> "Snapshot":
        """A repository's second one is worked out from its first, which is far less to read."""
        snapshot = cls(repository, commit)
        if earlier := _LAST_LISTED.get(repository):
            snapshot._take_changes(*earlier)
        else:
            listing = "\0" + decode_path(repository.run("ls-tree", "-r", "-z", commit))
            snapshot.blob_ids = {path: blob_id for blob_id, path in _LISTED_BLOB.findall(listing)}
            snapshot.links = set(_LISTED_LINK.findall(listing))
            snapshot.submodules = {path: pin for pin, path in _LISTED_SUBMODULE.findall(listing)}
        _LAST_LISTED[repository] = commit, snapshot.blob_ids, snapshot.links, snapshot.submodules
        return snapshot

    @classmethod
    def of_working_tree(cls, repository: Repository) -> "Snapshot":
        """What `git add --all` would stage, found without writing to the repository."""
        snapshot = cls(repository, None)
        for record in _records(repository, "ls-files", "-z", "--stage"):
            details, _, path = record.partition(b"\t")
            mode, blob_id, _ = details.split()
            snapshot._add(decode_path(path), mode, blob_id)
        dirty = ("ls-files", "-z", "--modified", "--others", "--exclude-standard")
        snapshot._take_from_disk(dict.fromkeys(_records(repository, *dirty)))
        return snapshot

    def changed_since(self, base: "Snapshot") -> list[str]:
        return sorted(differing(self.blob_ids, base.blob_ids))

    def read(self, paths: Iterable[str]) -> Iterator[tuple[str, Blob]]:
        """The files' contents, in one batch and in no set order."""
        paths_by_id = defaultdict(list)
        for path in paths:
            if path in self._uncommitted_links:
                destination = self._uncommitted_links[path]
                yield path, Blob(destination, len(destination))
            elif file := self._uncommitted.get(path):
                with file.open("rb") as stream:
                    yield path, Blob(stream.read(MAX_FILE_BYTES), file.stat().st_size)
            else:
                paths_by_id[self.blob_ids[path]].append(path)
        if paths_by_id:
            for blob_id, blob in self.repository.blobs(paths_by_id):
                yield from ((path, blob) for path in paths_by_id[blob_id])

    def _take_changes(
        self, earlier: str, blob_ids: dict[str, str], links: set[str], submodules: dict[str, str]
    ) -> None:
        self.blob_ids, self.links, self.submodules = dict(blob_ids), set(links), dict(submodules)
        fields = _records(
            self.repository, "diff-tree", "-r", "-z", "--no-renames", earlier, self.commit or ""
        )
        for details, name in zip(fields[::2], fields[1::2], strict=True):
            path, (_, mode, _, blob_id, _) = decode_path(name), details.split()
            self.links.discard(path)
            self.submodules.pop(path, None)
            if mode in (_SUBMODULE_MODE, _NO_MODE):
                self.blob_ids.pop(path, None)
            if mode != _NO_MODE:
                self._add(path, mode, blob_id)
        if any(decode_path(it) not in blob_ids for it in fields[1::2]):
            self.blob_ids = dict(sorted(self.blob_ids.items()))

    def _add(self, path: str, mode: bytes, blob_id: bytes) -> None:
        if mode == _LINK_MODE:
            self.links.add(path)
        (self.submodules if mode == _SUBMODULE_MODE else self.blob_ids)[path] = blob_id.decode()

    def _take_from_disk(self, names: Iterable[bytes]) -> None:
        quoted = []
        for name in names:
            path, file = decode_path(name), self.repository.folder / os.fsdecode(name)
            self.blob_ids.pop(path, None)
            self.links.discard(path)
            if file.is_symlink():
                self._uncommitted_links[path] = destination = os.fsencode(file.readlink())
                self._add(path, _LINK_MODE, b"link to " + destination.hex().encode())
            elif path in self.submodules and (file / ".git").exists():
                self.submodules[path] = Repository(file).commit("HEAD")
            elif file.is_file():
                self._uncommitted[path] = file
                quoted.append(b'"' + b"".join(b"\\%03o" % byte for byte in name) + b'"\n')
        ids = self.repository.run("hash-object", "--stdin-paths", stdin=b"".join(quoted))
        self.blob_ids.update(zip(self._uncommitted, ids.decode().split(), strict=True))


def differing(one: Mapping[str, str], other: Mapping[str, str]) -> set[str]:
    """The paths with another blob id, or with one on one side alone."""
    found = {path for path, blob_id in one.items() if other.get(path) != blob_id}
    has_more = len(other) > len(one) - sum(it not in other for it in found)
    return found | (other.keys() - one.keys()) if has_more else found


def _records(repository: Repository, *arguments: str) -> list[bytes]:
    return repository.run(*arguments).split(b"\0")[:-1]
