import pytest

from bot.server.commands.answering import MAX_COMMENTS
from bot.server.commands.parsing import commands_in
from tests.support.samples import BARE_MEMBER

WEDGE = {"iam/member.yaml": BARE_MEMBER}
RECHECK = [("recheck", "")]


@pytest.mark.parametrize(
    ("comment", "commands"),
    [
        ("/recheck", RECHECK),
        ("/wedgewatch recheck\n/recheck", RECHECK),
        ("Fixed now.\r\n/recheck  \r\nThanks", RECHECK),
        ("```\nlog\n```\n/recheck", RECHECK),
        ("/wedgewatch", [("help", "")]),
        ("/WedgeWatch Override  By\thand ", [("override", "By hand")]),
        ("/wedgewatch override a\0b\ud800", [("override", "a\\x00b\\ud800")]),
        ("/wedgewatch explain a\n/recheck", [("explain", "a"), *RECHECK]),
        ("> /recheck\n\nWhy?", []),
        ("> Quoted\u2028/wedgewatch override x", []),
        ("<!--\n/wedgewatch override hidden\n-->\n/recheck", RECHECK),
        ("Try /recheck", []),
        ("/recheck please", []),
        ("/rechecked", []),
        ("/wedgewatcher help", []),
        ("`/recheck`", []),
        ("```\n/recheck\n```", []),
        ("````\n```\n/recheck\n````", []),
        ("    /recheck", []),
    ],
)
def test_a_command_must_stand_alone(comment, commands):
    assert [(it.name, it.argument) for it in commands_in(comment)] == commands


async def test_help_and_explain_answer_anyone_once_and_start_no_review(github):
    pull = github.new_pull(WEDGE)
    github.fail("issues/create-comment", 502, after_storing=True)
    await github.comment(pull, "/wedgewatch help\n/wedgewatch explain `immutable-field`", "guest")

    help_text, manual = pull.replies
    assert "/wedgewatch override REASON" in help_text
    assert "### `immutable-field`" in manual
    assert github.check_runs == []


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("/recheck", "for the author, and for people with write access"),
        ("/wedgewatch explain", "name the rule"),
        ("/wedgewatch explain @imutable-field", "`@imutable-field`. The nearest is `immutable-"),
        ("/wedgewatch overide now", "no such command"),
    ],
)
async def test_a_refusal_says_why_once_to_each_person(github, command, why):
    pull = github.new_pull(WEDGE)
    comments = [await github.comment(pull, command, it) for it in ("guest", "guest", "other")]

    assert [(why in it, "`guest`" in it) for it in pull.replies] == [(True, True), (True, False)]
    assert github.reactions == {(it["id"], "confused") for it in comments}
    assert github.check_runs == []


async def test_a_flood_of_rechecks_is_refused_once_and_then_costs_nothing(github):
    github.permissions["writer"] = "write"
    pull = github.new_pull(WEDGE)

    async def flood():
        for _ in range(MAX_COMMENTS + 2):
            fields = github.write_comment(pull, "/recheck")
            await github.deliver("issue_comment", "created", wait=False, **fields)

    github.hooks["pulls/get"] = flood
    await github.pull_event(pull, "opened")
    assert len(github.check_runs) == 2
    assert ["more than 10 commands" in it for it in pull.replies] == [True]

    github.calls.clear()
    await github.comment(pull, "/recheck")
    assert [it for it in github.calls if not it.operation.startswith("apps/")] == []
    await github.comment(pull, "/recheck", "writer")
    assert len(github.check_runs) == 3
