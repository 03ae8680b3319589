"""The folders that reviews work in: one for each repository, and all within a budget."""

import asyncio
import os
import re
import shutil
import time
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from bot.server import metrics
from bot.server.job import Removal

MAX_PACKS = 1000
"""Each fetch adds a pack, and git slows with their number. Starting afresh beats repacking."""

_LONGEST_IDLE_S = 30 * 24 * 3600
_NAME = re.compile(r"([0-9]+)-([0-9]+)-\w+")


@dataclass(eq=False)
class Workspace:
    folder: Path
    installation: int
    repository: int
    used_at: float = field(default_factory=time.time)
    size: int = 0
    users: int = 0
    is_retired: bool = False
    """No new review gets it, and it is deleted when the last one has left."""

    @property
    def mirror(self) -> Path:
        return self.folder / "mirror.git"

    @property
    def cache(self) -> Path:
        return self.folder / "cache"

    @property
    def scratch(self) -> Path:
        return self.folder / "scratch"


class Disk:
    def __init__(self, root: Path, budget_bytes: int, other_bytes: Callable[[], int]) -> None:
        """`other_bytes` tells what else counts against the budget."""
        self._root = root
        self._budget_bytes = budget_bytes
        self._other_bytes = other_bytes
        self._spaces: list[Workspace] = []

    async def open(self) -> None:
        """Take over what an earlier run of the server left."""
        found = sorted(await asyncio.to_thread(_found_in, self._root), key=lambda it: it.used_at)
        newest = {(it.installation, it.repository): it for it in found}
        for space in found:
            space.is_retired = newest[space.installation, space.repository] is not space
        self._spaces = found

    @asynccontextmanager
    async def workspace(
        self, installation: int, repository: int
    ) -> AsyncIterator[tuple[Workspace, Path]]:
        """The repository's own folder, and an empty one that lasts as long as the block."""
        space = self._current(installation, repository)
        scratch = space.scratch / uuid.uuid4().hex
        space.users += 1
        try:
            yield space, scratch
        finally:
            space.size, packs = await asyncio.to_thread(_after_review, space, scratch)
            space.users -= 1
            space.used_at = time.time()
            space.is_retired |= packs > MAX_PACKS
            await self.sweep()

    def retire(self, space: Workspace) -> None:
        space.is_retired = True

    def remove(self, removal: Removal) -> None:
        for space in self._spaces:
            is_named = removal.repository_ids is None or space.repository in removal.repository_ids
            space.is_retired |= is_named and space.installation == removal.installation

    async def sweep(self) -> None:
        """Keep what was used last, as far as it fits."""
        room = self._budget_bytes - self._other_bytes()
        for space in sorted(self._spaces, key=lambda it: -it.used_at):
            is_forgotten = time.time() - space.used_at > _LONGEST_IDLE_S
            space.is_retired |= is_forgotten or space.size > room
            room -= 0 if space.is_retired else space.size
        unwanted = [it for it in self._spaces if it.is_retired and not it.users]
        self._spaces = [it for it in self._spaces if it not in unwanted]
        metrics.DISK_BYTES.set(self._other_bytes() + sum(it.size for it in self._spaces))
        await asyncio.to_thread(_delete, [it.folder for it in unwanted])

    def _current(self, installation: int, repository: int) -> Workspace:
        key = installation, repository
        for space in self._spaces:
            if (space.installation, space.repository) == key and not space.is_retired:
                return space
        folder = self._root / f"{installation}-{repository}-{uuid.uuid4().hex[:8]}"
        self._spaces.append(Workspace(folder, *key))
        return self._spaces[-1]


def _found_in(root: Path) -> list[Workspace]:
    # Mirrors hold private code, and a cached render holds the values of Secrets.
    root.mkdir(mode=0o700, exist_ok=True)
    spaces = []
    for folder in root.iterdir():
        if match := _NAME.fullmatch(folder.name):
            space = Workspace(folder, int(match[1]), int(match[2]), folder.stat().st_mtime)
            _delete(list(space.scratch.glob("*")))
            space.size = _size(folder)
            spaces.append(space)
    return spaces


def _after_review(space: Workspace, scratch: Path) -> tuple[int, int]:
    """Tidy up, and return the workspace's bytes and its number of packs."""
    _delete([scratch])
    with suppress(OSError):
        os.utime(space.folder)
    return _size(space.folder), len(list(space.mirror.glob("objects/pack/*.pack")))


def _size(folder: Path) -> int:
    """In whole blocks, since most files here are far smaller than one."""
    blocks = 0
    for parent, folders, files in os.walk(folder):
        for name in folders + files:
            # Another review may be at work here.
            with suppress(OSError):
                blocks += os.lstat(f"{parent}/{name}").st_blocks
    return blocks * 512


def _delete(folders: list[Path]) -> None:
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
