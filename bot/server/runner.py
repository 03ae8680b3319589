"""Claims jobs, keeps their leases while they run, and decides when a failed one runs again."""

import asyncio
import logging
import random
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress

from structlog.contextvars import bind_contextvars

from bot.github.client import TryLater
from bot.server import metrics
from bot.server.job import Job
from bot.server.store.database import DatabaseDown
from bot.server.store.housekeeping import REDELIVERY_WINDOW
from bot.server.store.queue import Claim, JobQueue, LeaseLost, State

Handler = Callable[[Claim], Awaitable[State]]
"""Returns how the jobs ended, or raises TryLater."""

FIRST_RETRY_S = 1.0

_LONGEST_RETRY_S = 300
_LONGEST_TRY_S = 3600
# A job can be old before its first try, when the server was down.
_LEAST_TRIES = 20
_POLL_S = 0.5

log = logging.getLogger(__name__)


class Runner:
    def __init__(self, queue: JobQueue, handler: Handler, workers: int, drain_s: float) -> None:
        self._queue = queue
        self._handler = handler
        self._workers = workers
        self._drain_s = drain_s
        self._tasks: dict[asyncio.Task[None], Claim] = {}
        self._unreturned: set[str] = set()
        """Claims still to be handed back. Claiming before that would count them as deaths."""
        self._woken = asyncio.Event()
        self._is_draining = False

    def notice(self, job: Job) -> None:
        """A new job is in the queue. Looking for it when it cannot start would slow webhooks."""
        if len(self._tasks) < self._workers and job.repository_id not in self._held_back():
            self._woken.set()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """On the way out, running jobs get time to finish, and are put back if they need more."""
        dispatcher = asyncio.create_task(self._dispatch())
        try:
            yield
        finally:
            self._is_draining = True
            self._woken.set()
            await dispatcher
            if self._tasks:
                log.info("draining", extra={"running": len(self._tasks)})
                _, late = await asyncio.wait(self._tasks, timeout=self._drain_s)
                for task in late:
                    task.cancel()
                await asyncio.gather(*late, return_exceptions=True)

    async def _dispatch(self) -> None:
        while not self._is_draining:
            self._woken.clear()
            try:
                if await self._start_one():
                    continue
            except DatabaseDown as error:
                log.warning("the job database does not answer: %s", error)
            except Exception:
                log.exception("no job could be claimed")
            with suppress(TimeoutError):
                await asyncio.wait_for(self._woken.wait(), _POLL_S)

    def _held_back(self) -> set[int]:
        """The last worker is kept for another repository, so that slow reviews cannot take all."""
        is_last = len(self._tasks) == self._workers - 1
        return {it.newest.repository_id for it in self._tasks.values()} if is_last else set()

    async def _start_one(self) -> bool:
        if len(self._tasks) == self._workers or self._unreturned:
            return False
        if (claim := await self._queue.claim(self._held_back())) is None:
            return False
        task = asyncio.create_task(self._run(claim))
        self._tasks[task] = claim
        task.add_done_callback(self._tasks.pop)
        task.add_done_callback(lambda _: self._woken.set())
        return True

    async def _run(self, claim: Claim) -> None:
        job = claim.newest
        bind_contextvars(delivery=job.delivery, repository=job.repository, subject=job.subject)
        for earlier in claim.jobs[:-1]:
            log.info("served with a newer delivery", extra={"served": earlier.delivery})
        try:
            outcome = await self._settle(claim)
        except (LeaseLost, DatabaseDown) as error:
            log.warning("the job is left to the next worker: %r", error)
            self._unreturned.add(claim.id)
            try:
                await self._hand_back(claim)
            finally:
                self._unreturned.remove(claim.id)
            outcome = "lost-lease"
        metrics.TRIES.labels(outcome).inc()

    async def _hand_back(self, claim: Claim) -> None:
        """As soon as the database answers. A lease that merely lapsed would count as a death."""
        while True:
            with suppress(DatabaseDown):
                await self._queue.outlive(claim)
                await self._queue.put_back(claim, FIRST_RETRY_S)
                return
            if self._is_draining:
                return
            await asyncio.sleep(_POLL_S)

    async def _settle(self, claim: Claim) -> str:
        try:
            state = await self._under_lease(claim)
        except asyncio.CancelledError:
            await self._queue.put_back(claim)
            raise
        except (LeaseLost, DatabaseDown):
            raise
        except TryLater as fault:
            return await self._retry(claim, fault)
        except Exception:
            log.exception("the job failed")
            return await self._retry(claim, TryLater("the server hit a bug"))
        await self._queue.finish(claim, state)
        return state

    async def _retry(self, claim: Claim, fault: TryLater) -> str:
        is_old = claim.age_s > REDELIVERY_WINDOW.total_seconds()
        if is_old and sum(claim.faults.values()) >= _LEAST_TRIES:
            log.error("given up: %s", fault)
            await self._queue.finish(claim, State.GIVEN_UP)
            return State.GIVEN_UP
        delay_s = max(fault.wait_s, _backoff_s(claim))
        log.warning("will be tried again: %s", fault, extra={"delay_s": round(delay_s, 1)})
        await self._queue.put_back(claim, delay_s, fault)
        asyncio.get_running_loop().call_later(delay_s, self._woken.set)
        return "retried"

    async def _under_lease(self, claim: Claim) -> State:
        work = asyncio.ensure_future(self._handler(claim))
        try:
            async with asyncio.timeout(_LONGEST_TRY_S):
                while not (await asyncio.wait([work], timeout=self._queue.lease_s / 4))[0]:
                    # Harmless: each write to GitHub renews the lease first, and fails without it.
                    with suppress(DatabaseDown):
                        await self._queue.renew(claim)
            return work.result()
        finally:
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)


def _backoff_s(claim: Claim) -> float:
    doublings = min(sum(claim.faults.values()), 20)
    return min(FIRST_RETRY_S * 2.0**doublings, _LONGEST_RETRY_S) * random.uniform(1, 1.25)
