"""Stores what an event asks for, whether it came as a webhook or was caught up."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from gidgethub.sansio import Event

from bot.server.events import work_for
from bot.server.job import Job
from bot.server.store.queue import JobQueue
from bot.server.upkeep import Upkeep

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Intake:
    queue: JobQueue
    upkeep: Upkeep
    on_stored: Callable[[Job], None]

    async def take(self, event: Event) -> bool:
        """Returns whether there was anything to do. If so, that is committed."""
        if (work := work_for(event)) is None:
            return False
        if isinstance(work, Job):
            await self.queue.add(work)
            self.on_stored(work)
        else:
            await self.upkeep.remove(work)
        log.info("stored", extra={"delivery": event.delivery_id, "github_event": event.event})
        return True
