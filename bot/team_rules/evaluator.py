"""Evaluates a team's expressions in a process of its own, which is this module run as a program.

CEL's own budget counts iterations only. One call, such as `distinct` of a long list, can take hours
or all memory, and nothing interrupts it short of ending the process.
"""

import pickle
import resource
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from bot.model.cel.language import CelError
from bot.team_rules.expressions import CEL

CPU_SECONDS = 1.0
_MEMORY_BYTES = 512 * 2**20


class RanAway(CelError):
    def __init__(self) -> None:
        super().__init__("it takes too much time or memory")


class Evaluator:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._runaways: set[str] = set()

    def evaluate(self, source: str, values: Mapping[str, Any]) -> bool | str | None:
        """None for a result of any other type. What ran away once is not tried again."""
        if source in self._runaways:
            raise RanAway
        # -P keeps the checkout under review off the module path.
        command = [sys.executable, "-P", "-m", __name__]
        pipe = subprocess.PIPE
        self._process = process = self._process or subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
        )
        assert process.stdin and process.stdout
        try:
            # In one piece, since half a request would garble the next.
            process.stdin.write(pickle.dumps((source, values, CPU_SECONDS)))
            process.stdin.flush()
            result: bool | str | CelError | None = pickle.load(process.stdout)
        except (EOFError, BrokenPipeError):
            self.close()
            self._runaways.add(source)
            raise RanAway from None
        if isinstance(result, CelError):
            raise result
        return result

    def close(self) -> None:
        if self._process:
            with suppress(BrokenPipeError), self._process:
                self._process.kill()
        self._process = None


def _serve() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # It fails where the review itself runs under a lower limit.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    with suppress(EOFError):
        while True:
            result: object
            source, values, seconds = pickle.load(sys.stdin.buffer)
            try:
                # Compiling is not charged. The signal ends the process, and counts only CPU time.
                CEL.program(source)
                signal.setitimer(signal.ITIMER_PROF, seconds)
                value = CEL.evaluate(source, values)
                result = value if isinstance(value, bool | str) else None
            except CelError as error:
                result = CelError(str(error))
            signal.setitimer(signal.ITIMER_PROF, 0)
            pickle.dump(result, sys.stdout.buffer)
            sys.stdout.flush()


if __name__ == "__main__":
    _serve()
