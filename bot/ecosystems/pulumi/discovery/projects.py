"""Which projects are deployed. A folder's name counts only where nothing else speaks."""

import re
from collections.abc import Iterable, Iterator
from posixpath import basename

from bot.files.contents import Contents
from bot.files.paths import ROOT, folder_of, folders_above, join
from bot.files.scope import Scope
from bot.languages.programs.doubts import Doubt

PROJECT_FILES = ("Pulumi.yaml", "Pulumi.yml")
STACK_FILE = re.compile(r"Pulumi\.(?!.*\.deploy\.ya?ml)(.+)\.ya?ml")
INSTALLED = re.compile(r"(^|/)(node_modules|\.?venv)/")


def is_pulumi_file(path: str) -> bool:
    """A project's or a stack's."""
    return basename(path) in PROJECT_FILES or bool(STACK_FILE.fullmatch(basename(path)))


def all_projects(contents: Contents, scope: Scope) -> dict[str, str]:
    """Their files, by folder."""
    paths = contents.named(*PROJECT_FILES)
    return {
        folder_of(path): path
        for path in paths
        if not (scope.is_skipped(path) or INSTALLED.search(path))
    }


def deployed_among(projects: dict[str, str], contents: Contents, scope: Scope) -> dict[str, str]:
    """Those in an ordinary folder, those with a stack file, and those beside either."""
    shown = {
        folder
        for folder, path in projects.items()
        if scope.includes(path) or _has_stack_file(folder, path, contents)
    }
    parents = {folder_of(folder) for folder in shown - {ROOT}}
    return {
        folder: path
        for folder, path in projects.items()
        if folder in shown or folder_of(folder) in parents
    }


def _has_stack_file(folder: str, path: str, contents: Contents) -> bool:
    """Below the project too, where it may have a `stackConfigDir`."""
    homes = {
        folder_of(inner)
        for inner in contents.under(folder)
        if STACK_FILE.fullmatch(basename(inner))
    }
    return folder in homes or any(not contents.has(join(home, basename(path))) for home in homes)


def passed_over(folders: Iterable[str], scope: Scope) -> Iterator[Doubt]:
    """Changed projects, under the outermost folder whose name speaks against them."""
    cause = (
        "no stack file shows that the Pulumi code in {} is deployed. "
        "Name it under `targets` or `skip` in the settings"
    )
    for folder in sorted(folders):
        above = reversed(folders_above(join(folder, PROJECT_FILES[0])))
        outermost = (up for up in above if not scope.includes(join(up, PROJECT_FILES[0])))
        yield Doubt(next(outermost, folder), cause, folder)
