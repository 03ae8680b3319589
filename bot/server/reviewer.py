"""Carries out a job: from the stored hint to comments and a finished check run."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial
from weakref import WeakValueDictionary

from gidgethub import BadRequest, GitHubException

from bot.github.app import GitHubApp
from bot.github.check_run import CheckRun
from bot.github.client import TryLater
from bot.github.comments import publish_comments
from bot.github.repository import PullRequest, RepositoryApi
from bot.model.report import Report
from bot.output.markdown import Links
from bot.server import metrics
from bot.server.commands import accept_recheck
from bot.server.config import Config
from bot.server.job import Job
from bot.server.worker import Order, ReviewFailed, review_in_worker
from bot.tools.options import RenderOptions, split_hosts

FIRST_RETRY_S = 1.0
_FETCH_RETRIES = 3
_STALE_READ_RETRIES = 2

log = logging.getLogger(__name__)


class Reviewer:
    def __init__(self, config: Config, app: GitHubApp) -> None:
        self.config = config
        self._app = app
        self._commenting: WeakValueDictionary[tuple[str, int], asyncio.Lock] = WeakValueDictionary()

    async def handle(self, job: Job, retries: int) -> float | None:
        """Returns the seconds until the job should be tried again, or None if it is over."""
        try:
            api = await self._app.repository(job.installation, job.repository_id, job.repository)
            await _Attempt(self, api, job, retries).run()
        except TryLater as fault:
            if retries < fault.max_retries:
                log.warning("delivery %s will be tried again: %s", job.delivery, fault)
                return max(fault.wait_s, FIRST_RETRY_S * 2.0**retries)
            log.error("delivery %s is given up: %s", job.delivery, fault)
        except Exception:
            log.exception("delivery %s failed", job.delivery)
        return None

    def comment_lock(self, repository: str, number: int) -> asyncio.Lock:
        """A job about a commit is in another lane than the pull requests that it comments on."""
        return self._commenting.setdefault((repository, number), asyncio.Lock())


class _Attempt:
    def __init__(self, reviewer: Reviewer, api: RepositoryApi, job: Job, retries: int) -> None:
        self._reviewer = reviewer
        self._config = reviewer.config
        self._api = api
        self._job = job
        self._retries = retries
        self._open_pulls: list[PullRequest] | None = None

    async def run(self) -> None:
        job = self._job
        if job.merge_group_base and job.head_sha:
            await self._check(job.head_sha, job.subject, self._review_merge_group)
            return
        if job.recheck and not await accept_recheck(self._api, job.recheck):
            return
        pull = await self._current_pull()
        if pull:
            await self._check(pull.head_sha, job.subject, partial(self._review_pull, pull))
        # The commits that this pull request left may still head others, whose verdict now stands.
        for sha in {job.head_sha, job.previous_sha} - {pull and pull.head_sha}:
            if sha and self._retries:
                await CheckRun.cancel_unfinished(self._api, sha, job.subject)
            if sha and (others := await self._pulls_headed_by(sha)):
                await self._check(sha, "", partial(self._review_pulls, others, others))

    async def _current_pull(self) -> PullRequest | None:
        if self._job.number is None:
            return None
        pull = await self._api.pull_request(self._job.number)
        if pull.head_sha == self._job.previous_sha and self._retries < _STALE_READ_RETRIES:
            raise TryLater("GitHub still shows the head from before the push")
        return pull if pull.is_open else None

    async def _pulls_headed_by(self, sha: str) -> list[PullRequest]:
        if self._open_pulls is None:
            self._open_pulls = await self._api.open_pull_requests()
        return [pull for pull in self._open_pulls if pull.head_sha == sha]

    async def _check(
        self, sha: str, subject: str, work: Callable[[Links], Awaitable[dict[str, Report]]]
    ) -> None:
        """Whatever happens, the run is finished here, or by the next try."""
        run = await CheckRun.start(self._api, sha, subject)
        links = Links(files=f"{self._config.web_url}/{self._api.name}/blob", manuals=run.url)
        try:
            await run.conclude(await work(links), links)
        except ReviewFailed as failure:
            if failure.may_pass and self._retries < _FETCH_RETRIES:
                raise TryLater(failure.reason) from None
            log.error("delivery %s: %s\n%s", self._job.delivery, failure.reason, failure.crash)
            await run.fail(failure.reason)
        except TryLater as fault:
            if self._retries >= fault.max_retries:
                await run.fail(str(fault))
            raise
        except Exception as error:
            is_refusal = isinstance(error, GitHubException)
            await run.fail(f"GitHub answered: {error}" if is_refusal else "the server hit a bug")
            raise

    async def _review_merge_group(self, _: Links) -> dict[str, Report]:
        base, head = self._job.merge_group_base or "", self._job.head_sha or ""
        return {"the merge group": await self._review(f"queue/{head}", base, head, base)}

    async def _review_pull(self, pull: PullRequest, links: Links) -> dict[str, Report]:
        # Listed after the run is made, so that the newest run of a commit knows of them all.
        others = [
            it for it in await self._pulls_headed_by(pull.head_sha) if it.number != pull.number
        ]
        return await self._review_pulls([pull, *others], [pull], links)

    async def _review_pulls(
        self, pulls: list[PullRequest], to_comment_on: list[PullRequest], links: Links
    ) -> dict[str, Report]:
        reports = {}
        for pull in pulls:
            merge_base, tip = await self._api.merge_base(pull), f"refs/heads/{pull.base_branch}"
            report = await self._review(f"pull/{pull.number}", merge_base, pull.head_sha, tip)
            reports[f"#{pull.number}"] = report
            if pull in to_comment_on and not pull.is_draft:
                await self._comment(pull, report, links)
        return reports

    async def _comment(self, pull: PullRequest, report: Report, links: Links) -> None:
        try:
            async with self._reviewer.comment_lock(self._api.name, pull.number):
                await publish_comments(self._api, pull, report, links)
        except BadRequest as error:
            # A locked conversation, say. The check run still carries the whole report.
            log.warning("delivery %s: GitHub refused a comment: %s", self._job.delivery, error)

    async def _review(self, name: str, merge_base: str, head: str, base_tip: str) -> Report:
        config, job = self._config, self._job
        order = Order(
            mirror=config.data_dir / "mirrors" / str(job.installation) / f"{job.repository_id}.git",
            url=f"{config.web_url}/{job.repository}.git",
            token=self._api.token,
            name=name,
            merge_base=merge_base,
            head=head,
            base_tip=base_tip,
            settings=f"refs/heads/{job.default_branch}",
            timeout_s=config.review_timeout_s,
            memory_mb=config.review_memory_mb,
            renders=RenderOptions(
                split_hosts(config.chart_hosts),
                config.data_dir / "cache" / str(job.installation) / str(job.repository_id),
                config.allow_unconfined_renders,
            ),
        )
        with metrics.REVIEW_SECONDS.time():
            report = await review_in_worker(order)
        metrics.count_findings(report)
        log.info("delivery %s: %s %s is %s", job.delivery, job.repository, name, report.conclusion)
        return report
