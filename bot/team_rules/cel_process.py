"""Evaluates a team's expressions in a process of its own.

CEL's own budget counts iterations only. One call, such as `distinct` of a long list, can take hours
or all memory, and nothing interrupts it short of ending the process.
"""

import signal
from collections.abc import Mapping
from multiprocessing.connection import Connection
from typing import Any

from bot.model.kubernetes.cel.language import CelError
from bot.team_rules.expressions import CEL
from bot.tools.worker_process import WorkerDied, WorkerProcess, limit_memory, requests

CPU_SECONDS = 1.0
_MEMORY_MB = 512


class RanAway(CelError):
    def __init__(self) -> None:
        super().__init__("it takes too much time or memory")


class CelProcess:
    def __init__(self) -> None:
        self._worker: WorkerProcess | None = None
        self._runaways: set[str] = set()

    def evaluate(self, source: str, values: Mapping[str, Any]) -> bool | str | None:
        """None for a result of any other type. What ran away once is not tried again."""
        if source in self._runaways:
            raise RanAway
        self._worker = self._worker or WorkerProcess(serve, is_quiet=True)
        try:
            result: bool | str | CelError | None = self._worker.ask((source, values, CPU_SECONDS))
        except WorkerDied:
            self.close()
            self._runaways.add(source)
            raise RanAway from None
        if isinstance(result, CelError):
            raise result
        return result

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None


def serve(connection: Connection) -> None:
    limit_memory(_MEMORY_MB)
    for source, values, seconds in requests(connection):
        result: object
        try:
            # Compiling is not charged. The signal ends the process, and counts only CPU time.
            CEL.program(source)
            signal.setitimer(signal.ITIMER_PROF, seconds)
            value = CEL.evaluate(source, values)
            result = value if isinstance(value, bool | str) else None
        except CelError as error:
            result = CelError(str(error))
        signal.setitimer(signal.ITIMER_PROF, 0)
        connection.send(result)
