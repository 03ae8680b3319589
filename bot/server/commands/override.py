"""`/wedgewatch override REASON` and `/wedgewatch withdraw`."""

import asyncio
import logging

from bot.git.repository import Blob
from bot.github.verdict import Override
from bot.model import code
from bot.model.settings import SETTINGS_PATH, OverrideSettings
from bot.review.configuration import parse_settings
from bot.review.packs import load_rules
from bot.server import metrics
from bot.server.commands.parsing import MAX_ARGUMENT_CHARS
from bot.server.commands.request import Refusal, Request

log = logging.getLogger(__name__)


async def override(request: Request, reason: str) -> str:
    """Record the override, and return the reply."""
    job, comment, services = request.job, request.comment, request.context.services
    # What was shown later, the person cannot have meant. GitHub's times are whole seconds.
    shown = await services.runs.last_shown(job, before=comment.written_at + 1)
    earlier = await services.overrides.by_comment(job.repository_id, request.number)
    if (granted := earlier.get(comment.id)) is None:
        await _authorise(request)
        _check_reason(reason)
        if any(later > comment.id and not other.keys for later, other in earlier.items()):
            raise Refusal("a later comment has withdrawn that override.")
        keys = shown.verdict.under(earlier.values()).standing if shown else frozenset()
        if not keys:
            raise Refusal(
                f"there was nothing to override on {shown.head[:7]} when you asked."
                if shown
                else "no review had finished when you asked. Wait for it, or comment `/recheck`."
            )
        granted = Override(job.sender, reason, keys)
        await services.overrides.add(job, comment.id, granted)
        metrics.OVERRIDES.inc()
        log.info("overridden", extra={"user": job.sender, "blockers": sorted(keys)})
    if not granted.keys:
        return ""
    listed = granted.describe(shown.verdict.blockers if shown else {})
    if shown and shown.verdict.failure:
        return f"{listed}\n\nThis holds for that commit alone."
    return (
        f"{listed}\n\nThis holds for later pushes and in the merge queue. "
        "A new finding blocks, and so does one of these in another Target."
    )


async def withdraw(request: Request, _: str) -> str:
    """It can only close the gate, so the settings have no say in who may."""
    if not await request.has_role("write"):
        raise Refusal("withdrawing an override needs write access to this repository.")
    await request.context.services.overrides.withdraw(request.job, request.comment.id)
    log.info("overrides withdrawn", extra={"user": request.job.sender})
    return f"**Withdrawn** by {code(request.job.sender)}: no override up to here counts any longer."


async def _authorise(request: Request) -> None:
    settings = await _settings(request)
    source = f", as `{SETTINGS_PATH}` demands" if settings.role != "write" else ""
    if not await request.has_role(settings.role):
        raise Refusal(f"an override needs {settings.role} access to this repository{source}.")
    if request.comment.is_by_author and not settings.allow_author:
        raise Refusal(
            f"an override must come from someone other than the author, as `{SETTINGS_PATH}` "
            "demands."
        )


async def _settings(request: Request) -> OverrideSettings:
    """Through the API, since the fetch may be the very thing that fails."""
    data = await request.context.api.default_branch_file(SETTINGS_PATH)
    if data is None:
        return OverrideSettings()
    settings, _ = await asyncio.to_thread(parse_settings, Blob(data, len(data)), load_rules())
    return settings.override


def _check_reason(reason: str) -> None:
    if not reason:
        raise Refusal("an override needs a reason on the same line: `/wedgewatch override REASON`.")
    if len(reason) > MAX_ARGUMENT_CHARS:
        raise Refusal(f"an override's reason may have at most {MAX_ARGUMENT_CHARS} characters.")
