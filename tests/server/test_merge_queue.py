"""A queue may ask only its last group to pass, so each answers for those ahead of it."""

import pytest

from tests.support.samples import BARE_MEMBER, CONFIG_MAP, DEPLOYMENT

WEDGE = {"iam/member.yaml": BARE_MEMBER}
HARMLESS = {"notes.yaml": CONFIG_MAP}


async def queue_up(github, *changes):
    heads = [None]
    for files in changes:
        heads.append(await github.enqueue(github.new_pull(files), files, behind=heads[-1]))
    return heads[1:]


@pytest.mark.parametrize("compare_works", [True, False])
async def test_an_error_cannot_ride_under_a_harmless_entry(github, compare_works):
    github.fail("repos/compare-commits-with-basehead", 500, times=0 if compare_works else 100)
    _, last = await queue_up(github, WEDGE, HARMLESS)
    run = {key: github.check(last)[key] for key in ("name", "head_sha", "external_id")}
    await github.deliver("check_run", "rerequested", check_run=run)

    titles = [run["output"]["title"] for run in github.check_runs if run["head_sha"] == last]
    assert titles == ["1 error in the queue up to here"] * 2
    assert github.check(last)["conclusion"] == "failure"


async def test_an_entry_is_also_judged_as_if_those_ahead_were_deployed(github):
    changed = DEPLOYMENT.replace("web", "edge")
    heads = await queue_up(github, {"api.yaml": DEPLOYMENT}, {"api.yaml": changed})

    assert [github.check(head)["conclusion"] for head in heads] == ["success", "failure"]


async def test_an_override_ahead_counts_until_it_is_withdrawn(github):
    github.permissions["writer"] = "write"
    pull = await github.open(WEDGE)
    await github.comment(pull, "/wedgewatch override By hand.", "writer")
    heads = [await github.enqueue(pull, WEDGE)]
    for files in (HARMLESS, {"README.md": "More\n"}):
        heads.append(await github.enqueue(github.new_pull(files), files, behind=heads[-1]))
    assert [github.check(head)["conclusion"] for head in heads] == ["success"] * 3

    await github.comment(pull, "/wedgewatch withdraw", "writer")
    assert [github.check(head)["conclusion"] for head in heads] == ["failure"] * 3
