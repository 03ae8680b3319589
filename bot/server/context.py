"""What a job is carried out with."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from gidgethub import BadRequest

from bot.github.app import GitHubApp
from bot.github.client import TryLater
from bot.github.repository import RepositoryApi
from bot.server.config import Config
from bot.server.store.overrides import Overrides
from bot.server.store.queue import Claim, JobQueue
from bot.server.store.runs import Runs
from bot.server.workers.disk import Disk
from bot.server.workers.pool import Workers

REVISIT_AFTER_S = (300.0, 1800.0, 10_800.0)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Services:
    """These last as long as the server."""

    config: Config
    app: GitHubApp
    queue: JobQueue
    runs: Runs
    overrides: Overrides
    disk: Disk
    workers: Workers


@dataclass(frozen=True)
class Context:
    """For one try at one claim."""

    services: Services
    claim: Claim
    api: RepositoryApi

    @property
    def default_branch(self) -> str:
        return self.api.default_branch or self.claim.newest.default_branch

    async def revisit_later(self) -> None:
        """A pull request's check that an outage failed should turn green without anyone asking."""
        job = self.claim.newest
        if job.number and not job.merge_group_base and job.revisits < len(REVISIT_AFTER_S):
            await self.services.queue.add(job.revisit(), REVISIT_AFTER_S[job.revisits])

    async def repeat_commands_later(self) -> None:
        """For a claim that is given up, perhaps before its commands. They are harmless twice."""
        for job in self.claim.jobs:
            if job.comment and job.revisits < len(REVISIT_AFTER_S):
                await self.services.queue.add(job.repeat(), REVISIT_AFTER_S[job.revisits])

    @contextmanager
    def optional(self, noun: str) -> Iterator[None]:
        """For a write that must not keep the check from finishing: in a locked thread, say."""
        try:
            yield
        except (BadRequest, TryLater) as error:
            if isinstance(error, TryLater) and self.claim.has_patience_for(error):
                raise
            log.warning("GitHub did not take a %s: %s", noun, error)
