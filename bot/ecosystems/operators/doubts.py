"""The edits to an operator's code that its objects do not show."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from bot.ecosystems.operators.files import may_be_operator
from bot.ecosystems.operators.reader import front_for
from bot.files.failures import Unreadable
from bot.files.workspace import Workspace
from bot.languages.programs.doubts import Doubt, as_unchecked, crashes_as_unsupported
from bot.model import Unchecked

if TYPE_CHECKING:
    from bot.ecosystems.operators.front import Front

_TOKEN = re.compile(
    r"""//(?!go:)[^\n]*|/\*.*?(?:\*/|\Z)|(`[^`]*`|r#+".*?(?:"#+|\Z)|"(?:[^"\\]|\\.)*"|'\\?.'|\w+|\S)""",
    re.DOTALL,
)
_CAUSE = "the edit to {} shapes an object in a way that cannot be followed"


@dataclass
class ComparedFiles:
    unchecked: list[Unchecked]
    followed: set[str]
    """Those that build an object, or a part of one, on either side."""


def compare_files(
    old: Workspace, new: Workspace, changed: Collection[str], failed: Collection[str]
) -> ComparedFiles:
    """A new file has nothing live. `failed` are the files that are listed as unchecked already."""
    paths = [
        path
        for path in sorted(changed)
        if may_be_operator(path) and path not in failed and new.scope.includes(path)
    ]
    sides = [
        (side, dict(side.read(filter(side.has, paths)))) for side in (old.contents, new.contents)
    ]
    doubts: list[Doubt] = []
    followed = set()
    for path in paths:
        is_on_both = all(path in blobs for _, blobs in sides)
        try:
            with crashes_as_unsupported():
                before, after = (
                    front_for(path, blobs[path], side, with_pieces=True) if path in blobs else None
                    for side, blobs in sides
                )
                if before or after:
                    followed.add(path)
                    doubts += _doubts(path, before, after) if is_on_both else ()
        except Unreadable as error:
            doubts.append(Doubt(path, f"its two versions cannot be compared: {error}"))
    return ComparedFiles(as_unchecked(doubts), followed)


def is_only_laid_out_anew(path: str, old: Workspace, new: Workspace) -> bool:
    before, after = (side.contents.text(path) for side in (old, new))
    return bool(before and after and _tokens(before.text) == _tokens(after.text))


def _tokens(code: str) -> list[str]:
    """Go's directives, such as `//go:embed`, are no comments."""
    return [token for token in _TOKEN.findall(code) if token]


def _doubts(path: str, before: "Front | None", after: "Front | None") -> Iterator[Doubt]:
    from bot.ecosystems.operators.unknown_parts import UnknownParts, unknown_parts_of

    old, new = (unknown_parts_of(front) if front else UnknownParts() for front in (before, after))
    for subject in old.edited_in(new):
        yield Doubt(path, _CAUSE, subject)
