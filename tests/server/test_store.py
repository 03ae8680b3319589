"""The database's rules, on both engines."""

import asyncio
import itertools
import math

import pytest
import sqlalchemy as sa

from bot.github.client import Unanswered
from bot.github.verdict import Override
from bot.server.job import Job, Removal
from bot.server.store import schema
from bot.server.store.database import DatabaseDown, open_database
from bot.server.store.housekeeping import Housekeeping
from bot.server.store.overrides import Overrides
from bot.server.store.queue import JobQueue, LeaseLost, State
from bot.server.store.runs import Runs

pytestmark = pytest.mark.xdist_group("postgresql")

DAY_S = 24 * 3600
_deliveries = itertools.count()


def job(number=1, *, installation=1, repository=1, sender="ada"):
    return Job(
        delivery=str(next(_deliveries)),
        installation=installation,
        repository_id=repository,
        repository="acme/platform",
        default_branch="main",
        sender=sender,
        number=number,
    )


@pytest.fixture(params=["sqlite", "postgresql"])
def address(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'jobs.sqlite'}"
    return request.getfixturevalue("postgresql").new_database()


@pytest.fixture
async def database(address):
    async with open_database(address) as opened:
        yield opened


@pytest.fixture
def queue(database):
    return JobQueue(database, lease_s=600)


async def age(database, table, seconds):
    times = {it: it - seconds for it in table.c if it.name.endswith("_at")}
    await database.transact(lambda db: db.run(table.update().values(times)))


async def rows(database, table):
    return await database.transact(lambda db: db.run(table.select()).all())


async def test_a_lane_is_claimed_whole_and_by_one_worker_at_a_time(queue):
    burst, late = (job(), job(), job()), job()
    for it in burst:
        await queue.add(it)
    claim = await queue.claim()
    await queue.add(late)

    assert (claim.jobs, await queue.claim()) == (burst, None)
    await queue.finish(claim, State.DONE)
    assert (await queue.claim()).jobs == (late,)


async def test_replicas_that_start_and_claim_together_never_share_a_job(address):
    async def replica(numbers):
        async with open_database(address) as database:
            queue, claimed = JobQueue(database, 600), []
            for number in numbers:
                await queue.add(job(number))
            while claim := await queue.claim():
                claimed += [it.number for it in claim.jobs]
            return claimed

    claimed = await asyncio.gather(*(replica(range(it, 46, 3)) for it in (1, 2, 3)))
    assert sorted(itertools.chain(*claimed)) == list(range(1, 46))


@pytest.mark.parametrize(("state", "runs_again"), [(State.DONE, False), (State.GIVEN_UP, True)])
async def test_a_redelivery_runs_again_only_what_was_given_up(queue, state, runs_again):
    await queue.add(delivered := job())
    claim = await queue.claim()
    await queue.add(delivered)
    await queue.finish(claim, state)
    assert await queue.claim() is None

    await queue.add(delivered)
    again = await queue.claim()
    assert (again and again.jobs) == ((delivered,) if runs_again else None)


async def test_a_lapsed_lease_passes_on_and_its_holder_can_change_nothing(queue, database):
    await queue.add(job())
    first = await queue.claim()
    await age(database, schema.jobs, 500)
    await queue.renew(first)
    await age(database, schema.jobs, 500)
    assert await queue.claim() is None

    await age(database, schema.jobs, 500)
    second = await queue.claim()
    assert (second.jobs, second.deaths) == (first.jobs, 1)
    with pytest.raises(LeaseLost):
        await queue.renew(first)
    await queue.finish(first, State.DONE)
    await queue.put_back(first)
    assert (await queue.backlog())[:2] == (0, 1)


async def test_a_new_push_does_not_wait_out_an_older_jobs_delay(queue, database):
    await queue.add(job())
    await queue.put_back(await queue.claim(), 100, Unanswered("502"))
    assert await queue.claim() is None
    await age(database, schema.jobs, 100)
    retried = await queue.claim()
    assert retried.faults == {"Unanswered": 1}

    await queue.put_back(retried, 100, Unanswered("502"))
    await queue.add(job())
    fresh = await queue.claim()
    assert (len(fresh.jobs), fresh.faults) == (2, {})


@pytest.mark.parametrize("at_once", [False, True])
@pytest.mark.parametrize(
    ("flood", "other"),
    [
        (lambda n: job(n, repository=n), {"installation": 2, "repository": 99}),
        (lambda n: job(n, sender=f"user-{n}"), {"repository": 2}),
        (lambda n: job(n), {"sender": "grace"}),
    ],
    ids=["installation", "repository", "sender"],
)
async def test_a_flood_gives_way_to_another(queue, flood, other, at_once):
    for number in range(1, 11):
        await queue.add(flood(number))
    await queue.add(newcomer := job(99, **other))
    first = await queue.claim()
    if not at_once:
        await queue.finish(first, State.DONE)

    assert (first.newest.number, (await queue.claim()).newest) == (1, newcomer)


async def test_finished_jobs_are_pruned_by_number_and_age_and_others_never(queue, database):
    for number in range(1, 6):
        await queue.add(job(number))
    for _ in range(4):
        await queue.finish(await queue.claim(), State.DONE)

    await Housekeeping(database).prune(max_finished_jobs=2)
    assert sorted(it.lane for it in await rows(database, schema.jobs)) == ["1/3", "1/4", "1/5"]
    await age(database, schema.jobs, 4 * DAY_S)
    await Housekeeping(database).prune(max_finished_jobs=2)
    assert [it.lane for it in await rows(database, schema.jobs)] == ["1/5"]
    assert math.isclose((await queue.backlog()).oldest_age_s, 4 * DAY_S, abs_tol=600)


@pytest.mark.parametrize(("repositories", "kept"), [(None, {3}), ((1,), {2, 3})])
async def test_a_removal_deletes_its_own_rows_alone(queue, database, repositories, kept):
    for it in (job(), job(repository=2), job(installation=2, repository=3)):
        await queue.add(it)
        await queue.finish(await queue.claim(), State.DONE)
        await Runs(database).begin(it, "abc")
        await Overrides(database).add(it, 2**40, Override("ada", "why", frozenset("a")))

    await Housekeeping(database).remove(removal := Removal("gone", 1, repositories))

    for table in (schema.jobs, schema.runs, schema.overrides):
        assert {it.repository for it in await rows(database, table)} == kept
    assert await Housekeeping(database).removals() == {removal}


async def test_an_upgrade_migrates_once_and_a_downgrade_is_refused(address, monkeypatch):
    async with open_database(address) as database:
        await JobQueue(database, 600).add(stored := job())

    def step(connection):
        connection.execute(schema.jobs.update().values(deaths=schema.jobs.c.deaths + 1))

    with monkeypatch.context() as newer_release:
        newer_release.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, step])
        async with open_database(address), open_database(address) as database:
            claim = await JobQueue(database, 600).claim()
    assert (claim.jobs, claim.deaths) == ((stored,), 1)

    with pytest.raises(DatabaseDown, match="this release knows"):
        async with open_database(address):
            pass


async def test_a_job_stored_by_the_first_release_still_opens(queue, database):
    payload = (
        '{"delivery":"d","installation":1,"repository_id":1,"repository":"a/b","sender":"ada",'
        '"default_branch":"main","number":1,"comment":{"id":5,"written_at":1.0,'
        '"is_by_author":true,"commands":[{"name":"override","argument":"why"}]}}'
    )
    await queue.add(job())
    await database.transact(lambda db: db.run(sa.update(schema.jobs).values(payload=payload)))

    assert (await queue.claim()).newest.comment.commands[0].argument == "why"
