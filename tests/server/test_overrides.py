import asyncio
from datetime import UTC, datetime

import pytest

from tests.fake_github.operations import timestamp
from tests.support.samples import BARE_MEMBER, DEPLOYMENT, FIXED_POOL, SETTINGS

WEDGE = {"iam/member.yaml": BARE_MEMBER}
ANOTHER_WEDGE = {"api.yaml": DEPLOYMENT.replace("web", "edge")}
OVERRIDE = "/wedgewatch override We recreate it by hand."


@pytest.fixture(autouse=True)
def _people(hub):
    hub.repository.commit("main", {"api.yaml": DEPLOYMENT})
    hub.permissions = {it: it for it in ("read", "triage", "write", "maintain", "admin")}
    hub.permissions |= {"author": "admin", "custom": "custom-writer"}


def verdict(github, sha):
    return github.check(sha)["conclusion"], github.check(sha)["output"]["title"]


async def test_it_holds_across_pushes_and_restarts_for_the_findings_shown(hub, start_app):
    server = await start_app()
    pull = await hub.open(WEDGE)
    assert "/wedgewatch override REASON" in hub.check(pull.head_sha)["output"]["summary"]

    await hub.comment(pull, OVERRIDE, "write")
    assert verdict(hub, pull.head_sha) == ("success", "1 error, overridden by write")
    for text in (hub.check(pull.head_sha)["output"]["summary"], pull.comments[0]["body"]):
        assert "**Overridden** by `write`: We recreate it by hand." in text
    assert ["`kcc-iam-ref-api-version` in `iam/member.yaml`" in it for it in pull.replies] == [True]

    await server.close()
    await start_app()
    await hub.push(pull, {"iam/member.yaml": "#\n" + BARE_MEMBER, "gke/pool.yaml": FIXED_POOL})
    assert verdict(hub, pull.head_sha) == ("success", "1 error, 1 warning, overridden by write")
    await hub.push(pull, ANOTHER_WEDGE)
    assert verdict(hub, pull.head_sha) == ("failure", "2 errors, 1 warning, 1 overridden")

    copy = await hub.open(WEDGE)
    assert verdict(hub, copy.head_sha) == ("failure", "1 error")


async def test_it_carries_into_the_merge_queue_and_its_reruns(github):
    pull, other = await github.open(WEDGE), github.new_pull(WEDGE)
    await github.comment(pull, OVERRIDE, "write")

    head = await github.enqueue(pull, WEDGE)
    run = {key: github.check(head)[key] for key in ("name", "head_sha", "external_id")}
    await github.deliver("check_run", "rerequested", check_run=run)
    await github.deliver("check_suite", "rerequested", check_suite={"head_sha": head})
    assert [it["conclusion"] for it in github.check_runs if it["head_sha"] == head] == [
        "success"
    ] * 3
    assert (
        github.check(await github.enqueue(pull, WEDGE | ANOTHER_WEDGE))["conclusion"] == "failure"
    )
    assert github.check(await github.enqueue(other, WEDGE))["conclusion"] == "failure"


async def test_a_late_delivery_covers_nothing_that_was_shown_after_the_comment(github):
    pull = await github.open(WEDGE)
    fields = github.write_comment(pull, OVERRIDE, "write")
    await asyncio.sleep(1)
    await github.push(pull, ANOTHER_WEDGE)
    await github.deliver("issue_comment", "created", **fields)

    assert verdict(github, pull.head_sha) == ("failure", "2 errors, 1 overridden")


async def test_it_passes_a_failed_review_for_that_head_alone(hub, start_app):
    await start_app(review_timeout_s=0.001)
    pull = await hub.open(WEDGE)
    hub.calls.clear()
    await hub.comment(pull, OVERRIDE, "write")

    passed = ("neutral", "Could not review, overridden by write")
    assert verdict(hub, pull.head_sha) == passed
    assert "repos/compare-commits-with-basehead" not in [it.operation for it in hub.calls]
    await hub.comment(pull, "/recheck")
    assert verdict(hub, pull.head_sha) == passed
    assert verdict(hub, await hub.enqueue(pull, WEDGE)) == passed

    await hub.push(pull, {"README.md": "More\n"})
    assert verdict(hub, pull.head_sha) == ("failure", "Could not review")
    assert verdict(hub, await hub.enqueue(pull, WEDGE)) == ("failure", "Could not review")


async def test_it_passes_what_is_unchecked_where_that_fails_the_check(github):
    github.repository.commit("main", {SETTINGS: "fail-on-unchecked: true\n", "old.yaml": "a: [\n"})
    pull = await github.open({"old.yaml": "b: [\n"})
    await github.comment(pull, OVERRIDE, "write")

    assert [it["conclusion"] for it in github.check_runs] == ["failure", "neutral"]


async def test_it_does_not_pass_another_pull_request_on_the_same_commit(github):
    first = await github.open(WEDGE)
    second = await github.open(None, parent=first.head_sha)
    await github.comment(second, OVERRIDE, "write")

    assert verdict(github, first.head_sha) == ("failure", "1 error in #1")


@pytest.mark.parametrize(
    ("settings", "refused", "why", "allowed"),
    [
        ("", ["stranger", "read", "triage"], "needs write access", "custom"),
        ("override: {role: maintain}", ["write", "custom"], "needs maintain access", "maintain"),
        ("override: {role: admin}", ["maintain"], "needs admin access", "author"),
        ("override: {allow-author: false}", ["author"], "other than the author", "write"),
    ],
)
async def test_the_default_branch_says_who_may(github, settings, refused, why, allowed):
    github.repository.commit("main", {SETTINGS: settings})
    pull = await github.open(WEDGE | {SETTINGS: "override: {role: write}\n"})
    for login in refused:
        await github.comment(pull, OVERRIDE, login)
    assert [why in it for it in pull.replies] == [True] * len(refused)
    assert [it["conclusion"] for it in github.check_runs] == ["failure"]

    await github.comment(pull, OVERRIDE, allowed)
    assert github.check(pull.head_sha)["conclusion"] == "success"


async def test_it_needs_a_reason_and_something_to_override_and_keeps_the_reason_as_text(github):
    pull = github.new_pull(WEDGE)
    early = github.write_comment(pull, OVERRIDE, "write")
    early["comment"]["created_at"] = timestamp(datetime(2020, 1, 1, tzinfo=UTC))
    await github.pull_event(pull, "opened")
    await github.deliver("issue_comment", "created", **early)
    github.fail("issues/create-comment", 502, times=4, after_storing=True)
    for reason in ("", "x" * 501, "@team <img src=x> [a](b)", "Once more."):
        await github.comment(pull, f"/wedgewatch override {reason}", "write")

    said = ["no review had", "needs a reason", "at most 500", "**Overridden**", "nothing to over"]
    assert [it in reply for it, reply in zip(said, pull.replies, strict=True)] == [True] * 5
    for markup in ("@team", "<img", "[a](b)"):
        assert markup not in pull.replies[3] + github.check(pull.head_sha)["output"]["summary"]


@pytest.mark.parametrize(
    ("dev", "prod", "kustomized"),
    [
        ("overlays/dev/api.yaml", "overlays/prod/api.yaml", True),
        ("k8s/dev/api.yaml", "k8s/prod/api.yaml", False),
        ("k8s/dev.yaml", "k8s/prod.yaml", False),
    ],
)
async def test_it_covers_the_targets_that_it_was_given_for(github, dev, prod, kustomized):
    shop = DEPLOYMENT.replace("name: api", "name: shop")
    broken, files = shop.replace("web", "edge"), {dev: shop, prod: shop}
    for path in (dev, prod) if kustomized else ():
        files[path.replace("api", "kustomization")] = "resources: [api.yaml]\n"
    github.repository.commit("main", files)
    pull = await github.open({dev: broken})
    await github.comment(pull, OVERRIDE, "write")

    await github.push(pull, {prod: broken})
    assert verdict(github, pull.head_sha) == ("failure", "1 error")
    covered, _, standing = pull.comments[0]["body"].partition("**Not overridden:**")
    assert ("prod" in covered.partition("**Overridden**")[2], "prod" in standing) == (False, True)
    assert ["prod" in comment["body"] for comment in pull.inline] == [True]
    queued = await github.enqueue(pull, {dev: broken, prod: broken})
    assert github.check(queued)["conclusion"] == "failure"

    await github.comment(pull, OVERRIDE, "admin")
    assert verdict(github, pull.head_sha) == ("success", "1 error, overridden by admin")
    await github.push(pull, {dev: shop})
    assert verdict(github, pull.head_sha) == ("success", "1 error, overridden by admin")


async def test_overrides_for_two_targets_add_up_in_the_merge_queue(github):
    edits = [{f"{name}/api.yaml": DEPLOYMENT.replace("web", "edge")} for name in ("dev", "prod")]
    github.repository.commit("main", {"dev/api.yaml": DEPLOYMENT, "prod/api.yaml": DEPLOYMENT})
    last = None
    for files in edits:
        pull = await github.open(files)
        await github.comment(pull, OVERRIDE, "write")
        last = await github.enqueue(pull, files, behind=last)

    assert github.check(last)["conclusion"] == "success"


async def test_a_writer_withdraws_it_and_it_can_be_given_again(github):
    github.repository.commit("main", {SETTINGS: "override: {role: admin}"})
    pull = await github.open(WEDGE)
    await github.comment(pull, OVERRIDE, "admin")
    assert "### 🔓 wedgewatch: 1 error, overridden by admin\n" in pull.comments[0]["body"]

    await github.comment(pull, "/wedgewatch withdraw", "triage")
    assert "needs write access" in pull.replies[-1]
    assert github.check(pull.head_sha)["conclusion"] == "success"

    await github.comment(pull, "/wedgewatch withdraw", "write")
    assert verdict(github, pull.head_sha) == ("failure", "1 error")
    assert "**Withdrawn** by `write`" in pull.replies[-1]
    assert "verridden" not in pull.comments[0]["body"]

    await github.comment(pull, OVERRIDE, "admin")
    assert github.check(pull.head_sha)["conclusion"] == "success"


async def test_a_withdrawal_counts_by_when_it_was_written(github):
    pull = await github.open(WEDGE)
    texts = (OVERRIDE, "/wedgewatch withdraw", "/wedgewatch withdraw", OVERRIDE)
    given, withdrawn, late, again = (github.write_comment(pull, text, "write") for text in texts)
    for fields in (withdrawn, given):
        await github.deliver("issue_comment", "created", **fields)
    assert github.check(pull.head_sha)["conclusion"] == "failure"
    assert "a later comment has withdrawn" in pull.replies[-1]

    for fields in (again, late):
        await github.deliver("issue_comment", "created", **fields)
    assert github.check(pull.head_sha)["conclusion"] == "success"
