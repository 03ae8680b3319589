"""The changed package manifests and lock files. What another version does cannot be seen."""

import json
from contextlib import suppress
from posixpath import basename

from bot.ecosystems.pulumi.discovery.affected import LOCK_FILES, AffectedPrograms
from bot.ecosystems.pulumi.discovery.programs import Codebase
from bot.ecosystems.pulumi.reading.declarations import Programs
from bot.ecosystems.pulumi.reading.packages import read_packages
from bot.files.paths import ROOT, folder_of, join
from bot.languages.fixed_place import FixedPlace
from bot.model import Applier, Resource, Target
from bot.model.text import TextFile

# The entry, `main`, is followed with the program.
_DESCRIPTIVE = {"author", "description", "homepage", "keywords", "license", "main", "repository"}


def read_dependencies(found: Programs, affected: AffectedPrograms) -> None:
    manifests = [path for path in affected.manifests if basename(path) not in LOCK_FILES]
    for side, declarations in zip(affected.sides, (found.base, found.head), strict=True):
        for file in side.contents.texts(manifests).values():
            declarations.facts += read_packages(file, side)
    pairs = {program.folder: pair for pair in affected.pairs for program in pair if program}
    edited: dict[str, Resource] = {}
    for path in affected.manifests:
        folder = folder_of(path)
        programs = [program for program in pairs.get(folder, ()) if program]
        if len(programs) == 1 and programs[0].label in found.read:
            # It comes or goes with its project.
            found.take_in(path, found.read[programs[0].label])
            continue
        paths = [join(program.folder, basename(path)) for program in programs] * 2 or [path] * 2
        before, after = map(_substance, affected.sides, paths)
        if before == after:
            found.take_in(path, ())
        else:
            found.take_in(path, [edited.setdefault(folder, _packages_of(path)).target.name])
    found.dependencies += edited.values()


def _packages_of(path: str) -> Resource:
    folder = folder_of(path)
    target = Target(path, Applier("pulumi"), environment=frozenset(), is_program=True)
    name = "of the repository" if folder == ROOT else f"of {folder}"
    return Resource("packages", name, {}, FixedPlace(TextFile(path, "").at(0)), target)


def _substance(side: Codebase, path: str) -> object:
    """Equal where only layout, comments or descriptions differ."""
    file = None if basename(path) in LOCK_FILES else side.contents.text(path)
    if file is None:
        return side.contents.blob_ids.get(path)
    with suppress(ValueError, RecursionError):
        if isinstance(data := json.loads(file.text), dict):
            return {key: value for key, value in data.items() if key not in _DESCRIPTIVE}
    lines = map(str.strip, file.text.splitlines())
    return [line for line in lines if line and not line.startswith(("#", "//"))]
