"""Reads each affected program on both sides, for the same stacks."""

from collections.abc import Collection, Iterator
from posixpath import splitext

from bot.ecosystems.pulumi.discovery.affected import AffectedPrograms
from bot.ecosystems.pulumi.discovery.programs import UNREAD_LANGUAGES, Program
from bot.ecosystems.pulumi.evaluation.relevance import DeclarationKey, reaching
from bot.ecosystems.pulumi.reading.declarations import Programs
from bot.ecosystems.pulumi.reading.packages import read_packages
from bot.ecosystems.pulumi.reading.stacks import StackReader, front_of
from bot.files.failures import Unreadable, Unsupported
from bot.languages.programs.doubts import Doubt, crashes_as_unsupported
from bot.languages.programs.language import Lowered

MAX_STACKS = 20
LARGE_PACKAGE_CHARS = 200_000
"""In a package with more Pulumi code and no project, only what a change can reach is followed."""


def read_into(found: Programs, affected: AffectedPrograms) -> None:
    lowered: Lowered = {}
    read: set[str] = set()
    for before, after in affected.pairs:
        if after:
            read |= _compare_apart(found, before, after, affected.changed, lowered)
        else:
            # Nothing deploys a project that is gone, so its resources stay.
            read.update(before.code_paths if before and before.language else ())
    for (folder, language), paths in affected.libraries.items():
        if paths - read:
            before, after = (Program(side, folder, language) for side in affected.sides)
            _compare_apart(found, before, after, affected.changed, lowered)
    for side, declarations in zip(affected.sides, (found.base, found.head), strict=True):
        for file in side.contents.texts(affected.manifests).values():
            declarations.facts += read_packages(file, side)
            found.read.setdefault(file.path, frozenset())
        declarations.failures |= side.failures
    for path, failure in found.base.failures.items():
        if path not in found.head.failures and not isinstance(failure, Unsupported):
            cause = f"there is nothing to compare it with, since before this change {failure}"
            found.doubts.append(Doubt(path, cause))


def _compare_apart(
    found: Programs,
    before: Program | None,
    after: Program,
    changed: Collection[str],
    lowered: Lowered,
) -> set[str]:
    """A program that cannot be read leaves nothing behind but its failure."""
    own, place = Programs(), after.label if after.project else after.folder
    try:
        with crashes_as_unsupported():
            read = _compare(own, before, after, changed, lowered)
    except Unreadable as error:
        found.head.failures[place] = error
        return set()
    found.base.extend(own.base)
    found.head.extend(own.head)
    found.doubts += own.doubts
    stacks = frozenset(own.head.stacks)
    for path in {*read, after.label, *after.stack_files.values()}.intersection(changed):
        running = frozenset([path]) if path in after.stack_files.values() else stacks
        found.read[path] = found.read.get(path, frozenset()) | running
    return read


def _compare(
    found: Programs,
    before: Program | None,
    after: Program,
    changed: Collection[str],
    lowered: Lowered,
) -> set[str]:
    """Returns the files read. A new stack has nothing live, so only its settings count."""
    lasting = [name for name in after.stack_files if not before or name in before.stack_files]
    stacks = sorted(after.stack_files, key=lambda name: after.stack_files[name] not in changed)
    found.doubts += _unread_parts(before, after, changed, stacks[MAX_STACKS:])
    stacks = stacks[:MAX_STACKS]
    compared = [name for name in stacks if name in lasting] or [""]
    only = _relevant(before, after, changed, lowered) if before and not after.project else None
    new_stacks = [name for name in stacks if name not in compared]
    read = StackReader(found.head, after, after, lowered, changed, only).read(compared, new_stacks)
    if before:
        read |= StackReader(found.base, before, after, lowered, changed, only).read(compared, [])
    return read


def _unread_parts(
    before: Program | None, after: Program, changed: Collection[str], left_out: list[str]
) -> Iterator[Doubt]:
    if not after.project:
        return
    settings = after.stack_files
    is_shared_edit = any(path not in settings.values() for path in changed)
    for name in left_out:
        if is_shared_edit or settings[name] in changed:
            cause = f"only {MAX_STACKS} stacks are read, which leaves out {{}}"
            yield Doubt(after.label, cause, name)
    own = (path for path in changed if after.side.project_above(path) == after.folder)
    for path in () if after.language else own:
        if language := UNREAD_LANGUAGES.get(splitext(path)[1]):
            yield Doubt(after.label, f"Pulumi programs in {language} are not read")
    earlier = before.project.data if before and before.project else {}
    if before and before.language and not after.language:
        yield Doubt(after.label, "it moves to a runtime that is not read", is_grave=True)
    if after.project.data.get("components") != earlier.get("components"):
        yield Doubt(after.label, "its `components` change, and those are not read")


def _relevant(
    before: Program, after: Program, changed: Collection[str], lowered: Lowered
) -> set[DeclarationKey] | None:
    texts = after.side.contents.texts(after.pulumi_paths).values()
    if sum(len(it.text) for it in texts) <= LARGE_PACKAGE_CHARS:
        return None
    return reaching((front_of(it, lowered).code(it.code_paths) for it in (before, after)), changed)
