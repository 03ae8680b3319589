"""Runs commands in turns, which spreads the machine's noise evenly."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from bot.tools.options import HOSTS_VARIABLE, MIRRORS_VARIABLE
from tests.support.server import clean_environment


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process."""


@dataclass(frozen=True)
class Work:
    """Commands that run one after another."""

    folder: Path
    commands: Sequence[Sequence[str | Path]]
    cache: Path | None = None
    is_cold: bool = False

    def cost(self) -> Cost:
        if self.cache and self.is_cold:
            shutil.rmtree(self.cache, ignore_errors=True)
        environment = clean_environment() | {
            "WEDGEWATCH_DATA_DIR": str(self.cache or ""),
            HOSTS_VARIABLE: "127.0.0.1:*",
            MIRRORS_VARIABLE: os.environ.get(MIRRORS_VARIABLE, ""),
        }
        start = time.perf_counter()
        peak = max(self._run(it, environment) for it in self.commands)
        return Cost(time.perf_counter() - start, peak / 1024)

    def _run(self, command: Sequence[str | Path], environment: Mapping[str, str]) -> int:
        with tempfile.TemporaryFile() as errors:
            process = subprocess.Popen(
                command, cwd=self.folder, env=environment, stdout=subprocess.DEVNULL, stderr=errors
            )
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            errors.seek(0)
            complaint = errors.read().decode()
        # Exit code 1 is a verdict.
        if process.returncode not in (0, 1) or "Traceback" in complaint:
            raise SystemExit(f"{command[0]} failed: {complaint}")
        return usage.ru_maxrss


def medians(works: Sequence[Work], rounds: int) -> list[Cost]:
    """After one round that is not counted, and that fills any warm cache."""
    counted = [[it.cost() for it in works] for _ in range(rounds + 1)][1:]
    return [
        Cost(*map(statistics.median, zip(*costs, strict=True)))
        for costs in zip(*counted, strict=True)
    ]
