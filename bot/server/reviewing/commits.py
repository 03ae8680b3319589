"""Jobs that are about a commit: a merge group's, and the button that re-runs all checks."""

from collections.abc import Sequence

from bot.github.check_run import CheckRun
from bot.github.verdict import Verdict
from bot.server.context import Context
from bot.server.job import subject_fields
from bot.server.reviewing.judging import judge, judge_against
from bot.server.reviewing.overriding import with_overrides
from bot.server.reviewing.publishing import Check, fail_check

_LONGEST_QUEUE = 100


async def check_merge_group(context: Context) -> None:
    """A group's base is the group ahead of it, which may be merged first or together with it.

    A queue can be set to ask only the last group to pass, so that one answers for all.
    """
    job = context.claim.newest
    base, head = job.merge_group_base or "", job.head_sha or ""
    check = await Check.begin(context, head)
    await check.take_over()
    numbers = [job.number] if job.number else []
    own = await judge(context, f"queue/{job.number}", base, head, base)
    verdicts = {"the merge group": await _as_queued(context, own, numbers)}
    if not own.failure:
        branch = await _target_branch(context)
        if (merged := await context.api.merge_base(branch, base)) != base:
            whole = await judge_against(context, f"queue/{job.number}", branch, merged, head)
            ahead = await _queued_ahead(
                context, base, whole.report.base if whole.report else merged
            )
            verdicts["the queue up to here"] = await _as_queued(context, whole, ahead + numbers)
    await check.conclude(verdicts)


async def _target_branch(context: Context) -> str:
    """The Re-run button names only the pull request."""
    job = context.claim.newest
    if job.number and not job.merge_group_branch:
        return (await context.api.pull_request(job.number)).base_branch
    return job.merge_group_branch or context.default_branch


async def _queued_ahead(context: Context, commit: str, merged: str | None) -> list[int]:
    """The pull requests between that commit and the branch. Each group's run names its own."""
    numbers: list[int] = []
    while commit != merged and len(numbers) < _LONGEST_QUEUE:
        subjects = await context.services.runs.others_on(context.claim.newest, commit)
        groups = [
            group
            for group in map(subject_fields, subjects)
            if group["merge_group_base"] and group["number"]
        ]
        if not groups:
            break
        numbers.insert(0, groups[0]["number"])
        commit = groups[0]["merge_group_base"]
    return numbers


async def _as_queued(context: Context, verdict: Verdict, numbers: Sequence[int]) -> Verdict:
    if not verdict.failure:
        return await with_overrides(context, verdict, *numbers)
    # What kept a pull request's head from being reviewed comes along into the queue.
    for number in numbers:
        queued = await context.api.pull_request(number)
        unreviewed = Verdict.unreviewed(queued.head_sha, verdict.failure)
        if not (verdict := await with_overrides(context, unreviewed, number)).standing:
            break
    return verdict


async def rerun_groups_with(context: Context) -> None:
    """Review again the merge groups that hold the claim's pull request."""
    job = context.claim.newest
    groups = await context.services.runs.recent_merge_groups(job)
    holding: set[str] = set()
    for subject, head in groups:
        group = subject_fields(subject)
        if group["number"] == job.number or group["merge_group_base"] in holding:
            holding.add(head)
            await context.services.queue.add(job.follow_up(subject, head))


async def rerun_all(context: Context) -> None:
    """Each subject of the commit gets a job in its own lane."""
    job, head = context.claim.newest, context.claim.newest.head_sha or ""
    subjects = {run.subject for run in await CheckRun.on_commit(context.api, head)} - {""}
    if not subjects:
        pulls = await context.api.open_pull_requests()
        subjects = {str(pull.number) for pull in pulls if pull.head_sha == head}
    if not subjects and not job.repository:
        # All that is left of a merge group is its commit, and the queue must not wait for it.
        await fail_check(context, "the server's record of this job was damaged")
    for subject in subjects:
        await context.services.queue.add(job.follow_up(subject, head))
