"""Holds what was fetched as a Snapshot, in a repository that goes when the Snapshot does."""

import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.git.repository import GitError, Repository
from bot.git.snapshot import Snapshot
from bot.tools.fetching.errors import Unavailable


class _Scratch(Repository):
    def __init__(self) -> None:
        self._holder = TemporaryDirectory(prefix="wedgewatch-")
        environment = {
            "PATH": os.environ.get("PATH", os.defpath),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_DIR": ".",
        }
        super().__init__(Path(self._holder.name), environment)
        self.run("init", "--quiet", "--bare", "--template=")


def snapshot_of_pack(commit: str, pack: bytes) -> Snapshot:
    """Git checks each object against its id."""
    repository = _Scratch()
    try:
        repository.run("-c", "core.fsync=none", "index-pack", "--stdin", stdin=pack)
        return Snapshot.of_commit(repository, commit)
    except GitError:
        raise Unavailable("its repository does not deliver the commit that it names") from None


def snapshot_of_files(files: Mapping[str, bytes]) -> Snapshot:
    repository = _Scratch()
    stream = [b"commit refs/heads/files\ncommitter a <a> 0 +0000\ndata 0\n"]
    for path, data in files.items():
        name = b"".join(b"\\%03o" % byte for byte in os.fsencode(path))
        stream.append(b'M 100644 inline "%s"\ndata %d\n%s\n' % (name, len(data), data))
    try:
        repository.run("fast-import", "--quiet", stdin=b"".join(stream))
        return Snapshot.of_commit(repository, repository.commit("files"))
    except GitError:
        raise Unavailable("the artifact's files cannot be read") from None
