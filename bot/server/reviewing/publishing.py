"""A check run on GitHub and its record in the database, kept in step."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

from gidgethub import GitHubException

from bot.github.check_run import CheckRun
from bot.github.client import TryLater
from bot.github.comments import publish_summary
from bot.github.verdict import Verdict
from bot.output.markdown import Links
from bot.server.context import Context
from bot.server.store.runs import Stage


@dataclass(frozen=True)
class Check:
    context: Context
    run: CheckRun
    record: int

    @classmethod
    async def begin(cls, context: Context, head: str) -> "Check":
        runs, job = context.services.runs, context.claim.newest
        known = await runs.not_left(job)
        was_begun = any(it.head == head and it.stage is Stage.BEGUN for it in known)
        record = await runs.begin(job, head)
        start = CheckRun.resume if was_begun else CheckRun.start
        return cls(context, await start(context.api, head, job.subject), record)

    @property
    def links(self) -> Links:
        files = f"{self.context.services.config.web_url}/{self.context.api.name}/blob"
        return Links(files=files, manuals=self.run.url)

    async def take_over(self) -> set[str]:
        """Cancel this subject's earlier runs on the commit, and return the commit's other subjects.

        They are listed after this run is made, so that a commit's newest run knows of them all.
        """
        runs = await CheckRun.on_commit(self.context.api, self.run.sha)
        for earlier in runs:
            if earlier.id < self.run.id and earlier.awaits(self.run.subject):
                await earlier.cancel()
        return {it.subject for it in runs} - {self.run.subject}

    async def show(self, verdict: Verdict) -> None:
        """Call it before anyone can read the verdict, and so ask to override it."""
        await self.context.services.runs.show(self.record, verdict)

    async def conclude(self, verdicts: Mapping[str, Verdict]) -> None:
        await self.run.conclude(verdicts, self.links)
        await self.context.services.runs.conclude(self.context.claim.newest, self.run.sha)


async def leave_other_heads(context: Context, head: str | None) -> None:
    """Cancel what is unfinished there. Pull requests that stay there get a verdict of their own."""
    services, job = context.services, context.claim.newest
    records = await services.runs.not_left(job)
    for old in {it.head for it in records if it.head != head}:
        if any(it.head == old and it.stage is Stage.BEGUN for it in records):
            for run in await CheckRun.on_commit(context.api, old):
                if run.awaits(job.subject):
                    await run.cancel()
        for subject in await services.runs.others_on(job, old):
            await services.queue.add(job.follow_up(subject, old))
        await services.runs.leave(job, old)


async def fail_check(context: Context, reason: str) -> bool:
    """The last resort, with as few calls as can be. Returns whether there was a check to fail."""
    job, jobs = context.claim.newest, context.claim.jobs
    records = await context.services.runs.not_left(job)
    replaced = {waiting.previous_sha for waiting in jobs}
    reviewed = {record.head for record in records}
    heads = [record.head for record in records if record.stage is Stage.BEGUN]
    heads += [
        waiting.head_sha
        for waiting in jobs
        if waiting.head_sha
        and waiting.head_sha not in replaced
        # A forced job means that the earlier verdict no longer holds: the base changed, say.
        and (waiting.is_forced or waiting.head_sha not in reviewed)
    ]
    for head in dict.fromkeys(heads):
        check, verdict = await Check.begin(context, head), Verdict.unreviewed(head, reason)
        await check.show(verdict)
        await check.conclude({"": verdict})
        if job.number and not job.merge_group_base and head == heads[-1]:
            with suppress(GitHubException, TryLater):
                await publish_summary(context.api, job.number, head, verdict, check.links)
    return bool(heads)
