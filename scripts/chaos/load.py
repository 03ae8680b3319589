"""Measures a server that nothing disturbs: its API calls, its answer times and its memory."""

import asyncio
import hmac
import json
import multiprocessing
import statistics
import time
import uuid
from collections.abc import Awaitable, Mapping
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import aiohttp

from scripts.chaos.fleet import Replica, fleet
from scripts.chaos.stories import BASE, Push
from tests.fake_github import FakeGitHub
from tests.fake_github.operations import pull_json

RATE = 20
MAX_P99_MS = 100
MAX_CALLS = 12
MAX_GROWTH = 0.05

_DELIVERIES_A_PULL = 15
_REVIEWS_AT_ONCE = 3


async def load(
    folder: Path, pulls: int, replicas: int, variables: Mapping[str, str]
) -> tuple[dict[str, float], list[str]]:
    """Returns the figures, and the targets that they miss."""
    # The replicas share this machine, so they share its reviews. Each keeps one worker spare.
    variables = {**variables, "WEDGEWATCH_WORKERS": str(_REVIEWS_AT_ONCE // replicas + 1)}
    async with (
        FakeGitHub(folder / "github").serving() as github,
        fleet(github, folder, replicas, variables) as servers,
    ):
        github.repository.commit("main", BASE)
        github.app_url = servers[0].url
        calls = await _calls_by_review(github)
        times_ms, memory = await _under_load(github, servers, pulls)
    percentiles = statistics.quantiles(times_ms, n=100)
    figures = {
        **{f"API calls, {name}": count for name, count in calls.items()},
        "deliveries": len(times_ms),
        "reviews": len(github.check_runs) - len(calls),
        "answer p50, ms": percentiles[49],
        "answer p99, ms": percentiles[98],
        "answer max, ms": max(times_ms),
    }
    misses = [f"{name} costs {count} calls" for name, count in calls.items() if count > MAX_CALLS]
    misses += [f"p99 is over {MAX_P99_MS} ms"] * (percentiles[98] >= MAX_P99_MS)
    for name, samples in zip(("server", "worker"), zip(*memory, strict=True), strict=True):
        quarters = [samples[(len(samples) - 1) * it // 4] for it in (1, 2, 3, 4)]
        figures |= {f"{name} MB after {n}/4": it for n, it in enumerate(quarters, start=1)}
        misses += [f"the {name}'s memory grows"] * (quarters[-1] > quarters[0] * (1 + MAX_GROWTH))
    return figures, misses


async def _calls_by_review(github: Any) -> dict[str, int]:
    """Calls on the repository. The token, which lasts 40 minutes, is not counted."""

    async def calls(action: Awaitable[object]) -> int:
        github.calls.clear()
        await action
        return sum(not it.operation.startswith("apps/") for it in github.calls)

    clean, wedged = Push(False, False), Push(True, True)
    counts = {
        "a clean pull request": await calls(github.open(clean.files("a"))),
        "a pull request with findings": await calls(github.open(wedged.files("b"))),
    }
    pull = github.pulls[2]
    return counts | {
        "a push that keeps them": await calls(github.push(pull, wedged.files("c"))),
        "a push that fixes both": await calls(github.push(pull, clean.files("d"))),
    }


async def _under_load(
    github: Any, servers: list[Replica], pulls: int
) -> tuple[list[float], list[tuple[float, float]]]:
    """Every delivery asks for a review, so the workers are busy throughout."""
    bodies = []
    for number in range(pulls):
        pull = github.new_pull(Push(number % 2 == 0, number % 3 == 0).files(str(number)))
        payload = github.payload("pull_request", "reopened", pull_request=pull_json(pull))
        bodies.append(json.dumps(payload).encode())
    urls, memory = [it.url for it in servers], []
    # In this process, the sender would wait on the stand-in's own work.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        sending = asyncio.wrap_future(pool.submit(_send_all, urls, github.secret, bodies))
        while not (await asyncio.wait([sending], timeout=1))[0]:
            server = max(it.resident_mb() for it in servers)
            memory.append((server, max(it.worker_resident_mb() for it in servers)))
    await servers[0].drained()
    return sending.result(), memory


def _send_all(urls: list[str], secret: str, bodies: list[bytes]) -> list[float]:
    async def send(session: aiohttp.ClientSession, number: int, start: float) -> float:
        body = bodies[number % len(bodies)]
        headers = {
            "content-type": "application/json",
            "x-github-event": "pull_request",
            "x-github-delivery": str(uuid.uuid4()),
            "x-hub-signature-256": "sha256="
            + hmac.new(secret.encode(), body, "sha256").hexdigest(),
        }
        # Timed from when it is due, so that a stall cannot hide the deliveries behind it.
        due = start + number / RATE
        await asyncio.sleep(due - time.monotonic())
        url = f"{urls[number % len(urls)]}/webhook"
        async with session.post(url, data=body, headers=headers, raise_for_status=True):
            return (time.monotonic() - due) * 1000

    async def send_all() -> list[float]:
        connector = aiohttp.TCPConnector(force_close=True)
        async with aiohttp.ClientSession(connector=connector) as session:
            numbers, start = range(len(bodies) * _DELIVERIES_A_PULL), time.monotonic() + 1
            return await asyncio.gather(*(send(session, it, start) for it in numbers))

    return asyncio.run(send_all())
