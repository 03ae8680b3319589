"""Keeps the database and the disk within bounds, and free of what has been uninstalled."""

from bot.server.job import Removal
from bot.server.store.housekeeping import Housekeeping
from bot.server.workers.disk import Disk

INTERVAL_S = 60.0

# A finished job takes less than a kilobyte, so they get a twentieth of the budget at most.
_FINISHED_JOBS_PER_MB = 50


class Upkeep:
    def __init__(self, housekeeping: Housekeeping, disk: Disk, budget_mb: int) -> None:
        self._housekeeping = housekeeping
        self._disk = disk
        self._max_finished_jobs = budget_mb * _FINISHED_JOBS_PER_MB
        self._applied: set[Removal] = set()

    async def remove(self, removal: Removal) -> None:
        await self._housekeeping.remove(removal)
        await self._sweep()

    async def run_once(self) -> None:
        await self._sweep()
        await self._housekeeping.prune(self._max_finished_jobs)

    async def _sweep(self) -> None:
        """Another replica may have taken a removal in."""
        removals = await self._housekeeping.removals()
        for removal in removals - self._applied:
            self._disk.remove(removal)
        self._applied = removals
        await self._disk.sweep()
