"""Replicas of the real server, each a process with its own data folder."""

import asyncio
import os
import signal
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import aiohttp
import psutil
from aiohttp.test_utils import unused_port
from prometheus_client.parser import text_string_to_metric_families

from tests.support.server import WEDGEWATCH, clean_environment

PATIENCE_S = 900


class Replica:
    def __init__(self, folder: Path, variables: Mapping[str, str]) -> None:
        port, self._metrics_port = unused_port(), unused_port()
        self.url = f"http://127.0.0.1:{port}"
        self.log = folder.with_suffix(".log")
        self._environment = clean_environment() | {
            **variables,
            "WEDGEWATCH_DATA_DIR": str(folder),
            "WEDGEWATCH_PORT": str(port),
            "WEDGEWATCH_METRICS_PORT": str(self._metrics_port),
        }

    async def start(self) -> None:
        with self.log.open("ab") as log:
            self._process = await asyncio.create_subprocess_exec(
                WEDGEWATCH, "serve", env=self._environment, stdout=log, stderr=log
            )
        async with asyncio.timeout(PATIENCE_S):
            while await self.metrics() is None:
                if self._process.returncode is not None:
                    raise RuntimeError(f"the server did not start: {self.log.read_text()[-1000:]}")
                await asyncio.sleep(0.1)

    async def end(self, number: signal.Signals) -> None:
        with suppress(ProcessLookupError):
            self._process.send_signal(number)
        await self._process.wait()

    def kill_a_review(self) -> bool:
        """Returns whether one was running."""
        with suppress(psutil.Error, ProcessLookupError):
            for worker in psutil.Process(self._process.pid).children():
                for review in worker.children():
                    os.kill(review.pid, signal.SIGKILL)
                    return True
        return False

    def resident_mb(self) -> float:
        return psutil.Process(self._process.pid).memory_info().rss / 2**20

    def worker_resident_mb(self) -> float:
        """The largest worker's, without the review that it has forked."""
        workers = psutil.Process(self._process.pid).children()
        return max((it.memory_info().rss for it in workers), default=0) / 2**20

    async def metrics(self) -> dict[str, float] | None:
        """Each one summed over its labels. None unless the server is ready."""
        try:
            async with aiohttp.ClientSession(raise_for_status=True) as session:
                await (await session.get(f"{self.url}/healthz")).read()
                answer = await session.get(f"http://127.0.0.1:{self._metrics_port}/metrics")
                families = text_string_to_metric_families(await answer.text())
        except aiohttp.ClientError:
            return None
        return {it.name: sum(sample.value for sample in it.samples) for it in families}

    async def drained(self) -> None:
        async with asyncio.timeout(PATIENCE_S):
            while (await self.metrics() or {}).get("wedgewatch_queue_depth") != 0:  # noqa: ASYNC110
                await asyncio.sleep(0.25)

    async def caught_up(self) -> None:
        """Wait for a whole scan for failed deliveries, and not just the end of one."""
        ends: set[float] = set()
        async with asyncio.timeout(PATIENCE_S):
            while len(ends) < 3:
                if metrics := await self.metrics():
                    ends.add(metrics["wedgewatch_caught_up_timestamp_seconds"])
                await asyncio.sleep(0.25)


@asynccontextmanager
async def fleet(
    github: Any, folder: Path, size: int, variables: Mapping[str, str]
) -> AsyncIterator[list[Replica]]:
    settings = {**github.app_environment(), **variables}
    replicas = [Replica(folder / f"replica-{it}", settings) for it in range(size)]
    try:
        await asyncio.gather(*(it.start() for it in replicas))
        yield replicas
    finally:
        await asyncio.gather(*(it.end(signal.SIGTERM) for it in replicas))
