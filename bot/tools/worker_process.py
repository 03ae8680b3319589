"""A Python process of our own that answers one request at a time, and that can be ended."""

import os
import resource
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any

_PRIVATE_VARIABLES = ("WEDGEWATCH_", "SENTRY_", "PG")
_START = """\
from multiprocessing.connection import Connection
from {module} import {function} as serve
serve(Connection({descriptor}))"""


class WorkerDied(Exception):
    def __init__(self, exit_code: int) -> None:
        self.exit_code = exit_code


class WorkerProcess:
    def __init__(self, serve: Callable[[Connection], None], *, is_quiet: bool = False) -> None:
        """`serve` is a function of a module. It runs in the new process."""
        self._connection, theirs = Pipe()
        start = _START.format(
            module=serve.__module__, function=serve.__name__, descriptor=theirs.fileno()
        )
        # Standard output holds the report alone, whatever a rule prints.
        output = subprocess.DEVNULL if is_quiet else sys.__stderr__
        with theirs:
            self._process = subprocess.Popen(
                # -P keeps the working folder, which may be the checkout, off the import path.
                [sys.executable, "-P", "-c", start],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[theirs.fileno()],
                env={
                    name: value
                    for name, value in os.environ.items()
                    if not name.startswith(_PRIVATE_VARIABLES)
                },
                process_group=0,
            )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: object) -> Any:
        try:
            self._connection.send(request)
            return self._connection.recv()
        except (EOFError, OSError):
            raise WorkerDied(self._process.wait()) from None

    def kill(self) -> None:
        """With whatever it has started. A thread that waits in `ask` then gets WorkerDied."""
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        if self.is_alive:
            self.kill()
        self._process.wait()
        self._connection.close()


def requests(connection: Connection) -> Iterator[Any]:
    """For the worker. They end when the process that started it does."""
    os.set_inheritable(connection.fileno(), False)
    with suppress(EOFError, ConnectionError):
        while True:
            yield connection.recv()


def limit_memory(megabytes: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # It fails where a lower limit is in force already.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes * 2**20,) * 2)
