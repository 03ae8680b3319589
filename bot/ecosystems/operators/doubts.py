"""The edits to an operator's code that its objects do not show."""

from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING

from bot.ecosystems.operators.files import may_be_operator
from bot.ecosystems.operators.reader import front_for
from bot.files.failures import Unreadable
from bot.files.workspace import Workspace
from bot.languages.programs.doubts import Doubt, as_unchecked, crashes_as_unsupported
from bot.model import Unchecked

if TYPE_CHECKING:
    from bot.ecosystems.operators.front import Front

_CAUSE = "the edit to {} shapes an object in a way that cannot be followed"


def unread_edits(
    old: Workspace,
    new: Workspace,
    changed: Collection[str],
    failed: Collection[str],
) -> list[Unchecked]:
    """A new file has nothing live. `failed` are the files that are listed as unchecked already."""
    paths = [
        path
        for path in sorted(changed)
        if may_be_operator(path) and path not in failed and new.scope.includes(path)
        if old.contents.has(path) and new.contents.has(path)
    ]
    sides = [(workspace.contents, dict(workspace.contents.read(paths))) for workspace in (old, new)]
    doubts: list[Doubt] = []
    for path in paths:
        try:
            with crashes_as_unsupported():
                before, after = (front_for(path, blobs[path], side, True) for side, blobs in sides)
                doubts += _doubts(path, before, after) if before or after else ()
        except Unreadable as error:
            doubts.append(Doubt(path, f"its two versions cannot be compared: {error}"))
    return as_unchecked(doubts)


def _doubts(path: str, before: "Front | None", after: "Front | None") -> Iterator[Doubt]:
    from bot.ecosystems.operators.unknown_parts import UnknownParts, unknown_parts_of

    old, new = (unknown_parts_of(front) if front else UnknownParts() for front in (before, after))
    for subject in old.edited_in(new):
        yield Doubt(path, _CAUSE, subject)
