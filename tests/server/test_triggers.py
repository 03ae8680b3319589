import pytest

from tests.fake_github.operations import user
from tests.support.samples import BARE_MEMBER, CONFIG_MAP, MEMBER, SETTINGS

WEDGE = {"iam/member.yaml": BARE_MEMBER}


async def test_a_draft_gets_the_check_and_its_comments_once_ready(github):
    pull = await github.open(WEDGE, draft=True)
    assert github.check(pull.head_sha)["conclusion"] == "failure"
    assert (pull.inline, pull.comments) == ([], [])

    pull.draft = False
    await github.pull_event(pull, "ready_for_review")
    assert (len(pull.inline), len(pull.comments)) == (1, 1)


async def test_a_new_base_brings_a_new_verdict_and_a_new_title_does_not(github):
    github.repository.commit("release/1.x", WEDGE, parent="main")
    pull = await github.open({"a.yaml": CONFIG_MAP}, base="release/1.x")
    await github.pull_event(pull, "edited", changes={"title": {"from": "Old"}})
    assert [run["conclusion"] for run in github.check_runs] == ["success"]

    pull.base = "main"
    old_base = {"ref": {"from": "release/1.x"}, "sha": {"from": pull.stale_base_sha}}
    await github.pull_event(pull, "edited", changes={"base": old_base})
    assert [run["conclusion"] for run in github.check_runs] == ["success", "failure"]


async def test_it_compares_with_the_merge_base_and_reads_settings_from_the_default_branch(github):
    github.repository.commit("release", {"README.md": "Old\n"}, parent="main")
    pull = github.new_pull(
        WEDGE | {SETTINGS: "rules: {kcc-iam-ref-api-version: off}\n"}, base="release"
    )
    github.repository.commit("release", {"iam/member.yaml": None})
    github.repository.commit("main", {SETTINGS: "rules: {kcc-iam-ref-api-version: warning}\n"})
    await github.pull_event(pull, "opened")

    # The notice says that the pull request would weaken the gate.
    assert github.check(pull.head_sha)["output"]["title"] == "1 warning, 1 notice"
    assert "Put the field back" in pull.inline[0]["body"]


async def test_a_merge_base_deeper_than_the_fetched_history_is_found(github):
    pull = github.new_pull(WEDGE)
    stream = "".join(
        f"commit refs/heads/main\ncommitter t <t@example.com> {n} +0000\ndata 0\n"
        + ("from refs/heads/main^0\n" if n == 0 else "")
        for n in range(260)
    )
    github.repository.git("fast-import", "--quiet", stdin=stream.encode())
    await github.pull_event(pull, "opened")

    assert github.check(pull.head_sha)["output"]["title"] == "1 error"


async def test_the_rerun_buttons_review_again(github):
    pull = await github.open(WEDGE)
    run = {key: github.check_runs[0][key] for key in ("name", "head_sha", "external_id")}

    await github.deliver("check_run", "rerequested", check_run=run)
    await github.deliver("check_suite", "rerequested", check_suite={"head_sha": pull.head_sha})

    assert [run["conclusion"] for run in github.check_runs] == ["failure"] * 3
    assert len(pull.inline) == 1


async def test_a_merge_group_gets_a_check_that_can_be_rerun(github):
    base = github.repository.sha("main")
    head = github.repository.commit("gh-readonly-queue/main/pr-1", WEDGE, parent=base)
    group = {"base_sha": base, "head_sha": head}
    await github.deliver("merge_group", "checks_requested", merge_group=group)
    run = {key: github.check(head)[key] for key in ("name", "head_sha", "external_id")}
    await github.deliver("check_run", "rerequested", check_run=run)

    assert [(it["head_sha"], it["conclusion"]) for it in github.check_runs] == [
        (head, "failure")
    ] * 2
    assert set(github.writes()) == {"checks/create", "checks/update"}


@pytest.mark.parametrize("leaves_by", ["closing", "pushing"])
async def test_on_a_shared_head_the_worst_verdict_stands_while_it_is_shared(github, leaves_by):
    github.repository.commit("lenient", WEDGE, parent="main")
    failing = await github.open({"a.yaml": CONFIG_MAP}, parent="lenient")
    passing = await github.open(None, base="lenient", parent=failing.head_sha)

    assert github.check(passing.head_sha)["conclusion"] == "failure"
    assert github.check(passing.head_sha)["output"]["title"] == "1 error in #1"
    assert passing.comments == []

    if leaves_by == "closing":
        failing.state = "closed"
        await github.pull_event(failing, "closed")
    else:
        await github.push(failing, {"iam/member.yaml": MEMBER})
    assert github.check(passing.head_sha)["conclusion"] == "success"


async def test_closing_a_pull_request_writes_nothing(github):
    pull = github.new_pull(WEDGE)
    pull.state = "closed"
    await github.pull_event(pull, "closed")

    assert github.writes() == []


async def test_recheck_is_for_the_author_and_for_writers(github):
    github.permissions = {"admin": "admin", "writer": "write", "reader": "read"}
    pull = github.new_pull(WEDGE)
    accepted = []
    for login in ("author", "admin", "writer", "reader", "stranger", "other[bot]"):
        runs = len(github.check_runs)
        comment = await github.comment(pull, "/recheck", login)
        assert ((comment["id"], "eyes") in github.reactions) == (len(github.check_runs) > runs)
        accepted += [login] * (len(github.check_runs) - runs)

    assert accepted == ["author", "admin", "writer"]


async def test_recheck_on_a_plain_issue_is_ignored(github):
    issue, comment = {"number": 1, "user": user("author")}, {"id": 1, "body": "/recheck"}
    status = await github.deliver("issue_comment", "created", issue=issue, comment=comment)

    assert (status, github.writes()) == (200, [])
