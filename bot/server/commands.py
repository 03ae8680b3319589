"""Commands in a pull request's comments."""

import logging
import re

from gidgethub import BadRequest

from bot.github.repository import RepositoryApi
from bot.server.job import Recheck

_RECHECK = re.compile(r" {0,3}/recheck\s*", re.IGNORECASE)
_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")

log = logging.getLogger(__name__)


def asks_for_recheck(comment: str) -> bool:
    """Whether the command stands alone on a line that is neither quoted nor code."""
    open_fence = None
    for line in comment.splitlines():
        fence = _FENCE.match(line)
        if open_fence:
            open_fence = None if fence and fence[1].startswith(open_fence) else open_fence
        elif fence:
            open_fence = fence[1]
        elif _RECHECK.fullmatch(line):
            return True
    return False


async def accept_recheck(api: RepositoryApi, recheck: Recheck) -> bool:
    """Acknowledge the command, if it comes from the author or from someone who can write."""
    if not (recheck.is_author or await api.can_write(recheck.user)):
        return False
    try:
        await api.react(recheck.comment_id, "eyes")
    except BadRequest as error:
        log.warning("could not react to /recheck: %s", error)
    return True
