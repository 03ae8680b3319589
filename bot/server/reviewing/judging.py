"""Gets a Verdict from a worker. A review that cannot finish is a Verdict too."""

import logging

from gidgethub import GitHubException

from bot.github.client import TryLater
from bot.github.repository import PullRequest
from bot.github.verdict import Verdict
from bot.server import metrics
from bot.server.context import Context
from bot.server.workers.worker import Order, ReviewFailed, TooLarge, WorkspaceFailed
from bot.tools.fetching.addresses import host_of
from bot.tools.options import Logins, RenderOptions, allowed_hosts, split_mirrors

log = logging.getLogger(__name__)


async def judge_pull(context: Context, pull: PullRequest) -> Verdict:
    """Before any override."""
    branch, head = pull.base_branch, pull.head_sha
    try:
        merge_base = await context.api.merge_base(branch, head)
    except TryLater as fault:
        return await _unreviewed(context, head, fault)
    return await judge_against(context, f"pull/{pull.number}", branch, merge_base, head)


async def judge_against(
    context: Context, name: str, branch: str, merge_base: str | None, head: str
) -> Verdict:
    return await judge(context, name, merge_base, head, f"refs/heads/{branch}")


async def judge(
    context: Context, name: str, merge_base: str | None, head: str, base_tip: str
) -> Verdict:
    services, config, job = context.services, context.services.config, context.claim.newest
    logins = await _logins(context)
    async with services.disk.workspace(job.installation, job.repository_id) as (space, scratch):
        order = Order(
            mirror=space.mirror,
            scratch=scratch,
            url=f"{config.web_url}/{context.api.name}.git",
            token=context.api.token,
            name=name,
            merge_base=merge_base,
            head=head,
            base_tip=base_tip,
            settings=f"refs/heads/{context.default_branch}",
            timeout_s=config.review_timeout_s,
            memory_mb=config.review_memory_mb,
            fetch_limit_mb=config.fetch_limit_mb,
            renders=RenderOptions(
                allowed_hosts(config.chart_hosts),
                space.cache,
                config.allow_unconfined_renders,
                is_offline=config.offline,
                mirrors=split_mirrors(config.mirrors),
                logins=logins,
            ),
        )
        try:
            with metrics.REVIEW_SECONDS.time():
                verdict = await services.workers.review(order)
        except (ReviewFailed, TryLater) as fault:
            if isinstance(fault, WorkspaceFailed | TooLarge):
                # A fresh mirror mends every kind of damage, and costs one shallow fetch.
                services.disk.retire(space)
            return await _unreviewed(context, head, fault)
    metrics.count_review(verdict)
    log.info("reviewed", extra={"head": head, "conclusion": verdict.conclusion})
    return verdict


async def _logins(context: Context) -> Logins:
    """Without a token, the installation's other repositories are unchecked and nothing else is."""
    config, tokens = context.services.config, []
    try:
        token = await context.services.app.reading_token(context.claim.newest.installation)
        tokens.append((host_of(config.web_url), token))
    except (GitHubException, TryLater) as error:
        log.warning("GitHub gave no token for the installation's other repositories: %s", error)
    return Logins(tuple(filter(None, [config.logins_file])), git_tokens=tuple(tokens))


async def _unreviewed(context: Context, head: str, fault: ReviewFailed | TryLater) -> Verdict:
    if isinstance(fault, TryLater):
        if context.claim.has_patience_for(fault):
            raise fault
        await context.revisit_later()
    verdict = Verdict.unreviewed(head, str(fault))
    metrics.count_review(verdict)
    log.warning("could not review: %s", fault, extra={"head": head})
    return verdict
