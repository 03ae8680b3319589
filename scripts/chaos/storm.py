"""Plays the stories against a GitHub that fails, while servers and reviews are killed."""

import asyncio
import json
import random
import signal
import time
import uuid
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from scripts.chaos import audit
from scripts.chaos.fleet import PATIENCE_S, Replica, fleet
from scripts.chaos.stories import BASE, Event, Push, Say, Story, draw_stories
from tests.fake_github import FakeGitHub
from tests.fake_github.operations import Refusal, pull_json
from tests.fake_github.rest import Fault

FAILING_SHARE = 0.1

_MAINTAINER = "maintainer"
_FAULTS = {
    "500": (30, Fault(Refusal(500, "Server Error"))),
    "503": (20, Fault(Refusal(503, "Service Unavailable"))),
    "502 after the call took effect": (30, Fault(Refusal(502, "Bad Gateway"), after_storing=True)),
    "401": (10, Fault(Refusal(401, "Bad credentials"))),
    "429": (5, Fault(Refusal(429, "Too many requests", headers={"retry-after": "1"}))),
    "403": (5, Fault(Refusal(403, "A secondary rate limit", headers={"retry-after": "1"}))),
}


async def storm(
    folder: Path, seed: int, pulls: int, replicas: int, variables: Mapping[str, str]
) -> tuple[dict[str, float], list[str]]:
    """Returns what happened, and what went wrong."""
    started = time.monotonic()
    async with (
        FakeGitHub(folder / "github").serving() as github,
        fleet(github, folder, replicas, variables) as servers,
    ):
        github.repository.commit("main", BASE)
        github.permissions[_MAINTAINER] = "write"
        play = _Storm(github, servers, seed, pulls)
        github.next_fault = play.next_fault
        await play.run()
    conclusions = Counter(it["conclusion"] for it in github.check_runs)
    figures: dict[str, float] = {
        "pull requests": pulls,
        "deliveries": len(github.deliveries),
        "deliveries that failed": sum(it["status_code"] != 202 for it in github.deliveries),
        **dict(sorted(play.counts.items())),
        "check runs": conclusions.total(),
        "check runs cancelled": conclusions["cancelled"],
        "seconds": round(time.monotonic() - started),
    }
    return figures, audit.complaints(github, play.stories)


class _Storm:
    def __init__(self, github: Any, servers: list[Replica], seed: int, pulls: int) -> None:
        self._github, self._servers = github, servers
        self._span_s = max(pulls * 0.9, 10)
        self._kills = max(pulls // 10, 2)
        # Apart, so that the order of calls, which varies, changes no other draw.
        self._faults, self._routing, self._killer, plot = (
            random.Random(f"{seed} {it}") for it in range(4)
        )
        self.stories = draw_stories(plot, pulls, self._span_s)
        self.counts: Counter[str] = Counter()
        self._tasks = asyncio.TaskGroup()

    async def run(self) -> None:
        killing_reviews = asyncio.create_task(self._kill_reviews())
        async with self._tasks:
            for story in self.stories:
                self._tasks.create_task(self._tell(story))
            self._tasks.create_task(self._kill_servers())
        await self._servers[0].caught_up()
        await self._servers[0].drained()
        killing_reviews.cancel()

    def next_fault(self, _: str) -> Any:
        self.counts["calls"] += 1
        if self._faults.random() >= FAILING_SHARE:
            return None
        self.counts["calls that failed"] += 1
        weights, faults = zip(*_FAULTS.values(), strict=True)
        return self._faults.choices(faults, weights)[0]

    async def _tell(self, story: Story) -> None:
        for event in story.events:
            await asyncio.sleep(event.pause_s)
            name, payload = await self._happen(story, event)
            body, guid = json.dumps(payload).encode(), str(uuid.uuid4())
            for delay_s in event.delays_s:
                self._tasks.create_task(self._deliver(name, body, guid, delay_s))

    async def _happen(self, story: Story, event: Event) -> tuple[str, Any]:
        github, action = self._github, event.action
        if isinstance(action, Push):
            files = action.files(note=str(uuid.uuid4()))
            if story.pull:
                fields = github.move_head(story.pull, files)
                return "pull_request", github.payload("pull_request", "synchronize", **fields)
            story.pull = github.new_pull(files)
            fields = {"pull_request": pull_json(story.pull)}
            return "pull_request", github.payload("pull_request", "opened", **fields)
        if action is Say.OVERRIDE:
            self.counts["overrides"] += 1
            await self._red_check(story.pull)
        fields = github.write_comment(story.pull, action.value, _MAINTAINER)
        return "issue_comment", github.payload("issue_comment", "created", **fields)

    async def _red_check(self, pull: Any) -> None:
        """Nobody overrides what they have not seen. If it never comes, the audit will say so."""
        wanted = {"head_sha": pull.head_sha, "conclusion": "failure"}.items()
        with suppress(TimeoutError):
            async with asyncio.timeout(PATIENCE_S):
                while not any(wanted <= it.items() for it in self._github.check_runs):  # noqa: ASYNC110
                    await asyncio.sleep(0.5)

    async def _deliver(self, event: str, body: bytes, guid: str, delay_s: float) -> None:
        """Like GitHub, it does not try again."""
        await asyncio.sleep(delay_s)
        self._github.app_url = self._routing.choice(self._servers).url
        await self._github.post(event, body, x_github_delivery=guid)

    async def _kill_servers(self) -> None:
        for _ in range(self._kills):
            await self._pause()
            server = self._killer.choice(self._servers)
            await server.end(signal.SIGKILL)
            self.counts["servers killed"] += 1
            await server.start()

    async def _kill_reviews(self) -> None:
        for _ in range(self._kills):
            await self._pause()
            while not any(it.kill_a_review() for it in self._servers):  # noqa: ASYNC110
                await asyncio.sleep(0.05)
            self.counts["reviews killed"] += 1

    async def _pause(self) -> None:
        await asyncio.sleep(self._killer.uniform(0.3, 1.7) * self._span_s / self._kills)
