"""The server's side of its worker processes."""

import asyncio
import logging
import os
import pickle
import signal
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress

from bot.github.client import TryLater
from bot.github.verdict import Verdict
from bot.server.reviewing import worker
from bot.server.reviewing.worker import LENGTH, Order, Result, ReviewFailed

_MAX_LOGGED_CHARS = 8_000
_KILLED = {code for it in (signal.SIGKILL, signal.SIGTERM) for code in (-it, 128 + it)}

log = logging.getLogger(__name__)


class WorkerKilled(TryLater):
    """From outside, so the review itself may be blameless."""

    patience = 3


class Workers:
    def __init__(self) -> None:
        self._idle: list[Process] = []

    async def review(self, order: Order) -> Verdict:
        """Raises ReviewFailed or TryLater."""
        self._idle = [it for it in self._idle if it.returncode is None]
        try:
            process = self._idle.pop() if self._idle else await _start()
        except OSError as error:
            raise WorkerKilled(f"its process could not start ({error.strerror})") from None
        try:
            result = await _exchange(process, order)
        except BaseException:
            await _end(process)
            raise
        self._idle.append(process)
        if result.errors:
            log.error(result.errors[:_MAX_LOGGED_CHARS].strip())
        if isinstance(result.outcome, Exception):
            raise result.outcome
        return result.outcome

    async def close(self) -> None:
        await asyncio.gather(*(_end(it) for it in self._idle if it.returncode is None))


async def _start() -> Process:
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("WEDGEWATCH_", "SENTRY_", "PG"))
    }
    # -P keeps the working folder, which may have its own `rules`, off the import path.
    return await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-c", f"from {worker.__name__} import main; main()"),
        stdin=PIPE,
        stdout=PIPE,
        env=environment,
        process_group=0,
    )


async def _exchange(process: Process, order: Order) -> Result:
    assert process.stdin and process.stdout
    try:
        async with asyncio.timeout(order.timeout_s):
            process.stdin.write(pickle.dumps(order))
            (length,) = LENGTH.unpack(await process.stdout.readexactly(LENGTH.size))
            result: Result = pickle.loads(await process.stdout.readexactly(length))
    except TimeoutError:
        raise ReviewFailed(f"it took longer than the limit of {order.timeout_s:g} s") from None
    except asyncio.IncompleteReadError:
        if await process.wait() in _KILLED:
            raise WorkerKilled("its process was killed, perhaps for lack of memory") from None
        raise ReviewFailed(
            f"its process died, perhaps at the limit of {order.memory_mb} MB"
        ) from None
    return result


async def _end(process: Process) -> None:
    """With its review, and whatever git or helm that has started."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    await process.communicate()
