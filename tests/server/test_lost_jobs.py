"""Whatever happens around a job, it ends in a finished check that is not a stale green."""

import sqlite3
from contextlib import closing

import pytest

from bot.github.client import TryLater
from bot.github.repository import NoDiff
from bot.server import context, handler
from bot.server.store.database import Database, DatabaseDown
from bot.server.store.queue import JobQueue
from tests.support.samples import BARE_MEMBER, CONFIG_MAP
from tests.support.server import eventually

WEDGE = {"iam/member.yaml": BARE_MEMBER}
COMPARE = "repos/compare-commits-with-basehead"


def titles(github):
    return [run.get("output", {}).get("title") for run in github.check_runs]


def change_database(tmp_path, statement):
    with closing(sqlite3.connect(tmp_path / "data/jobs.sqlite")) as database, database:
        database.execute(statement)


async def hold_back(hub, start_app, caplog, pulls):
    """Leaves a job waiting for each, and the server stopped."""
    server = await start_app()
    operation = "apps/create-installation-access-token"
    hub.fail(operation, 429, times=len(pulls), headers={"retry-after": "3600"})
    for pull in pulls:
        await hub.pull_event(pull, "opened", wait=False)
    await eventually(lambda: caplog.text.count("rate limit") >= len(pulls))
    await server.close()
    hub.faults.clear()


@pytest.mark.parametrize(
    ("operation", "status", "details"),
    [
        ("apps/create-installation-access-token", 200, {}),
        ("apps/create-installation-access-token", 407, {}),
        ("pulls/get", 200, {"times": 4}),
        ("pulls/get", 200, {"page": ""}),
        ("pulls/get", 200, {"page": '{"cut', "headers": {"content-type": "application/json"}}),
        ("pulls/get", 302, {"headers": {"location": "/login"}}),
        ("checks/list-for-ref", 499, {}),
        ("checks/create", 400, {}),
        ("checks/update", 200, {"times": 4}),
        ("pulls/create-review", 403, {}),
        ("issues/create-comment", 200, {}),
    ],
)
async def test_a_page_from_a_proxy_is_tried_again(github, operation, status, details):
    github.intercept(operation, status, **details)
    pull = await github.open(WEDGE)

    assert titles(github) == ["1 error"]
    assert (len(pull.inline), len(pull.comments)) == (1, 1)


async def test_a_redirect_to_another_host_is_not_followed(github, aiohttp_raw_server):
    requests = []

    async def elsewhere(request):
        requests.append(request)

    other = await aiohttp_raw_server(elsewhere)
    github.fail("checks/create", 307, headers={"location": str(other.make_url("/"))})
    await github.open(WEDGE)

    assert (requests, titles(github)) == ([], ["1 error"])


@pytest.mark.parametrize("moment", ["pulls/get", "git", "pulls/list-files"])
async def test_a_repository_that_is_renamed_in_mid_review(github, moment):
    async def rename():
        github.rename("acme/infrastructure")

    github.hooks[moment] = rename
    pull = await github.open(WEDGE)

    assert titles(github) == ["1 error"]
    assert (len(pull.inline), len(pull.comments)) == (1, 1)


async def test_names_that_change_while_a_job_waits(hub, start_app, caplog, tmp_path):
    hub.repository.commit("trunk", {}, parent="main")
    await hold_back(hub, start_app, caplog, [hub.new_pull(WEDGE, base="trunk")])
    hub.repository.git("update-ref", "-d", "refs/heads/main")
    hub.full_name, hub.default_branch = "apex/platform", "trunk"
    hub.app_owner = {"login": "apex"}
    change_database(tmp_path, "UPDATE jobs SET due_at = 0")
    await start_app()
    await hub.settled()

    assert titles(hub) == ["1 error"]


async def test_damaged_rows_stall_nobody_and_are_still_reviewed(hub, start_app, caplog, tmp_path):
    await hold_back(hub, start_app, caplog, [hub.new_pull(WEDGE) for _ in range(3)])
    for statement in (
        "UPDATE jobs SET due_at = 0",
        "UPDATE jobs SET payload = '{\"cut' WHERE id = 1",
        "UPDATE jobs SET payload = '{}', faults = 'x' WHERE id = 2",
        "INSERT INTO removals VALUES ('damaged', 'x', 1e12)",
    ):
        change_database(tmp_path, statement)
    await start_app()
    await hub.settled()

    assert titles(hub) == ["1 error"] * 3
    assert "upkeep failed" not in caplog.text


async def test_a_damaged_merge_group_does_not_keep_the_queue_waiting(github, tmp_path):
    head = await github.enqueue(github.new_pull(WEDGE), WEDGE)
    github.check_runs.clear()
    change_database(tmp_path, "DELETE FROM runs")
    change_database(tmp_path, "UPDATE jobs SET state = 'waiting', due_at = 0, payload = 'x'")
    await eventually(lambda: any(titles(github)))

    assert "damaged" in github.check(head)["output"]["summary"]


async def test_an_old_job_is_not_given_up_at_its_first_fault(hub, start_app, caplog, tmp_path):
    await hold_back(hub, start_app, caplog, [hub.new_pull(WEDGE)])
    change_database(tmp_path, "UPDATE jobs SET due_at = 0, created_at = created_at - 400000")
    hub.fail("checks/create", 502)
    await start_app()
    await hub.settled()

    assert titles(hub) == ["1 error"]


async def test_a_job_for_an_archived_repository_does_not_wait_for_days(github):
    github.fail("checks/create", 403, times=100, message="Repository was archived so is read-only.")
    await github.open(WEDGE)

    assert github.faults["checks/create"]


async def test_database_outages_are_not_held_against_the_job(github, monkeypatch, tmp_path):
    monkeypatch.setattr(handler, "MAX_DEATHS", 2)
    transact, renew, outages, refusals = Database.transact, JobQueue.renew, [1] * 3, []

    async def renew_until_an_outage(queue, claim):
        if outages and outages.pop():
            refusals.extend([DatabaseDown("it is down")] * 2)
            # It outlasts the lease.
            change_database(tmp_path, "UPDATE jobs SET due_at = 0")
        await renew(queue, claim)

    async def transact_unless_down(database, work):
        if refusals:
            raise refusals.pop()
        return await transact(database, work)

    monkeypatch.setattr(JobQueue, "renew", renew_until_an_outage)
    monkeypatch.setattr(Database, "transact", transact_unless_down)
    await github.pull_event(github.new_pull(WEDGE), "opened", wait=False)
    await eventually(lambda: any(titles(github)))

    assert (outages, titles(github)) == ([], ["1 error"])


@pytest.mark.parametrize("status", [403, 404, 500])
async def test_a_new_base_that_cannot_be_reviewed_leaves_no_old_green(github, status):
    pull = await github.open({"a.yaml": CONFIG_MAP})
    github.fail("pulls/get", status, times=100)
    old_base = {"ref": {"from": "old"}, "sha": {"from": pull.stale_base_sha}}
    await github.pull_event(pull, "edited", changes={"base": old_base})

    assert titles(github) == ["No findings", "Could not review"]


async def test_a_command_is_not_lost_with_the_review_that_it_waited_with(github, monkeypatch):
    monkeypatch.setattr(context, "REVISIT_AFTER_S", (0,))
    monkeypatch.setattr(TryLater, "patience", 0)
    pull = github.new_pull(WEDGE)
    github.permissions["writer"] = "write"

    async def ask_and_interrupt():
        comment = github.write_comment(pull, "/wedgewatch withdraw", "writer")
        github.fail("repos/get-collaborator-permission-level", 503, times=3)
        await github.deliver("issue_comment", "created", wait=False, **comment)
        await github.push(pull, {"README.md": "More\n"}, wait=False)

    github.hooks["git"] = ask_and_interrupt
    await github.pull_event(pull, "opened")

    assert ["Withdrawn" in reply for reply in pull.replies] == [True]


@pytest.mark.parametrize(("status", "commits_behind"), [(500, 1), (422, 260)])
async def test_git_finds_the_merge_base_where_the_comparison_takes_too_long(
    github, status, commits_behind
):
    pull = github.new_pull(WEDGE)
    # Against the tip, the pull request would add the object, which is no error.
    github.repository.commit("main", {"iam/member.yaml": None})
    start = "commit refs/heads/main\ncommitter t <t@example.com> 99 +0000\ndata 0\n"
    stream = f"{start}from refs/heads/main^0\n" + start * commits_behind
    github.repository.git("fast-import", "--quiet", stdin=stream.encode())
    github.fail(COMPARE, status, times=100)
    await github.pull_event(pull, "opened")

    assert titles(github) == ["1 error"]


@pytest.mark.parametrize(
    ("operation", "status"),
    [
        ("pulls/list-files", 422),
        ("pulls/list-files", 500),
        ("pulls/create-review", 403),
        ("pulls/list-review-comments", 422),
    ],
)
async def test_what_costs_the_inline_comments_does_not_cost_the_summary(github, operation, status):
    github.fail(operation, status, times=100)
    pull = await github.open(WEDGE)

    assert titles(github) == ["1 error"]
    assert "+    apiVersion: iam.cnrm.cloud.google.com/v1beta1" in pull.comments[0]["body"]
    assert len(github.faults[operation]) >= 100 - 3 * (NoDiff.patience + 1)
