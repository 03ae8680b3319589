"""The programs in one side's files."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from posixpath import basename, splitext
from typing import TYPE_CHECKING

from bot.ecosystems.pulumi.discovery.projects import (
    PROJECT_FILES,
    STACK_FILE,
    all_projects,
    deployed_among,
)
from bot.files.decoding import decode
from bot.files.failures import Unreadable
from bot.files.paths import ROOT, folder_of, folders_above, join, within
from bot.files.workspace import Workspace
from bot.languages.yaml.documents import Document, load_mapping
from bot.languages.yaml.scalars import as_yaml_1_2

if TYPE_CHECKING:
    from bot.languages.programs.language import Language

MANIFESTS = {
    "csharp": ("Directory.Packages.props",),
    "java": ("pom.xml", "build.gradle", "build.gradle.kts"),
    "go": ("go.mod",),
    "python": ("pyproject.toml", "requirements.txt", "Pipfile"),
    "typescript": ("package.json",),
}
UNREAD_LANGUAGES = {
    ".fs": "F#",
    ".vb": "Visual Basic",
    ".kt": "Kotlin",
    ".scala": "Scala",
}
MAIN = re.compile(r'"main"\s*:\s*("[^"\\]*")')

_RUNTIMES = {
    "dotnet": "csharp",
    "java": "java",
    "go": "go",
    "python": "python",
    "nodejs": "typescript",
    "bun": "typescript",
    "yaml": "yaml",
}
LANGUAGES = {".cs": "csharp", ".go": "go", ".java": "java", ".py": "python"} | dict.fromkeys(
    (".ts", ".mts", ".cts", ".tsx", ".js", ".mjs", ".cjs"), "typescript"
)
_IMPORTS_PULUMI = {
    "csharp": re.compile(r"using (\w+ *= *)?Pulumi\b"),
    "java": re.compile(r"import com\.pulumi\b"),
    "go": re.compile(r'"github\.com/[\w-]+/pulumi[-/]'),
    "python": re.compile(r"(import|from)\s+([\w.]+\s*,\s*)*pulumi"),
    "typescript": re.compile(r"""["']@pulumi(verse)?/"""),
}
_NOT_DEPLOYED = re.compile(
    r"(^|/)(vendor|sdks|node_modules|\.?venv)/|_test\.(go|py)$|(^|/)(test_[^/]*|conftest)\.py$"
    r"|\.(test|spec|d)\.[cm]?[jt]sx?$"
)


def language_of(path: str) -> str | None:
    found = LANGUAGES.get(splitext(path)[1])
    return found if found and not _NOT_DEPLOYED.search(path) else None


@dataclass(frozen=True, eq=False)
class Program:
    """A project, or where there is none, a package whose code imports Pulumi."""

    side: "Codebase"
    folder: str
    language: str
    """Empty for one that is not read."""
    project: Document | None = None

    @property
    def name(self) -> str:
        return str(self.project.data.get("name") or "") if self.project else ""

    @property
    def label(self) -> str:
        """Its Target's name, where it has no stack file."""
        if self.project:
            return self.project.span.file.path
        return f"{self.language} program" + ("" if self.folder == ROOT else f" in {self.folder}")

    @property
    def main(self) -> str:
        given = self.project.data.get("main") if self.project else None
        return join(self.folder, given) if isinstance(given, str) else self.folder

    @cached_property
    def stack_files(self) -> dict[str, str]:
        given = self.project.data.get("stackConfigDir") if self.project else None
        folder = join(self.folder, given) if isinstance(given, str) else self.folder
        paths = self.side.contents.under(folder) if self.project else []
        found = (
            (STACK_FILE.fullmatch(basename(candidate)), candidate)
            for candidate in paths
            if folder_of(candidate) == folder
        )
        return {name[1]: path for name, path in found if name}

    @cached_property
    def code_paths(self) -> list[str]:
        own = self.folder if self.project else None
        return [
            path
            for path in self.side.code_under(self.folder, self.language)
            if self.side.project_above(path, self.language) == own
        ]

    @cached_property
    def pulumi_paths(self) -> list[str]:
        return self.side.importing_pulumi(self.code_paths, self.language)

    def mentions(self, name: str) -> bool:
        """Whether its code holds a word, such as the name of a file."""
        own = [self.label] if self.language == "yaml" else self.code_paths
        pattern = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])")
        return any(pattern.search(file.text) for file in self.side.contents.texts(own).values())


class Codebase:
    """One side of the repository, seen as Pulumi projects and packages."""

    def __init__(self, workspace: Workspace) -> None:
        self.contents, self.scope = workspace.contents, workspace.scope
        self.failures: dict[str, Unreadable] = {}
        self._imports: dict[str, set[str]] = {}
        self._reached: dict[str, dict[str, set[str]]] = {}
        self._projects: dict[str, Program | None] = {}

    @cached_property
    def all_project_files(self) -> dict[str, str]:
        return all_projects(self.contents, self.scope)

    @cached_property
    def project_files(self) -> dict[str, str]:
        """Those that are deployed, by folder."""
        return deployed_among(self.all_project_files, self.contents, self.scope)

    def passed_over_above(self, path: str) -> str | None:
        """The folder of the nearest project, if that is not deployed."""
        nearest = next((up for up in folders_above(path) if up in self.all_project_files), None)
        return None if nearest in self.project_files else nearest

    def read_ahead(self, changed: Iterable[str]) -> None:
        """One request for the changed code, and for the files above it that say what it is."""
        code = [path for path in changed if language_of(path)]
        names = {*PROJECT_FILES, *(name for manifests in MANIFESTS.values() for name in manifests)}
        folders = {folder for path in code for folder in folders_above(path)}
        self.contents.texts(
            [*code, *(join(folder, file_name) for folder in folders for file_name in names)]
        )

    def project(self, folder: str) -> Program | None:
        if folder not in self._projects:
            document = (
                self.document(self.project_files[folder]) if folder in self.project_files else None
            )
            runtime = document.data.get("runtime") if document else None
            name = runtime.get("name") if isinstance(runtime, dict) else runtime
            suffixes = (splitext(path)[1] for path in self.contents.under(folder))
            is_other = name in ("dotnet", "java") and any(map(UNREAD_LANGUAGES.get, suffixes))
            language = "" if is_other else _RUNTIMES.get(str(name), "")
            self._projects[folder] = Program(self, folder, language, document) if document else None
        return self._projects[folder]

    def document(self, path: str) -> Document | None:
        """None for a file that cannot be read, which then is in `failures`."""
        try:
            ((_, blob),) = self.contents.read([path])
            return load_mapping(decode(self.contents.real(path), blob), as_yaml_1_2)
        except Unreadable as error:
            self.failures[path] = Unreadable(error.reason, error.at)
            return None

    def project_above(self, path: str, language: str | None = None) -> str | None:
        """The folder of the nearest project, or of the nearest one in a language."""
        above = (folder for folder in folders_above(path) if folder in self.project_files)
        fitting = (
            folder
            for folder in above
            if not language or getattr(self.project(folder), "language", language) == language
        )
        return next(fitting, None)

    def code_under(self, folder: str, language: str) -> list[str]:
        """The names of the folders above a deployed project do not count against its code."""
        scope, is_project = self.scope, folder in self.project_files
        return [
            path
            for path in self.contents.under(folder)
            if language_of(path) == language and not scope.is_skipped(path)
            if scope.includes(path) or (is_project and scope.includes(within(path, folder)))
        ]

    def importing_pulumi(self, paths: Iterable[str], language: str) -> list[str]:
        texts = self.contents.texts(paths)
        return [path for path, file in texts.items() if _IMPORTS_PULUMI[language].search(file.text)]

    def package_of(self, path: str, language: str) -> str | None:
        """The folder of the package that holds a file, if that package uses Pulumi."""
        uses_pulumi = bool(self.importing_pulumi([path], language))
        for folder in folders_above(path):
            if manifests := self.contents.texts(join(folder, name) for name in MANIFESTS[language]):
                is_named = any("pulumi" in manifest.text for manifest in manifests.values())
                return folder if uses_pulumi or is_named else None
        near = folders_above(path)[:2]
        beside = (
            sibling for sibling in self.code_under(near[-1], language) if folder_of(sibling) in near
        )
        return ROOT if uses_pulumi or self.importing_pulumi(beside, language) else None

    def projects_using(self, path: str, language: str) -> list[str]:
        return [folder for folder, paths in self.files_reached(language).items() if path in paths]

    def importers_of(self, path: str) -> list[str]:
        """A file, and those among the projects' that import it by however many steps."""
        found = [path]
        for imported in found:
            seen = set(found)
            found += (
                one for one, own in self._imports.items() if imported in own and one not in seen
            )
        return found

    def files_reached(self, language: str) -> dict[str, set[str]]:
        """By each project's folder, its own files and all that they import."""
        if language not in self._reached:
            list(self.contents.read(self.project_files.values()))
            programs = filter(None, map(self.project, self.project_files))
            self._reached[language] = _reached_by(
                [one for one in programs if one.language == language], self._imports
            )
        return self._reached[language]


def _reached_by(programs: list[Program], imports: dict[str, set[str]]) -> dict[str, set[str]]:
    """The files are read a step at a time, each step in one batch."""
    if not programs:
        return {}
    # Most reviews hold no program, so the grammars load only here.
    languages = {one: language_for(one) for one in programs}
    contents = programs[0].side.contents
    fresh = {
        one: {
            *one.code_paths,
            *languages[one].files_of(one.folder),
            *one.side.code_under(one.main, one.language),
            one.main,
        }
        for one in programs
    }
    reached = {one: set(paths) for one, paths in fresh.items()}
    while any(fresh.values()):
        texts = contents.texts(
            {path for paths in fresh.values() for path in paths} - imports.keys()
        )
        for program, paths in fresh.items():
            for path in paths - imports.keys():
                file = texts.get(path) if language_of(path) else None
                imports[path] = set(languages[program].imports_in(file) if file else ())
            fresh[program] = set().union(*map(imports.__getitem__, paths)) - reached[program]
            reached[program] |= fresh[program]
    return {program.folder: paths for program, paths in reached.items()}


def language_for(program: Program) -> "Language":
    module = import_module(f"bot.languages.programs.{program.language}.language")
    language: type[Language] = module.LANGUAGE
    return language(program.side.contents, program.folder, {})
