"""Durable jobs. This is the only module that knows of dbos."""

import asyncio
import logging
import sqlite3
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec
from dbos import DBOS, EnqueueOptions, WorkflowSerializationFormat

from bot.server.job import Job

Handler = Callable[[Job, int], Awaitable[float | None]]
"""Takes a job and how often it was retried. Returns the seconds until the next try, or None."""

LEASE_S = 30.0
"""How long a worker may stay silent before another takes its jobs."""

# Stored jobs are found by these. dbos's default version, a hash of the code, would strand them.
_VERSION = "jobs-v1"
_QUEUE = "jobs"
_WORKFLOW = "job"

_WORKERS = 4
_STEP_TIMEOUT_S = 3600
_KEEP_FINISHED = timedelta(days=1)

log = logging.getLogger(__name__)


class JobQueue:
    def __init__(self, database_url: str, handler: Handler) -> None:
        self._database_url = database_url
        self._handler = handler
        self._executor = uuid.uuid4().hex
        # Concurrent writers on SQLite back off from each other for seconds.
        self._writing = asyncio.Lock()

    async def add(self, job: Job, retries: int = 0, delay_s: float = 0) -> None:
        """Store the job. A delivery that is already stored is not run again."""
        options: EnqueueOptions = {
            "workflow_name": _WORKFLOW,
            "queue_name": _QUEUE,
            "app_version": _VERSION,
            "workflow_id": f"{job.delivery}/{retries}",
            "queue_partition_key": job.lane,
            "serialization_type": WorkflowSerializationFormat.PORTABLE,
        }
        if delay_s:
            options["delay_seconds"] = delay_s
        async with self._writing:
            await DBOS.enqueue_workflow_with_options_async(
                options, msgspec.to_builtins(job), retries
            )
        DBOS.wake_queue(_QUEUE)

    async def unfinished(self) -> int:
        states = ["ENQUEUED", "DELAYED", "PENDING"]
        jobs = await DBOS.list_workflows_async(status=states, load_input=False, load_output=False)
        return len(jobs)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            self._launch()
        except Exception as error:
            # The message could quote the address, with its password.
            raise OSError(f"the job database cannot be opened ({type(error).__name__})") from None
        await DBOS.register_queue_async(
            _QUEUE,
            partition_concurrency=1,
            worker_concurrency=_WORKERS,
            polling_interval_sec=0.25,
            on_conflict="always_update",
        )
        keeper = asyncio.create_task(self._keep())
        try:
            yield
        finally:
            keeper.cancel()
            await asyncio.to_thread(DBOS.destroy, destroy_registry=True)

    def _launch(self) -> None:
        if self._database_url.startswith("sqlite:///"):
            file = Path(self._database_url.removeprefix("sqlite:///"))
            with closing(sqlite3.connect(file)) as database:
                database.execute("PRAGMA journal_mode=WAL")
        DBOS(
            config={
                "name": "wedgewatch",
                "system_database_url": self._database_url,
                "application_version": _VERSION,
                "executor_id": self._executor,
                "enable_otlp": False,
                "log_level": "WARNING",
            }
        )

        # dbos replays a workflow's steps by position, so this shape must never change.
        @DBOS.step(name="handle", timeout_seconds=_STEP_TIMEOUT_S)
        async def handle(stored: dict[str, Any], retries: int) -> float | None:
            return await self._handler(msgspec.convert(stored, Job), retries)

        @DBOS.workflow(name=_WORKFLOW, max_recovery_attempts=3)
        async def run(stored: dict[str, Any], retries: int) -> None:
            delay_s = await handle(stored, retries)
            if delay_s is not None:
                await self.add(msgspec.convert(stored, Job), retries + 1, delay_s)
            asyncio.get_running_loop().call_later(0.05, DBOS.wake_queue, _QUEUE)

        DBOS.launch()

    async def _keep(self) -> None:
        while True:
            try:
                await self._renew_and_recover()
                await self._prune()
            except Exception:
                log.exception("the job database did not answer")
            await asyncio.sleep(LEASE_S / 4)

    async def _renew_and_recover(self) -> None:
        """Show that this process lives, and take over from those that no longer do."""
        last_seen_ms: dict[str, int] = {}
        for job in await DBOS.list_workflows_async(status="PENDING", load_input=False):
            if job.executor_id == self._executor:
                await DBOS.update_workflow_attributes_async(job.workflow_id, {"alive": True})
            elif job.executor_id:
                seen = max(last_seen_ms.get(job.executor_id, 0), job.updated_at or 0)
                last_seen_ms[job.executor_id] = seen
        if dead := [it for it, seen in last_seen_ms.items() if time.time() - seen / 1000 > LEASE_S]:
            await DBOS.recover_workflows_async(dead)

    async def _prune(self) -> None:
        cutoff = (datetime.now(UTC) - _KEEP_FINISHED).isoformat()
        old = await DBOS.list_workflows_async(completed_before=cutoff, load_input=False, limit=500)
        if old:
            await DBOS.delete_workflows_async([job.workflow_id for job in old])
