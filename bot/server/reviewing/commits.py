"""Jobs that are about a commit: a merge group's, and the button that re-runs all checks."""

from bot.github.check_run import CheckRun
from bot.github.verdict import Verdict
from bot.server.context import Context
from bot.server.reviewing.judging import judge, with_overrides
from bot.server.reviewing.publishing import Check


async def check_merge_group(context: Context) -> None:
    """A group's base is the group ahead of it, so it holds the change of one pull request."""
    job = context.claim.newest
    base, head = job.merge_group_base or "", job.head_sha or ""
    check = await Check.begin(context, head)
    await check.take_over()
    verdict = await judge(context, "queue", base, head, base)
    if job.number:
        if verdict.failure:
            # What kept the pull request's head from being reviewed comes along into the queue.
            queued = await context.api.pull_request(job.number)
            verdict = Verdict.unreviewed(queued.head_sha, verdict.failure)
        verdict = await with_overrides(context, job.number, verdict)
    await check.conclude({"the merge group": verdict})


async def rerun_all(context: Context) -> None:
    """Each subject of the commit gets a job in its own lane."""
    job, head = context.claim.newest, context.claim.newest.head_sha or ""
    subjects = {it.subject for it in await CheckRun.on_commit(context.api, head)} - {""}
    if not subjects:
        pulls = await context.api.open_pull_requests()
        subjects = {str(it.number) for it in pulls if it.head_sha == head}
    for subject in subjects:
        await context.services.queue.add(job.follow_up(subject, head))
