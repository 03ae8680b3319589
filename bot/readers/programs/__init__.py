"""Pulumi programs, read and never run.

A front per language lowers its syntax tree to the few forms in `syntax`. One evaluator works out
what it can of them, and each resource constructor that it meets becomes a Resource.
"""

import re
from collections.abc import Collection
from importlib import import_module
from posixpath import basename, splitext

from bot.git.repository import Blob
from bot.model import Applier, PulumiResource, Target
from bot.readers.files import decode
from bot.readers.programs.pulumi_yaml import read_yaml_program
from bot.readers.scope import folder_of, folders_above, join

_PULUMI = Applier("pulumi")
_PROJECT_FILES = ("Pulumi.yaml", "Pulumi.yml")
_PACKAGE_FILES = ("go.mod", "package.json", "pyproject.toml", "requirements.txt")
_YAML_PROGRAMS = (*_PROJECT_FILES, "Main.yaml")

_FRONTS = {".go": "go", ".py": "python"} | dict.fromkeys(
    (".ts", ".mts", ".cts", ".tsx", ".js", ".mjs", ".cjs"), "typescript"
)
_IMPORTS_PULUMI = {
    "go": re.compile(rb'"github\.com/[\w-]+/pulumi[-/]'),
    "python": re.compile(rb"(import|from)\s+([\w.]+\s*,\s*)*pulumi"),
    "typescript": re.compile(rb"""["']@pulumi(verse)?/"""),
}
_NOT_DEPLOYED = re.compile(
    r"(^|/)vendor/|_test\.(go|py)$|(^|/)(test_[^/]*|conftest)\.py$|\.(test|spec|d)\.[cm]?[jt]sx?$"
)


def may_be_program(path: str) -> bool:
    is_code = splitext(path)[1] in _FRONTS and not _NOT_DEPLOYED.search(path)
    return is_code or basename(path) in _YAML_PROGRAMS


def read_program(path: str, blob: Blob, all_paths: Collection[str]) -> list[PulumiResource]:
    """The resources that one file declares."""
    if basename(path) in _YAML_PROGRAMS:
        return read_yaml_program(decode(path, blob), _target(path, all_paths))
    front = _FRONTS[splitext(path)[1]]
    # UTF-16 has a zero byte beside each of these letters.
    if not _IMPORTS_PULUMI[front].search(blob.data.replace(b"\0", b"")):
        return []
    # Most reviews hold no program, so the evaluator and the grammars load only here.
    from bot.readers.programs.resources import read_code

    language = import_module(f"{__name__}.{front}").LANGUAGE
    return read_code(decode(path, blob), language, _target(path, all_paths))


def _target(path: str, all_paths: Collection[str]) -> Target:
    """The Pulumi project, or for a program run through the Automation API, its package."""
    for markers in (_PROJECT_FILES, _PACKAGE_FILES):
        for folder in folders_above(path):
            if any(join(folder, marker) in all_paths for marker in markers):
                return Target(folder, _PULUMI)
    return Target(folder_of(path), _PULUMI)
