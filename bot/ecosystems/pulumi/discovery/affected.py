"""Finds the programs that a change touches."""

from collections.abc import Collection
from dataclasses import dataclass, field
from posixpath import basename, splitext

from bot.ecosystems.pulumi.discovery.programs import (
    LANGUAGES,
    MAIN,
    MANIFESTS,
    UNREAD_LANGUAGES,
    Codebase,
    Program,
    language_of,
)
from bot.ecosystems.pulumi.discovery.projects import INSTALLED, is_pulumi_file
from bot.files.paths import folder_of
from bot.files.workspace import Workspace

LOCK_FILES = frozenset(
    {"package-lock.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "go.sum"}
    | {"poetry.lock", "uv.lock", "Pipfile.lock"}
)

_DATA_SUFFIXES = (".json", ".yaml", ".yml", ".toml", ".ini", ".env", ".csv", ".txt")

Pair = tuple[Program | None, Program | None]


@dataclass
class AffectedPrograms:
    base: Codebase
    head: Codebase
    changed: Collection[str]
    pairs: list[Pair] = field(default_factory=list)
    libraries: dict[tuple[str, str], set[str]] = field(default_factory=dict)
    """The changed files outside any project, by their package's folder and language."""
    manifests: list[str] = field(default_factory=list)
    """The changed package manifests and lock files that name Pulumi."""
    causes: dict[str, set[str]] = field(default_factory=dict)
    """By a project's folder, the changed files that may be a part of it."""
    passed_over: dict[str, set[str]] = field(default_factory=dict)
    """The changed files of the projects that do not seem to be deployed, by their folder."""

    @property
    def sides(self) -> tuple[Codebase, Codebase]:
        return self.base, self.head


def affected_programs(old: Workspace, new: Workspace, changed: Collection[str]) -> AffectedPrograms:
    found = AffectedPrograms(Codebase(old), Codebase(new), changed)
    paths = sorted(path for path in changed if not INSTALLED.search(path))
    for side in (found.base, found.head):
        side.read_ahead(filter(new.scope.includes, paths))
    for path in paths:
        for side in (
            codebase for codebase in (found.base, found.head) if codebase.contents.has(path)
        ):
            for folder in _projects_of(path, side, found):
                found.causes.setdefault(folder, set()).add(path)
    sides = [
        (found.base.project(folder), found.head.project(folder)) for folder in sorted(found.causes)
    ]
    # A project whose folder moved keeps its name, and so its stacks.
    gone = {before.name: before for before, after in sides if before and not after}
    found.pairs = [(before or gone.get(after.name), after) for before, after in sides if after]
    continued = {before for before, _ in found.pairs}
    removed = (before for before, after in sides if before and not after)
    found.pairs += [(before, None) for before in removed if before not in continued]
    aside = found.head.all_project_files.keys() - found.head.project_files.keys()
    found.passed_over = {
        folder: files for folder, files in found.passed_over.items() if folder in aside
    }
    found.manifests = list(dict.fromkeys(found.manifests))
    return found


def _projects_of(path: str, side: Codebase, found: AffectedPrograms) -> list[str]:
    name, language = basename(path), language_of(path)
    stem, suffix = splitext(name)
    is_setting = is_pulumi_file(path) or name == "Main.yaml"
    is_program = language or is_setting or suffix in UNREAD_LANGUAGES
    if folder := side.passed_over_above(path):
        if is_program:
            found.passed_over.setdefault(folder, set()).add(path)
        return side.projects_using(path, language) if language else []
    folder, is_ordinary = side.project_above(path, language), side.scope.includes(path)
    if (
        name in LOCK_FILES
        or suffix == ".csproj"
        or any(name in names for names in MANIFESTS.values())
    ):
        is_deployed = is_ordinary or folder_of(path) in side.project_files
        file = side.contents.text(path) if is_deployed else None
        found.manifests += [path] if file and "pulumi" in file.text.lower() else []
        # It says where the program starts.
        is_program = name == "package.json" and _entry_changes(path, found)
    if folder and is_program:
        # One project may import another's code.
        is_shared = language and len(side.project_files) > 1
        return [folder, *(side.projects_using(path, language) if language and is_shared else ())]
    if folder and (suffix in _DATA_SUFFIXES or suffix in LANGUAGES):
        # Data, and what is named like a test, count where the program names them.
        project, word = side.project(folder), stem if suffix in LANGUAGES else name
        return [folder] if project and project.language and project.mentions(word) else []
    if not language:
        return []
    if is_ordinary and (package := side.package_of(path, language)):
        found.libraries.setdefault((package, language), set()).add(path)
    return side.projects_using(path, language)


def _entry_changes(path: str, found: AffectedPrograms) -> bool:
    files = (side.contents.text(path) for side in (found.base, found.head))
    before, after = (MAIN.findall(file.text) if file else [] for file in files)
    return before != after
