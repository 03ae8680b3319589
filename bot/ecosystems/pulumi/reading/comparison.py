"""Reads each affected program on both sides, for the same stacks."""

from collections.abc import Collection, Iterator
from posixpath import basename, splitext

from bot.ecosystems.pulumi.discovery.affected import AffectedPrograms
from bot.ecosystems.pulumi.discovery.programs import UNREAD_LANGUAGES, Program
from bot.ecosystems.pulumi.discovery.projects import is_pulumi_file
from bot.ecosystems.pulumi.evaluation.relevance import DeclarationKey, reaching
from bot.ecosystems.pulumi.reading.declarations import Declarations, Programs
from bot.ecosystems.pulumi.reading.dependencies import read_dependencies
from bot.ecosystems.pulumi.reading.stacks import StackReader, front_of
from bot.ecosystems.pulumi.reading.users import Users
from bot.files.failures import Unreadable, Unsupported
from bot.files.paths import folders_above, join
from bot.languages.programs.doubts import Doubt, crashes_as_unsupported
from bot.languages.programs.language import Lowered

LARGE_PACKAGE_CHARS = 200_000
"""In a package with more Pulumi code and no project, only what a change can reach is followed."""


def read_into(found: Programs, affected: AffectedPrograms) -> None:
    lowered: Lowered = {}
    read, users = set[str](), Users(affected, lowered)
    for before, after in affected.pairs:
        folders = (program.folder for program in (before, after) if program)
        causes = {path for folder in folders for path in affected.causes.get(folder, ())}
        if before and after and not users.may_use(before, after, causes):
            read |= causes
            for path in causes:
                found.take_in(path, ())
            continue
        read |= _Comparison(before, after, affected, lowered).add_to(found, causes)
        if before and not after and before.language:
            read.update(before.code_paths)
    for (folder, language), paths in affected.libraries.items():
        if paths - read:
            before, after = (Program(side, folder, language) for side in affected.sides)
            _Comparison(before, after, affected, lowered).add_to(found, paths - read)
    read_dependencies(found, affected)
    for side, declarations in zip(affected.sides, (found.base, found.head), strict=True):
        declarations.failures |= side.failures
    for path, failure in found.base.failures.items():
        if path not in found.head.failures and not isinstance(failure, Unsupported):
            cause = f"there is nothing to compare it with, since before this change {failure}"
            found.doubts.append(Doubt(path, cause))


class _Comparison:
    """Of one program, which either side may lack."""

    def __init__(
        self,
        before: Program | None,
        after: Program | None,
        affected: AffectedPrograms,
        lowered: Lowered,
    ) -> None:
        self._before, self._after, self._lowered = before, after, lowered
        self._changed, self._head = affected.changed, affected.head
        self._programs = [program for program in (after, before) if program]
        self._own = Programs()

    def add_to(self, found: Programs, causes: set[str]) -> set[str]:
        """Returns the files read. One that cannot be read leaves nothing but its failure."""
        own, program = self._own, self._programs[0]
        try:
            with crashes_as_unsupported():
                read = self._compare(self._after) if self._after else set()
                read |= self._read_removed(self._before) if self._before else set()
        except Unreadable as error:
            found.head.failures[program.label if program.project else program.folder] = error
            found.unread |= causes
            return set()
        found.base.extend(own.base)
        found.head.extend(own.head)
        found.doubts += own.doubts
        self._account_for(found, causes | read.intersection(self._changed), read)
        return read

    def _compare(self, after: Program) -> set[str]:
        """A new stack has nothing live, so the rules judge only its settings."""
        before, own, changed, lowered = self._before, self._own, self._changed, self._lowered
        stacks = sorted(after.stack_files, key=lambda name: after.stack_files[name] not in changed)
        own.doubts += _unread_parts(before, after, changed)
        compared = [name for name in stacks if not before or name in before.stack_files] or [""]
        only = _relevant(before, after, changed, lowered) if before and not after.project else None
        new = {name: "" for name in stacks if name not in compared}
        read = StackReader(own.head, after, after, lowered, changed, only).read(compared, new)
        if before:
            read |= StackReader(own.base, before, after, lowered, changed, only).read(compared, {})
        return read

    def _read_removed(self, before: Program) -> set[str]:
        """Nothing deploys a stack that is gone, so its resources stay."""
        if self._after:
            names = [name for name in before.stack_files if name not in self._after.stack_files]
            cause = "its stack's file is removed, which deletes nothing"
        else:
            names = [*before.stack_files] or [""]
            is_there = self._head.contents.has(before.label)
            cause = "its project is " + (
                "not read" if is_there else "removed, which deletes nothing"
            )
        if not names:
            return set()
        removed = Declarations()
        reader = StackReader(removed, before, before, self._lowered, self._changed, None)
        read = reader.read([], dict.fromkeys(names, cause))
        self._own.base.lone_stacks |= removed.lone_stacks
        return read

    def _account_for(self, found: Programs, files: set[str], read: set[str]) -> None:
        own, programs = self._own, self._programs
        lone = (*own.base.lone_stacks, *own.head.lone_stacks)
        targets = {*own.head.stacks, *(stack.target.name for stack in lone)}
        # A stack's Target bears the name of its latest file.
        stack_files = {
            path: (programs[0].stack_files.get(name) or path)
            for program in programs
            for name, path in program.stack_files.items()
        }
        for path in files:
            if path in stack_files:
                is_read = stack_files[path] in targets
                found.take_in(path, [stack_files[path]] if is_read else targets)
                continue
            is_followed = path in read or any(path == program.label for program in programs)
            if is_followed or basename(path) == "package.json" or not programs[0].language:
                found.take_in(path, targets)
            elif not is_pulumi_file(path) and any(_names(program, path) for program in programs):
                found.take_in(path, targets)
                found.only_named.add(path)


def _names(program: Program, path: str) -> bool:
    """As a program names a file that it loads, or the folder of a function's code."""
    own = folders_above(join(program.folder, "_"))
    folders = (basename(folder) for folder in folders_above(path) if folder not in own)
    words = (basename(path), splitext(basename(path))[0], *folders)
    return bool(program.project and program.language) and any(map(program.mentions, words))


def _unread_parts(
    before: Program | None, after: Program, changed: Collection[str]
) -> Iterator[Doubt]:
    if not after.project:
        return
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
    if sum(len(file.text) for file in texts) <= LARGE_PACKAGE_CHARS:
        return None
    return reaching(
        (front_of(program, lowered).code(program.code_paths) for program in (before, after)),
        changed,
    )
