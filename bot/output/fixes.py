"""What `wedgewatch fix` did, or would do."""

import io
import re
from difflib import unified_diff

from bot.model import code
from bot.model.fixing import FixedFile, Fixes
from bot.model.report import Patch
from bot.model.secrets import KnownSecrets
from bot.model.secrets.source import Source, Trust
from bot.output.terminal import open_console, print_list, print_report

_CONTEXT_LINES = 3
_NEEDS_QUOTES = re.compile(r'[\x00-\x1f"\\\x7f]')


def print_fixes(fixes: Fixes) -> None:
    console = open_console()
    print_list(console, "Fixed", map(_described, fixes.applied))
    print_list(console, "Not fixed", refusals(fixes))
    if not (fixes.applied or fixes.refused):
        console.print("Nothing to fix.")
    print_report(fixes.report)


def refusals(fixes: Fixes) -> list[str]:
    return [f"{_described(patch)}: {reason}" for patch, reason in fixes.refused]


def diff_lines(file: FixedFile, known: KnownSecrets) -> list[str]:
    """A patch for `git apply`, with as much context as can be shown without a secret."""
    old, new = (io.StringIO(it, newline="\n").readlines() for it in (file.before, file.after))
    shown = Source(file.path, file.before, known).lines(Trust.UNTRACED)
    doubtful = {
        f" {line}"
        for line, text in zip(old, shown, strict=False)
        if text != line.removesuffix("\n")
    }
    names = _name(f"a/{file.path}"), _name(f"b/{file.path}")
    diffs = (list(unified_diff(old, new, *names, n=it)) for it in range(_CONTEXT_LINES, -1, -1))
    lines = next(filter(doubtful.isdisjoint, diffs))
    return [it if it.endswith("\n") else f"{it}\n\\ No newline at end of file\n" for it in lines]


def _name(path: str) -> str:
    """As git writes it."""
    if _NEEDS_QUOTES.search(path):
        return '"' + _NEEDS_QUOTES.sub(lambda it: f"\\{ord(it[0]):03o}", path) + '"'
    return f"{path}\t" if " " in path else path


def _described(patch: Patch) -> str:
    first = patch.edits[0]
    return f"{code(f'{first.path}:{first.line}')}: {patch.title}"
