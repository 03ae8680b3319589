import time

import pytest

from bot.github.client import TryLater
from bot.server import context
from bot.server.workers.worker import WorkspaceFailed
from tests.support.samples import BARE_MEMBER, MEMBER
from tests.support.server import eventually

WEDGE = {"iam/member.yaml": BARE_MEMBER}
COMPARE = "repos/compare-commits-with-basehead"


def assert_posted_once(github, pull):
    assert [run["conclusion"] for run in github.check_runs] == ["failure"]
    assert github.check(pull.head_sha)["output"]["title"] == "1 error"
    assert (len(pull.reviews), len(pull.inline), len(pull.comments)) == (1, 1, 1)


@pytest.mark.parametrize(
    ("operation", "status", "details"),
    [
        ("pulls/get", 404, {"times": 2}),
        ("pulls/list-files", 404, {}),
        ("pulls/get", 401, {}),
        ("checks/list-for-ref", 520, {}),
        ("checks/list-for-ref", 429, {"headers": {"retry-after": "0"}}),
        (
            "checks/list-for-ref",
            403,
            {"headers": {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1"}},
        ),
        ("apps/create-installation-access-token", 500, {}),
        ("apps/create-installation-access-token", 403, {"times": 8}),
        ("apps/create-installation-access-token", 404, {}),
        ("apps/create-installation-access-token", 422, {}),
        ("apps/get-authenticated", 403, {}),
        ("pulls/get", 403, {}),
        ("checks/create", 403, {"times": 7}),
        ("checks/update", 404, {}),
        ("pulls/list-files", 500, {"times": 3}),
        ("git", 502, {}),
        ("git", 401, {"times": 3}),
        ("checks/create", 502, {"after_storing": True}),
        ("checks/update", 503, {}),
        ("pulls/create-review", 502, {"after_storing": True}),
        ("issues/create-comment", 502, {"after_storing": True}),
    ],
)
async def test_a_passing_fault_ends_in_the_same_result(github, operation, status, details):
    github.fail(operation, status, **details)
    pull = await github.open(WEDGE)

    assert not github.faults[operation]
    assert_posted_once(github, pull)


async def test_it_waits_as_long_as_the_rate_limit_says(github):
    github.fail("pulls/get", 403, headers={"retry-after": "2"})
    started = time.monotonic()
    pull = await github.open(WEDGE)

    assert time.monotonic() - started >= 2
    assert_posted_once(github, pull)


async def test_no_call_is_made_for_the_installation_while_it_is_limited(github, caplog):
    github.fail("pulls/get", 429, headers={"retry-after": "3600"})
    for _ in range(2):
        await github.pull_event(github.new_pull(WEDGE), "opened", wait=False)
        await eventually(lambda: caplog.text.count("rate limit") == len(github.pulls))

    assert [it.operation for it in github.calls if it.path.get("repo")] == ["pulls/get"]


async def test_a_job_outlasts_an_outage_in_which_it_cannot_even_fail_its_check(github, monkeypatch):
    monkeypatch.setattr(TryLater, "patience", 1)
    github.fail("pulls/get", 503, times=9)
    github.fail("checks/create", 503, times=2)
    pull = await github.open(WEDGE)

    assert github.check(pull.head_sha)["output"]["title"] == "1 error"


@pytest.mark.parametrize("operation", ["git", "pulls/get"])
async def test_a_check_that_an_outage_failed_is_revisited(github, monkeypatch, operation):
    monkeypatch.setattr(context, "REVISIT_AFTER_S", (0, 0, 0))
    for fault in (TryLater, WorkspaceFailed):
        monkeypatch.setattr(fault, "patience", 0)
    github.fail(operation, 503, times=3)
    await github.open({"README.md": "Hello\n"})

    assert [run["conclusion"] for run in github.check_runs] == ["failure", "success"]


async def test_revisits_come_to_an_end(github, monkeypatch):
    monkeypatch.setattr(context, "REVISIT_AFTER_S", (0, 0))
    monkeypatch.setattr(WorkspaceFailed, "patience", 0)
    github.fail("git", 503, times=100)
    await github.open(WEDGE)

    assert [run["conclusion"] for run in github.check_runs] == ["failure"] * 3


async def test_comments_that_keep_failing_do_not_hold_up_the_check(github, monkeypatch):
    monkeypatch.setattr(TryLater, "patience", 1)
    github.fail("pulls/create-review", 500, times=100)
    await github.open(WEDGE)

    assert [run["output"]["title"] for run in github.check_runs] == ["1 error"]


async def test_a_review_with_findings_costs_eleven_calls(github):
    await github.open(WEDGE)

    assert len([it for it in github.calls if not it.operation.startswith("apps/")]) == 11


async def test_a_revoked_token_is_replaced(github):
    await github.open({"README.md": "Hello\n"})
    github.tokens.clear()
    github.check_runs.clear()

    assert_posted_once(github, await github.open(WEDGE))


async def test_a_refused_review_falls_back_to_the_summary(github):
    github.fail("pulls/create-review", 422)
    pull = await github.open(WEDGE)

    assert pull.inline == []
    assert "+    apiVersion: iam.cnrm.cloud.google.com/v1beta1" in pull.comments[0]["body"]


async def test_refused_comments_leave_the_verdict_intact(github):
    github.fail("pulls/create-review", 403, message="Unable to comment: the issue is locked")
    pull = await github.open(WEDGE)

    assert github.check(pull.head_sha)["output"]["title"] == "1 error"


@pytest.mark.parametrize(
    ("operation", "status"),
    [("git", 404), (COMPARE, 404), *(("pulls/get", status) for status in (301, 403, 404, 500))],
)
async def test_a_lasting_fault_fails_the_check_and_says_how_to_retry(
    github, monkeypatch, operation, status
):
    monkeypatch.setattr(WorkspaceFailed, "patience", 1)
    github.fail(operation, status, times=100)
    await github.open(WEDGE)

    (run,) = github.check_runs
    assert (run["conclusion"], run["output"]["title"]) == ("failure", "Could not review")
    assert "/recheck" in run["output"]["summary"]


@pytest.mark.parametrize(
    ("limit", "reason"),
    [
        ({"review_timeout_s": 0.01}, "longer than the limit"),
        ({"review_memory_mb": 100}, "limit of 100 MB"),
    ],
)
async def test_a_review_past_a_limit_fails_its_check(hub, start_app, limit, reason):
    await start_app(**limit)
    pull = await hub.open({"big.yaml": MEMBER + "filler:\n" + "- {a: {}}\n" * 800_000})

    assert hub.check(pull.head_sha)["conclusion"] == "failure"
    assert reason in hub.check(pull.head_sha)["output"]["summary"]
    assert await hub.unfinished_jobs() == 0


async def test_a_push_during_a_review_leaves_no_stale_comment(github):
    pull = github.new_pull(WEDGE)
    github.hooks["git"] = lambda: github.push(pull, {"iam/member.yaml": MEMBER}, wait=False)
    await github.pull_event(pull, "opened")

    assert [run["conclusion"] for run in github.check_runs] == ["cancelled", "success"]
    assert (pull.inline, pull.comments) == ([], [])


async def test_a_run_whose_commit_is_replaced_between_tries_is_finished(github):
    pull = github.new_pull(WEDGE)
    github.fail("checks/list-for-ref", 500, times=3)
    github.hooks["checks/list-for-ref"] = lambda: github.push(
        pull, {"iam/member.yaml": MEMBER}, wait=False
    )
    await github.pull_event(pull, "opened")

    assert github.check_runs[0]["conclusion"] == "cancelled"
    assert {run["conclusion"] for run in github.check_runs[1:]} == {"success"}


async def test_a_token_never_follows_a_link_to_another_host(github, aiohttp_raw_server):
    requests = []

    async def elsewhere(request):
        requests.append(request)

    other = await aiohttp_raw_server(elsewhere)
    github.fail("pulls/list-files", 200, headers={"link": f'<{other.make_url("/")}>; rel="next"'})
    github.faults["pulls/list-files"][0].refusal.body = []
    pull = await github.open(WEDGE)

    assert requests == []
    assert "another host" in github.check(pull.head_sha)["output"]["summary"]
