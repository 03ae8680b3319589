"""Which programs may put an object of some kind in a cluster, judged by their text alone."""

import re
from collections.abc import Collection
from functools import cached_property
from posixpath import basename, splitext

from bot.ecosystems.pulumi.discovery.programs import (
    LANGUAGES,
    MANIFESTS,
    UNREAD_LANGUAGES,
    Codebase,
)
from bot.ecosystems.pulumi.discovery.projects import INSTALLED, PROJECT_FILES
from bot.files.paths import folder_of, folders_above, within
from bot.model import Applier, Target, code
from bot.model.environment import Question
from bot.model.target import environment_of

MAX_FILES = 2_000

_NAMES_THE_SDK = re.compile(r"(?i)pulumi[-_/.](kubernetes|eks)|\bkubernetes:[\w.-]+(/v\w+)?:[A-Z]")
_MAKES_ANY_KIND = re.compile(
    r"\b(New)?(Chart|Release|ConfigFile|ConfigGroup|Directory|CustomResource)\b"
    r"|(?i:pulumi[-_/.](kubernetes[-_][a-z]|eks))"
)
_NO_TARGET = Target("", Applier(""))


class ObjectMakers:
    def __init__(self, side: Codebase) -> None:
        self._side = side

    def doubt(self, question: Question, seen: Collection[str]) -> str | None:
        """`seen` are the folders of the projects that need no guess."""
        if len(self._paths) > MAX_FILES:
            return f"the Pulumi programs have more than {MAX_FILES:,} files to search"
        near, kind = question.near, re.escape(question.type.partition(".")[0])
        names_kind = re.compile(rf"\b(New)?{kind}(List)?\b")
        for path, text in self._texts.items():
            # A stack's Environment has no name that a path could bear.
            is_near = (
                not near
                or near.target.is_program
                or near.may_be_with(_NO_TARGET, environment_of(path))
            )
            may_make = is_near and (names_kind.search(text) or _MAKES_ANY_KIND.search(text))
            if may_make and self._side.project_above(path) not in seen:
                return f"the Pulumi code in {code(path)} may make one"
        return None

    @cached_property
    def _texts(self) -> dict[str, str]:
        files = self._side.contents.texts(self._paths).items()
        return {path: file.text for path, file in files if _NAMES_THE_SDK.search(file.text)}

    @cached_property
    def _paths(self) -> list[str]:
        """The code of the deployed projects, and of the packages that ask for the SDK."""
        side = self._side
        contents, scope = side.contents, side.scope
        manifests = contents.named(*(name for names in MANIFESTS.values() for name in names))
        files = contents.texts(filter(scope.includes, manifests)).items()
        packages = {folder_of(path) for path, file in files if _NAMES_THE_SDK.search(file.text)}
        roots = packages | side.project_files.keys()
        return [
            path
            for path in contents.blob_ids
            if _may_be_a_program(path)
            if (root := next((above for above in folders_above(path) if above in roots), None))
            if not (
                scope.is_skipped(path) or INSTALLED.search(path) or side.passed_over_above(path)
            )
            if scope.includes(path) or scope.includes(within(path, root))
        ]


def _may_be_a_program(path: str) -> bool:
    suffix = splitext(path)[1]
    is_code = suffix in LANGUAGES or suffix in UNREAD_LANGUAGES
    return is_code or basename(path) in (*PROJECT_FILES, "Main.yaml")
