"""The time from a webhook to the finished check, on a server that has reviewed before."""

import asyncio
import statistics
import time
from pathlib import Path

from scripts.benchmark.repositories import Files
from scripts.benchmark.timing import Work
from tests.fake_github import FakeGitHub
from tests.support.server import server_process

_POLL_S, _MAX_POLLS = 0.002, 30_000


async def webhook_to_check(
    folder: Path, base: Files, head: Files, beside: Work, rounds: int
) -> tuple[float, float]:
    """The medians for a pull request, and for the work that it takes turns with.

    Each pull request has other values, so head is always rendered anew.
    """
    times = []
    async with FakeGitHub(folder / "github").serving() as github:
        github.repository.commit("main", base)
        async with server_process(github, folder):
            for number in range(rounds + 1):
                files = {path: it.replace("1.27", f"1.{number}") for path, it in head.items()}
                times.append((await _reviewed(github, files), beside.cost().seconds))
    own, other = zip(*times[1:], strict=True)
    return statistics.median(own), statistics.median(other)


async def _reviewed(github: FakeGitHub, files: Files) -> float:
    pull = github.new_pull(files)
    start = time.perf_counter()
    await github.pull_event(pull, "opened", wait=False)
    for _ in range(_MAX_POLLS):
        if any(
            (it["head_sha"], it["status"]) == (pull.head_sha, "completed")
            for it in github.check_runs
        ):
            break
        await asyncio.sleep(_POLL_S)
    else:
        raise SystemExit("the server did not finish the check")
    seconds = time.perf_counter() - start
    await github.settled()
    return seconds
