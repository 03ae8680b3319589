"""Deliveries that failed, or that come late."""

import json

from bot.server.handler import NoAccess
from tests.fake_github.operations import pull_json
from tests.support.samples import BARE_MEMBER, MEMBER
from tests.support.server import eventually

WEDGE = {"iam/member.yaml": BARE_MEMBER}


def reads(hub):
    return [it.operation for it in hub.calls].count("apps/get-webhook-delivery")


async def test_what_was_sent_while_it_was_down_is_caught_up_at_the_start(hub, start_app):
    await (await start_app()).close()
    hub.largest_page = 2
    pulls = [hub.new_pull(WEDGE) for _ in range(3)]
    for pull in pulls:
        assert await hub.pull_event(pull, "opened", wait=False) == 0
    await hub.post("pull_request", b'{"action": "labeled"}')
    hub.calls.clear()

    await start_app()
    await eventually(lambda: len(hub.check_runs) == 3)
    await hub.settled()

    assert [len(it.inline) for it in pulls] == [1, 1, 1]
    assert reads(hub) == 3


async def test_it_keeps_looking_and_takes_each_failure_once(hub, start_app):
    hub.fail("apps/list-webhook-deliveries", 500, times=4)
    hub.fail("apps/get-webhook-delivery", 500, times=3)
    hub.fail("apps/get-webhook-delivery", 403)
    await start_app(catch_up_interval_s=0.05)
    pull = hub.new_pull(WEDGE)
    hub.secret = "rotated on GitHub alone"
    await hub.post("pull_request", b'{"action": "opened"}')
    await hub.comment(pull, "No command")
    assert await hub.pull_event(pull, "reopened", wait=False) == 401

    await eventually(lambda: hub.check_runs and reads(hub) == 4 + 3)
    await hub.settled()
    hub.calls.clear()
    await eventually(lambda: len(hub.calls) > 2)
    assert {it.operation for it in hub.calls} == {"apps/list-webhook-deliveries"}
    assert [it["conclusion"] for it in hub.check_runs] == ["failure"]


async def test_a_job_that_was_given_up_runs_again_when_it_is_redelivered(github):
    pull = github.new_pull(WEDGE)
    body = json.dumps(github.payload("pull_request", "opened", pull_request=pull_json(pull)))
    github.fail("apps/create-installation-access-token", 404, times=NoAccess.patience + 1)
    for conclusions in ([], ["failure"], ["failure"]):
        await github.post("pull_request", body.encode(), x_github_delivery="same")
        await github.settled()
        assert [it["conclusion"] for it in github.check_runs] == conclusions


async def test_a_burst_of_pushes_in_any_order_gives_one_review_of_the_newest(github):
    pull = github.new_pull(WEDGE)
    pushes = [github.move_head(pull, {"NOTES.md": str(it)}) for it in range(4)]
    for index in (1, 3):
        await github.pull_event(pull, "synchronize", wait=False, **pushes[index])
    for index in (2, 0):
        await github.pull_event(pull, "synchronize", **pushes[index])

    assert [it["head_sha"] for it in github.check_runs] == [pull.head_sha]
    assert len(pull.reviews) == 1


async def test_a_force_push_back_to_a_reviewed_commit_brings_its_comments_back(github):
    pull = await github.open(WEDGE)
    first = pull.head_sha
    await github.push(pull, {"iam/member.yaml": MEMBER})
    second, pull.head_sha = pull.head_sha, first
    await github.pull_event(pull, "synchronize", before=second, after=first)

    assert ["Fixed in" in it["body"] for it in pull.inline] == [True, False]


async def test_it_waits_until_github_shows_the_pushed_head(github):
    pull = await github.open(WEDGE)
    push = github.move_head(pull, {"iam/member.yaml": MEMBER})
    pull.head_sha = push["before"]

    async def show_it():
        pull.head_sha = push["after"]

    async def still_stale():
        github.hooks["pulls/get"] = show_it

    github.hooks["pulls/get"] = still_stale
    await github.pull_event(pull, "synchronize", **push)
    assert github.check(push["after"])["conclusion"] == "success"
