"""Carries out a claim. Whatever goes wrong, its check is finished here or by a later try."""

import logging

from gidgethub import GitHubException

from bot.github.client import TryLater
from bot.github.repository import NotFoundYet
from bot.server.commands.answering import carry_out_commands
from bot.server.context import Context, Services
from bot.server.job import Job
from bot.server.reviewing import commits
from bot.server.reviewing.publishing import fail_check
from bot.server.reviewing.pulls import check_pull
from bot.server.store.database import DatabaseDown
from bot.server.store.queue import Claim, LeaseLost, State

MAX_DEATHS = 5
"""A job that so many servers have died with may be what kills them."""

log = logging.getLogger(__name__)


async def handle(services: Services, claim: Claim) -> State:
    job = claim.newest
    try:
        if not await _is_allowed(services, job):
            log.warning("the account is not on WEDGEWATCH_ALLOWED_ACCOUNTS")
            return State.GIVEN_UP
        api = await services.app.repository(
            job.installation, job.repository_id, job.repository, lambda: services.queue.renew(claim)
        )
        return await _work_or_fail(Context(services, claim, api))
    except GitHubException as error:
        # The App is uninstalled or suspended, or may not write checks.
        log.error("given up, since GitHub refuses: %s", error)
        return State.GIVEN_UP


async def _is_allowed(services: Services, job: Job) -> bool:
    account = job.repository.partition("/")[0]
    if (is_listed := services.config.allows(account)) is not None:
        return is_listed
    return await services.app.is_owned_by(account)


async def _work_or_fail(context: Context) -> State:
    if context.claim.deaths >= MAX_DEATHS:
        log.error("given up, since the server died with it too often")
        await fail_check(context, f"the server died {MAX_DEATHS} times while it worked on it")
        return State.GIVEN_UP
    try:
        await _work(context)
    except (LeaseLost, DatabaseDown):
        raise
    except TryLater as fault:
        if context.claim.has_patience_for(fault):
            raise
        if await fail_check(context, str(fault)):
            await context.revisit_later()
        elif not isinstance(fault, NotFoundYet):
            # A command, which has no check to fail, waits for as long as it takes.
            raise
        log.error("given up: %s", fault)
    except Exception as error:
        log.exception("the job failed")
        is_refusal = isinstance(error, GitHubException)
        await fail_check(
            context, f"GitHub answered: {error}" if is_refusal else "the server hit a bug"
        )
    else:
        return State.DONE
    return State.GIVEN_UP


async def _work(context: Context) -> None:
    job = context.claim.newest
    if job.merge_group_base:
        await commits.check_merge_group(context)
    elif job.number:
        await check_pull(context, job.number, await carry_out_commands(context))
    else:
        await commits.rerun_all(context)
