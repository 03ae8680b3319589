"""Finds the commands in a comment."""

import re
from collections.abc import Iterator

from bot.model.wording import printable
from bot.server.job import Command

MAX_ARGUMENT_CHARS = 500

_MAX_COMMANDS = 5
_COMMAND = re.compile(r" {0,3}/(?:(recheck)|wedgewatch(?:\s+(\S+)(?:\s+(.*))?)?)", re.IGNORECASE)
_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")


def commands_in(comment: str) -> list[Command]:
    """Those that stand alone on a line that is neither quoted nor code."""
    commands = dict.fromkeys(
        Command(_kept(match[1] or match[2] or "help").lower(), _kept(match[3] or ""))
        for line in _plain_lines(comment)
        if (match := _COMMAND.fullmatch(line.rstrip()))
    )
    return list(commands)[:_MAX_COMMANDS]


def _plain_lines(comment: str) -> Iterator[str]:
    """Those outside fenced code and HTML comments."""
    open_fence, is_hidden = None, False
    for line in re.split(r"\r\n?|\n", comment):
        fence = _FENCE.match(line)
        if open_fence:
            open_fence = None if fence and fence[1].startswith(open_fence) else open_fence
        elif is_hidden or line.lstrip().startswith("<!--"):
            is_hidden = "-->" not in line
        elif fence:
            open_fence = fence[1]
        else:
            yield line


def _kept(text: str) -> str:
    """One character past the limit is enough to refuse it."""
    return printable(" ".join(text.split())[: MAX_ARGUMENT_CHARS + 1])
