"""Reads each affected program on both sides, for the same stacks."""

from collections.abc import Collection
from posixpath import splitext

from bot.model import code_list
from bot.readers.programs.sources import Lowered
from bot.readers.pulumi import Programs
from bot.readers.pulumi.packages import read_packages
from bot.readers.pulumi.programs import UNREAD_LANGUAGES, Affected, Program
from bot.readers.pulumi.relevance import Key, reaching
from bot.readers.pulumi.stacks import StackReader, front_of
from bot.readers.reading import Unsupported

MAX_STACKS = 20
LARGE_PACKAGE_CHARS = 200_000
"""In a package with more Pulumi code and no project, only what a change can reach is followed."""


def read_into(found: Programs, affected: Affected) -> None:
    lowered: Lowered = {}
    read: set[str] = set()
    for before, after in affected.pairs:
        if after:
            read |= _compare(found, before, after, affected.changed, lowered)
        else:
            # Nothing deploys a project that is gone, so its resources stay.
            read.update(before.code_paths if before and before.language else ())
    for (folder, language), paths in affected.libraries.items():
        if paths - read:
            sides = (Program(it, folder, language) for it in (affected.base, affected.head))
            _compare(found, next(sides), next(sides), affected.changed, lowered)
    for side, declarations in ((affected.base, found.base), (affected.head, found.head)):
        for file in side.contents.texts(affected.manifests).values():
            declarations.facts += read_packages(file, side)
        declarations.failures |= side.failures


def _compare(
    found: Programs,
    before: Program | None,
    after: Program,
    changed: Collection[str],
    lowered: Lowered,
) -> set[str]:
    """Returns the files read. A new stack has nothing live, so only its settings count."""
    lasting = [it for it in after.stack_files if not before or it in before.stack_files]
    stacks = sorted(after.stack_files, key=lambda it: after.stack_files[it] not in changed)
    if stacks[MAX_STACKS:] and after.project:
        reason = (
            f"only {MAX_STACKS} stacks are read, which leaves out {code_list(stacks[MAX_STACKS:])}"
        )
        found.head.failures[after.project.span.file.path] = Unsupported(reason)
    stacks = stacks[:MAX_STACKS]
    compared = [it for it in stacks if it in lasting] or [""]
    for path in changed if after.project and not after.language else ():
        language = UNREAD_LANGUAGES.get(splitext(path)[1])
        if language and after.side.project_above(path) == after.folder:
            reason = f"Pulumi programs in {language} are not read"
            found.head.failures[after.label] = Unsupported(reason)
    only = _relevant(before, after, changed, lowered) if before and not after.project else None
    new_stacks = [it for it in stacks if it not in compared]
    read = StackReader(found.head, after, after, lowered, only).read(compared, new_stacks)
    if before:
        read |= StackReader(found.base, before, after, lowered, only).read(compared, [])
    return read


def _relevant(
    before: Program, after: Program, changed: Collection[str], lowered: Lowered
) -> set[Key] | None:
    texts = after.side.contents.texts(after.pulumi_paths).values()
    if sum(len(it.text) for it in texts) <= LARGE_PACKAGE_CHARS:
        return None
    return reaching((front_of(it, lowered).code(it.code_paths) for it in (before, after)), changed)
