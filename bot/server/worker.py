"""Runs one review in a process of its own, under limits of time and memory."""

import asyncio
import logging
import os
import pickle
import resource
import signal
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from bot.git.mirror import FetchError, Mirror
from bot.git.repository import GitError
from bot.model.report import Report
from bot.output.redaction import RedactingFormatter, describe_crash
from bot.review.packs import PackError
from bot.review.pipeline import Commits, review
from bot.tools.options import RenderOptions


@dataclass(frozen=True)
class Order:
    """Each commit is given as an id, or as a ref of the remote."""

    mirror: Path
    url: str
    token: str = field(repr=False)
    name: str
    """Keeps this review's refs in the mirror apart from those of others."""
    merge_base: str
    head: str
    base_tip: str
    settings: str
    timeout_s: float
    memory_mb: int
    renders: RenderOptions


class ReviewFailed(Exception):
    def __init__(self, reason: str, may_pass: bool = False, crash: str = "") -> None:
        super().__init__(reason, may_pass, crash)
        self.reason = reason
        self.may_pass = may_pass
        self.crash = crash
        """The traceback, where it is a bug."""


async def review_in_worker(order: Order) -> Report:
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("WEDGEWATCH_", "SENTRY_"))
    }
    # -P keeps the working folder, which may have its own `rules`, off the import path.
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-c", f"from {__name__} import main; main()"),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        env=environment,
        start_new_session=True,
    )
    try:
        async with asyncio.timeout(order.timeout_s):
            output, _ = await process.communicate(pickle.dumps(order))
    except TimeoutError:
        raise ReviewFailed(f"it took longer than the limit of {order.timeout_s:g} s") from None
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()
    if process.returncode:
        raise ReviewFailed(f"its process died, perhaps at the limit of {order.memory_mb} MB")
    result: Report | ReviewFailed = pickle.loads(output)
    if isinstance(result, ReviewFailed):
        raise result
    return result


def main() -> None:
    RedactingFormatter.install(logging.WARNING)
    order: Order = pickle.load(sys.stdin.buffer)
    # A rule that prints must not spoil the result.
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    resource.setrlimit(resource.RLIMIT_DATA, (order.memory_mb * 2**20,) * 2)
    # The server enforces the time limit. This ends a worker that has outlived its server.
    signal.alarm(int(order.timeout_s) + 5)
    pickle.dump(_result(order), output)
    output.flush()


def _result(order: Order) -> Report | ReviewFailed:
    try:
        mirror = Mirror(order.mirror, order.url, order.token)
        roles = ("merge_base", "head", "base_tip", "settings")
        commits = mirror.fetch({f"{order.name}/{role}": getattr(order, role) for role in roles})
        return review(mirror, Commits(*commits), order.renders)
    except (GitError, PackError) as error:
        return ReviewFailed(str(error), may_pass=isinstance(error, FetchError))
    # A C extension that is refused memory can end in SystemError.
    except (MemoryError, SystemError):
        return ReviewFailed(f"it needed more memory than the limit of {order.memory_mb} MB")
    except Exception as error:
        return ReviewFailed("it crashed, which is a bug in wedgewatch", crash=describe_crash(error))
