"""Carries out a claim. Whatever goes wrong, its check is finished here or by a later try."""

import logging
from http import HTTPStatus

from gidgethub import BadRequest, GitHubException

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

_PASSING_REFUSALS = {
    HTTPStatus.FORBIDDEN,
    HTTPStatus.NOT_FOUND,
    HTTPStatus.REQUEST_TIMEOUT,
    HTTPStatus.CONFLICT,
}

log = logging.getLogger(__name__)


class Refused(TryLater):
    """One call was refused, in a way that GitHub does not always repeat."""

    patience = 3


class NoAccess(TryLater):
    """GitHub gives no token, or does not let the check be written."""

    patience = 6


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
        fault = NoAccess(f"GitHub refuses: {error}")
        if _can_be_lifted(error) or claim.has_patience_for(fault):
            raise fault from None
        log.error("given up, since %s", fault)
        return State.GIVEN_UP


def _can_be_lifted(error: GitHubException) -> bool:
    """A suspension, an IP allow list or a missing permission. What is gone answers 404 or 422."""
    is_forbidden = isinstance(error, BadRequest) and error.status_code == HTTPStatus.FORBIDDEN
    return is_forbidden and "archived" not in str(error)


async def _is_allowed(services: Services, job: Job) -> bool:
    if await _serves(services, job.repository.partition("/")[0]):
        return True
    # The account may have been renamed since the event.
    return await _serves(services, await services.app.account_of(job.installation))


async def _serves(services: Services, account: str) -> bool:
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
        await _wait_or_fail(context, fault)
    except Exception as error:
        is_refusal = isinstance(error, GitHubException)
        reason = f"GitHub answered: {error}" if is_refusal else "the server hit a bug"
        if isinstance(error, BadRequest) and error.status_code in _PASSING_REFUSALS:
            await _wait_or_fail(context, Refused(reason), cause=error)
        else:
            log.exception("the job failed")
            await fail_check(context, reason)
    else:
        return State.DONE
    return State.GIVEN_UP


async def _wait_or_fail(context: Context, fault: TryLater, cause: Exception | None = None) -> None:
    if context.claim.has_patience_for(fault):
        raise fault
    if await fail_check(context, str(fault)):
        await context.revisit_later()
        await context.repeat_commands_later()
    elif not isinstance(fault, NotFoundYet):
        # A command, which has no check to fail, waits for as long as that may help.
        raise cause or fault
    log.error("given up: %s", fault)


async def _work(context: Context) -> None:
    job = context.claim.newest
    if context.claim.faults or job.revisits or not job.repository:
        # What went wrong before may be that the repository or its default branch was renamed.
        await context.api.locate(job.repository_id)
    if job.merge_group_base:
        await commits.check_merge_group(context)
    elif job.number:
        commands = await carry_out_commands(context)
        await check_pull(context, job.number, commands)
    else:
        await commits.rerun_all(context)
