"""The server's side of its worker processes."""

import asyncio
import logging
import signal
from concurrent.futures import ThreadPoolExecutor

from bot.github.client import TryLater
from bot.github.verdict import Verdict
from bot.server.workers import worker
from bot.server.workers.worker import Order, Result, ReviewFailed
from bot.tools.worker_process import WorkerDied, WorkerProcess

_MAX_LOGGED_CHARS = 8_000
_KILLED = {code for sent in (signal.SIGKILL, signal.SIGTERM) for code in (-sent, 128 + sent)}

log = logging.getLogger(__name__)


class WorkerKilled(TryLater):
    """From outside, so the review itself may be blameless."""

    patience = 3


class Workers:
    def __init__(self) -> None:
        self._idle: list[WorkerProcess] = []

    async def review(self, order: Order) -> Verdict:
        """Raises ReviewFailed or TryLater."""
        process = self._take()
        result = await _ask(process, order)
        self._idle.append(process)
        if result.errors:
            log.error(result.errors[:_MAX_LOGGED_CHARS].strip())
        if isinstance(result.outcome, Exception):
            raise result.outcome
        return result.outcome

    async def close(self) -> None:
        await asyncio.gather(*(asyncio.to_thread(process.close) for process in self._idle))

    def _take(self) -> WorkerProcess:
        while self._idle:
            if (process := self._idle.pop()).is_alive:
                return process
            process.close()
        try:
            return WorkerProcess(worker.serve)
        except OSError as error:
            raise WorkerKilled(f"its process could not start ({error.strerror})") from None


async def _ask(process: WorkerProcess, order: Order) -> Result:
    """A process that gives no Result is ended, with whatever git or helm it has started."""
    # A thread of its own, since long reviews must not fill the pool that the database needs.
    thread, is_answered = ThreadPoolExecutor(1), False
    loop = asyncio.get_running_loop()
    try:
        async with asyncio.timeout(order.timeout_s):
            result: Result = await loop.run_in_executor(thread, process.ask, order)
        is_answered = True
        return result
    except TimeoutError:
        raise ReviewFailed(f"it took longer than the limit of {order.timeout_s:g} s") from None
    except WorkerDied as death:
        if death.exit_code in _KILLED:
            raise WorkerKilled("its process was killed, perhaps for lack of memory") from None
        raise ReviewFailed(
            f"its process died, perhaps at the limit of {order.memory_mb} MB"
        ) from None
    finally:
        if not is_answered:
            process.kill()
            await loop.run_in_executor(thread, process.close)
        thread.shutdown(wait=False)
