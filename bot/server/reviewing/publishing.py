"""A check run on GitHub and its record in the database, kept in step."""

from collections.abc import Mapping
from dataclasses import dataclass

from bot.github.check_run import CheckRun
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
    records = await context.services.runs.not_left(context.claim.newest)
    heads = {it.head for it in records if it.stage is Stage.BEGUN}
    jobs = context.claim.jobs
    behind = {it.previous_sha for it in jobs} | {it.head for it in records}
    heads |= {it.head_sha for it in jobs if it.head_sha and it.head_sha not in behind}
    for head in heads:
        check, verdict = await Check.begin(context, head), Verdict.unreviewed(head, reason)
        await check.show(verdict)
        await check.conclude({"": verdict})
    return bool(heads)
