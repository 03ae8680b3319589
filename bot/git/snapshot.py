"""One commit's tree, or the working tree."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from bot.git.repository import MAX_FILE_BYTES, Blob, Repository, decode_path

_LINK_MODE = b"120000"
_SUBMODULE_MODE = b"160000"


@dataclass
class Snapshot:
    repository: Repository
    commit: str | None
    """None for the working tree."""
    blob_ids: dict[str, str] = field(default_factory=dict)
    links: set[str] = field(default_factory=set)
    _uncommitted: dict[str, Path] = field(default_factory=dict)
    _uncommitted_links: dict[str, bytes] = field(default_factory=dict)

    @classmethod
    def of_commit(cls, repository: Repository, commit: str) -> "Snapshot":
        snapshot = cls(repository, commit)
        for record in _records(repository, "ls-tree", "-r", "-z", commit):
            details, _, path = record.partition(b"\t")
            mode, _, blob_id = details.split()
            snapshot._add(decode_path(path), mode, blob_id)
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
        return sorted({path for path, _ in self.blob_ids.items() ^ base.blob_ids.items()})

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

    def _add(self, path: str, mode: bytes, blob_id: bytes) -> None:
        if mode == _LINK_MODE:
            self.links.add(path)
        if mode != _SUBMODULE_MODE:
            self.blob_ids[path] = blob_id.decode()

    def _take_from_disk(self, names: Iterable[bytes]) -> None:
        quoted = []
        for name in names:
            path, file = decode_path(name), self.repository.folder / os.fsdecode(name)
            self.blob_ids.pop(path, None)
            self.links.discard(path)
            if file.is_symlink():
                self._uncommitted_links[path] = destination = os.fsencode(file.readlink())
                self._add(path, _LINK_MODE, b"link to " + destination.hex().encode())
            elif file.is_file():
                self._uncommitted[path] = file
                quoted.append(b'"' + b"".join(b"\\%03o" % byte for byte in name) + b'"\n')
        ids = self.repository.run("hash-object", "--stdin-paths", stdin=b"".join(quoted))
        self.blob_ids.update(zip(self._uncommitted, ids.decode().split(), strict=True))


def _records(repository: Repository, *arguments: str) -> list[bytes]:
    return repository.run(*arguments).split(b"\0")[:-1]
