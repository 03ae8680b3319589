"""Carries out commands, and answers them."""

import logging
from contextlib import suppress
from difflib import get_close_matches

from gidgethub import BadRequest

from bot.github.client import TryLater
from bot.github.comments import reply_once
from bot.model import code
from bot.review.packs import load_rules
from bot.server.commands.override import override, withdraw
from bot.server.commands.request import Refusal, Request
from bot.server.context import Context

MAX_COMMENTS = 10
"""How many comments with commands one person may make on a pull request within the window."""

_WINDOW_MINUTES = 10
_HELP = """\
| Command | What it does | Who may |
| --- | --- | --- |
| `/recheck` | Reviews the pull request again | The author, or anyone with write access |
| `/wedgewatch override REASON` | Passes the check for the findings shown, or for a commit that \
could not be reviewed | Anyone with write access, unless the settings demand more |
| `/wedgewatch withdraw` | Takes back the pull request's overrides | Anyone with write access |
| `/wedgewatch explain RULE` | Shows a rule's manual page | Anyone |
| `/wedgewatch help` | Shows this table | Anyone |

A command stands on a line of its own, in a new comment.
"""

log = logging.getLogger(__name__)


async def carry_out_commands(context: Context) -> set[str]:
    """Returns the names of those that were accepted. A second try repeats no reply."""
    accepted = set()
    for job in context.claim.jobs:
        if job.comment and job.number:
            accepted |= await _carry_out(Request(context, job, job.number, job.comment))
    return accepted


async def _carry_out(request: Request) -> set[str]:
    count = await request.context.services.queue.comments_up_to(request.job, _WINDOW_MINUTES * 60)
    if count > MAX_COMMENTS:
        # Those that follow cost no call at all.
        if count == MAX_COMMENTS + 1:
            limit = f"{MAX_COMMENTS} commands in {_WINDOW_MINUTES} minutes"
            await _refuse(request, f"that is more than {limit}. Wait that long, and ask again.")
        return set()
    accepted = set()
    for command in request.comment.commands:
        try:
            reply = await _ACTIONS.get(command.name, _unknown)(request, command.argument)
        except Refusal as refusal:
            await _refuse(request, str(refusal))
            continue
        accepted.add(command.name)
        if reply:
            await _reply(request, f"{request.comment.id} {command.name} {command.argument}", reply)
    return accepted


async def _recheck(request: Request, _: str) -> str:
    if not (request.comment.is_by_author or await request.has_role("write")):
        raise Refusal("`/recheck` is for the author, and for people with write access.")
    await _react(request, "eyes")
    return ""


async def _explain(_: Request, argument: str) -> str:
    rules, name = load_rules(), argument.strip("`").lower()
    if not name:
        raise Refusal("name the rule: `/wedgewatch explain RULE`.")
    if name not in rules:
        nearest = get_close_matches(name, rules, n=1, cutoff=0)[0]
        raise Refusal(f"there is no rule {code(name)}. The nearest is {code(nearest)}.")
    manual = rules[name].manual
    return f"### {code(manual.rule)}\n\n{manual.summary}\n\n{manual.text}"


async def _help(_: Request, __: str) -> str:
    return _HELP


async def _unknown(_: Request, __: str) -> str:
    raise Refusal(f"wedgewatch has no such command. It has these:\n\n{_HELP}")


async def _refuse(request: Request, why: str) -> None:
    """A person is told each reason once. After that, the reaction must do."""
    log.info("command refused", extra={"user": request.job.sender})
    await _react(request, "confused")
    text = f"{code(request.job.sender)}, {why}"
    await _reply(request, text, text)


async def _reply(request: Request, occasion: str, text: str) -> None:
    with request.context.optional("reply"):
        await reply_once(request.context.api, request.number, occasion, text)


async def _react(request: Request, reaction: str) -> None:
    """A courtesy that is not worth another try."""
    with suppress(BadRequest, TryLater):
        await request.context.api.react(request.comment.id, reaction)


_ACTIONS = {
    "explain": _explain,
    "help": _help,
    "override": override,
    "recheck": _recheck,
    "withdraw": withdraw,
}
