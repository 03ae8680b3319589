"""Servers and workers that are slow, killed, frozen or told to stop."""

import asyncio
import signal

import psutil
import pytest

from bot.server import handler
from bot.server.store.queue import JobQueue
from tests.support.samples import BARE_MEMBER, MEMBER
from tests.support.server import eventually, server_process

WEDGE = {"iam/member.yaml": BARE_MEMBER}


class Stall:
    """Holds the next call of an operation."""

    def __init__(self, hub, operation):
        self.reached, self.released = asyncio.Event(), asyncio.Event()
        hub.hooks[operation] = self._hold

    async def _hold(self):
        self.reached.set()
        await self.released.wait()


@pytest.fixture
def stall(hub):
    stalls = []

    async def open_until(operation):
        """Open a pull request, and return once its job is held at the operation."""
        stalls.append(Stall(hub, operation))
        pull = hub.new_pull(WEDGE)
        assert await hub.pull_event(pull, "opened", wait=False) == 202
        await eventually(stalls[-1].reached.is_set)
        return pull, stalls[-1].released.set

    yield open_until
    for it in stalls:
        it.released.set()


def conclusions(hub):
    return [it["conclusion"] for it in hub.check_runs]


async def test_a_push_stops_the_review_of_the_head_before_it(github, stall):
    pull, _ = await stall("git")
    await github.push(pull, {"iam/member.yaml": MEMBER})

    assert conclusions(github) == ["cancelled", "success"]


async def test_closing_a_pull_request_finishes_its_run(github, stall):
    pull, _ = await stall("git")
    pull.state = "closed"
    await github.pull_event(pull, "closed")

    assert conclusions(github) == ["cancelled"]


async def test_slow_reviews_leave_a_worker_for_another_repository(hub, start_app, stall):
    await start_app(workers=2)
    await stall("checks/list-for-ref")
    await hub.pull_event(hub.new_pull(WEDGE), "opened", wait=False)
    hub.repository_id += 1
    await hub.pull_event(hub.new_pull(WEDGE), "opened", wait=False)

    await eventually(lambda: "failure" in conclusions(hub))
    assert [it["external_id"] for it in hub.check_runs] == ["1", "3"]


async def test_a_review_whose_process_is_killed_is_run_again(github, stall):
    await stall("git")
    ours = psutil.Process().children()
    (worker,) = (it for it in ours if "bot.server.workers.worker" in " ".join(it.cmdline()))
    worker.children()[0].kill()
    await github.settled()

    assert [it["output"]["title"] for it in github.check_runs] == ["1 error"]


async def test_a_job_that_keeps_killing_servers_fails_its_check(hub, start_app, stall, monkeypatch):
    async def vanish(*_):
        pass

    server = await start_app(drain_s=0, lease_s=2)
    await stall("checks/list-for-ref")
    monkeypatch.setattr(JobQueue, "put_back", vanish)
    await server.close()
    monkeypatch.setattr(handler, "MAX_DEATHS", 1)
    await start_app()
    await hub.settled()

    assert conclusions(hub) == ["failure"]
    assert "the server died" in hub.check_runs[0]["output"]["summary"]


async def test_sigterm_lets_a_review_finish(hub, tmp_path, stall):
    async with server_process(hub, tmp_path) as server:
        _, release = await stall("git")
        server.terminate()
        await eventually(lambda: "draining" in (tmp_path / "server.log").read_text())
        release()

        assert await server.wait() == 0
    assert conclusions(hub) == ["failure"]


async def test_a_review_that_outlasts_the_drain_is_handed_back_at_once(hub, start_app, stall):
    server = await start_app(drain_s=0, lease_s=3600)
    pull, _ = await stall("git")
    await server.close()
    await start_app()
    await hub.settled()

    assert (conclusions(hub), len(pull.inline)) == (["failure"], 1)


@pytest.mark.xdist_group("postgresql")
async def test_a_frozen_replica_is_replaced_and_writes_nothing_when_it_wakes(
    hub, tmp_path, postgresql, start_app, stall
):
    address = postgresql.new_database()
    settings = {"WEDGEWATCH_DATABASE_URL": address, "WEDGEWATCH_LEASE_S": "3"}
    (folder := tmp_path / "frozen").mkdir()
    async with server_process(hub, folder, **settings) as frozen:
        pull, release = await stall("issues/list-comments")
        frozen.send_signal(signal.SIGSTOP)
        try:
            release()
            await start_app(database_url=address)
            await hub.push(pull, {"iam/member.yaml": MEMBER})
            assert conclusions(hub) == ["cancelled", "success"]
            hub.calls.clear()
        finally:
            frozen.send_signal(signal.SIGCONT)
        await eventually(lambda: "left to the next" in (folder / "server.log").read_text())

    assert hub.writes() == []


@pytest.mark.xdist_group("postgresql")
async def test_nothing_is_lost_while_the_database_is_down(hub, postgresql, start_app, stall):
    await start_app(database_url=postgresql.new_database(), lease_s=3, catch_up_interval_s=0.2)
    running, release = await stall("pulls/list-files")
    postgresql.crash()
    try:
        release()
        refused = hub.new_pull(WEDGE)
        assert await hub.pull_event(refused, "opened", wait=False) == 503
        assert await hub.unfinished_jobs() is None
    finally:
        postgresql.start()

    await eventually(lambda: conclusions(hub) == ["failure"] * 2)
    assert [len(it.inline) for it in (running, refused)] == [1, 1]
