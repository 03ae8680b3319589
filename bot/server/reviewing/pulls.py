"""Reviews a pull request's newest head, whichever heads its jobs were about."""

import asyncio
import math
from collections import Counter
from collections.abc import Collection, Sequence

from bot.github.client import TryLater
from bot.github.comments import publish_comments
from bot.github.repository import PullRequest
from bot.github.verdict import Verdict
from bot.server.context import Context
from bot.server.job import Job
from bot.server.reviewing.commits import rerun_groups_with
from bot.server.reviewing.judging import judge_pull
from bot.server.reviewing.overriding import with_overrides
from bot.server.reviewing.publishing import Check, leave_other_heads
from bot.server.store.runs import Stage

_WATCH_INTERVAL_S = 0.5
_FORCING_COMMANDS = {"recheck", "withdraw"}


class StaleRead(TryLater):
    patience = 6


async def check_pull(context: Context, number: int, commands: Collection[str]) -> None:
    """`commands` are the names of those that were accepted."""
    jobs = context.claim.jobs
    is_forced = any(job.is_forced for job in jobs) or not _FORCING_COMMANDS.isdisjoint(commands)
    if all(job.comment for job in jobs) and not (is_forced or "override" in commands):
        return
    pull = await context.api.pull_request(number)
    stale = StaleRead("GitHub still shows the head from before the push")
    if _was_replaced(pull.head_sha, jobs) and context.claim.has_patience_for(stale):
        raise stale
    await leave_other_heads(context, pull.head_sha if pull.is_open else None)
    if not pull.is_open:
        return
    if "withdraw" in commands:
        await rerun_groups_with(context)
    if is_forced:
        await _check(context, pull)
    elif "override" in commands:
        await _check(context, pull, await _overridden_failure(context, pull))
    elif not await _is_settled(context, number):
        await _check(context, pull)


def _was_replaced(head: str, jobs: Sequence[Job]) -> bool:
    """Whether the pushes, in whatever order they were delivered, lead away from this commit."""
    left = Counter(it.previous_sha for it in jobs if it.previous_sha)
    reached = Counter(it.head_sha for it in jobs if it.previous_sha and it.head_sha)
    return head in left and reached != left and head not in reached - left


async def _is_settled(context: Context, number: int) -> bool:
    """Whether the head has been reviewed, or has been let through without a review."""
    records = await context.services.runs.not_left(context.claim.newest)
    if not records or records[-1].stage is not Stage.CONCLUDED:
        return False
    if not records[-1].verdict.failure:
        return True
    verdict = await with_overrides(context, records[-1].verdict, number)
    return not verdict.standing


async def _overridden_failure(context: Context, pull: PullRequest) -> Verdict | None:
    """Nobody should have to sit through a timeout once more to get past it."""
    shown = await context.services.runs.last_shown(context.claim.newest, before=math.inf)
    if not (shown and shown.head == pull.head_sha and shown.verdict.failure):
        return None
    verdict = await with_overrides(context, shown.verdict, pull.number)
    return None if verdict.standing else verdict


async def _check(context: Context, pull: PullRequest, known: Verdict | None = None) -> None:
    check = await Check.begin(context, pull.head_sha)
    subjects = await check.take_over()
    verdicts = {f"#{pull.number}": (own := known or await _judge_while_current(context, pull))}
    for number in sorted(int(it) for it in subjects if it.isdecimal()):
        other = await context.api.pull_request(number)
        if other.is_open and other.head_sha == pull.head_sha:
            verdicts[f"#{number}"] = await _judge(context, other)
    await check.show(own)
    await publish_comments(context.api, pull, own, check.links, context.optional)
    await check.conclude(verdicts)


async def _judge(context: Context, pull: PullRequest) -> Verdict:
    return await with_overrides(context, await judge_pull(context, pull), pull.number)


async def _judge_while_current(context: Context, pull: PullRequest) -> Verdict:
    """A push stops the review, which might otherwise hold up the new head's for minutes."""
    judging = asyncio.create_task(_judge(context, pull))
    seen = 0
    try:
        while not (await asyncio.wait([judging], timeout=_WATCH_INTERVAL_S))[0]:
            if (waiting := await context.services.queue.waiting_behind(context.claim)) > seen:
                seen = waiting
                await context.api.confirm_unchanged(pull)
        return judging.result()
    finally:
        judging.cancel()
        await asyncio.gather(judging, return_exceptions=True)
