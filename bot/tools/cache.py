"""Bytes on disk by key. A cache that is damaged, or cannot be written, is only slower."""

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path

MAX_BYTES = 256 * 2**20

_CHECKSUM_BYTES = 32


def digest(*parts: str | bytes) -> str:
    whole = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else ascii(part).encode()
        whole.update(b"%d:" % len(data))
        whole.update(data)
    return whole.hexdigest()


class Cache:
    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        self._is_pruned = False

    def get(self, key: str) -> bytes | None:
        if self._folder:
            with suppress(OSError):
                os.utime(self._folder / key)
                stored = (self._folder / key).read_bytes()
                checksum, data = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
                return data if hashlib.sha256(data).digest() == checksum else None
        return None

    def put(self, key: str, data: bytes) -> None:
        if not self._folder:
            return
        with suppress(OSError):
            # A render holds the values of Secrets.
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            with tempfile.NamedTemporaryFile(dir=self._folder, delete=False) as file:
                file.writelines([hashlib.sha256(data).digest(), data])
            Path(file.name).replace(self._folder / key)
            if not self._is_pruned:
                self._is_pruned = True
                _prune(self._folder)


def _prune(folder: Path) -> None:
    """Keep what was used last."""
    entries = sorted(((it, it.stat()) for it in folder.iterdir()), key=lambda it: -it[1].st_mtime)
    room = MAX_BYTES
    for path, status in entries:
        room -= status.st_size
        if room < 0:
            path.unlink(missing_ok=True)
