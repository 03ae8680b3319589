"""Holds what is on the stand-in for GitHub against what each story must end in."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from scripts.chaos.stories import Say, Story
from tests.fake_github.state import BOT


def complaints(github: Any, stories: Sequence[Story]) -> list[str]:
    return [
        *(f"#{it.pull.number}: {text}" for it in stories for text in _about(github, it)),
        *(
            f"#{run['external_id']}: the run {run['id']} is unfinished"
            for run in github.check_runs
            if run["status"] != "completed"
        ),
        *(f"an invalid request: {it}" for it in github.invalid_requests),
    ]


def _about(github: Any, story: Story) -> Iterator[str]:
    pull = story.pull
    runs = [it for it in github.check_runs if it["head_sha"] == pull.head_sha]
    if not runs:
        yield "its head has no check"
    elif runs[-1]["conclusion"] != story.conclusion:
        yield f"its check is {runs[-1]['conclusion']}, and not {story.conclusion}"
    elif "Could not review" in runs[-1]["output"]["title"]:
        yield "its head was not reviewed"

    standing = sorted(it["path"] for it in pull.inline if _is(it, "finding"))
    if standing != story.commented_paths:
        yield f"its open comments are on {standing}, and not on {story.commented_paths}"
    posted = Counter((it["commit_id"], on["path"]) for it in pull.reviews for on in it["comments"])
    if any(count > 1 for count in posted.values()):
        yield "a finding was posted twice for one commit"

    summaries = [it["body"] for it in pull.comments if _is(it, "summary")]
    if len(summaries) > 1 or (story.commented_paths and not summaries):
        yield f"it has {len(summaries)} summaries"
    elif summaries and pull.head_sha[:7] not in summaries[0]:
        yield "its summary is of an older head"
    replies = len(pull.replies)
    if replies != (asked := story.count(Say.HELP) + story.count(Say.OVERRIDE)):
        yield f"it has {replies} replies to {asked} commands"


def _is(comment: dict[str, Any], sort: str) -> bool:
    is_ours = comment["user"]["login"] == BOT
    return bool(is_ours and comment["body"].startswith(f"<!-- wedgewatch:v1:{sort}:"))
