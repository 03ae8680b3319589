"""Which paths are deployed."""

import re
from collections.abc import Collection, Mapping
from functools import cached_property
from itertools import chain
from posixpath import basename, normpath

from bot.files.paths import ROOT, folder_of, folders_above, path_matcher, within
from bot.model import Settings
from bot.model.settings import TargetSettings
from bot.model.target import ENVIRONMENT_FOLDERS

_ASIDE = re.compile(
    r"(?<![^/])(_*(tests?|testdata|test[-_][\w-]+|e2e|fixtures?|snapshots?|examples?|samples?|docs?"
    r"|documentation|node_modules|hack|skeletons?)_*|\.(github|venv)"
    r"|\.?(chainsaw|kuttl|kyverno)-tests?)(?=/)",
    re.IGNORECASE,
)
"""The names of folders that nobody deploys, unless something shows otherwise."""
_MAY_BE_DEPLOYED = re.compile(r"test([-_](?!data|cases|fixtures|files).+)?|e2e|docs?|documentation")
_LIVE_ENVIRONMENT = re.compile(r"(.+[-_.])?(prod|prd|production|preprod|stag(e|ing)|stg)([-_.].+)?")
_COLLECTIONS = {"apps", "applications", "services", "namespaces", "tenants", "workloads"}
_RELEASE_ARCHIVE = re.compile(r"(?<![^/])(releases?|archives?|versions)(?=/.*\d+\.\d+\.\d+)")
_YAML = (".yaml", ".yml")


class Scope:
    def __init__(
        self,
        settings: Settings,
        base: Collection[str] = (),
        head: Collection[str] = (),
        packages: Mapping[str, str] | None = None,
    ) -> None:
        """Both sides' paths are evidence, so that a change cannot take itself out of scope.

        `packages` names the folders that collect packages, each with the file that marks one.
        """
        self._packages = packages or {}
        self.is_skipped = path_matcher(settings.skip)
        self._named = {normpath(target.path.strip("/")): target for target in settings.targets}
        self._base, self._head = base, head

    def includes(self, path: str) -> bool:
        """Whether a file is taken to be deployed although nothing in the repository says so."""
        return not self.is_skipped(path) and (not self.set_aside_in(path) or self.is_moved(path))

    def why_left_out(self, path: str) -> str | None:
        if self.is_skipped(path):
            return "the settings skip it"
        if not self.includes(path):
            return "it lies among tests, examples, docs or archived releases"
        return None

    def set_aside_in(self, path: str) -> str | None:
        """The folder of tests, examples, docs or archived releases in which a file lies."""
        named = self._named_folder(path) or ROOT
        start = len(path) - len(within(path, named))
        for name in _ASIDE.finditer(path, start):
            if not self._is_deployed(folder := path[: name.end()]):
                return folder
        archive = _RELEASE_ARCHIVE.search(path, start)
        return path[: archive.end()] if archive else None

    def is_moved(self, path: str) -> bool:
        """Whether the change seems to bring a file here from a deployed folder."""
        return path not in self._base and basename(path) in self._removed_names

    def _is_deployed(self, folder: str) -> bool:
        *above, name = folder.lower().split("/")
        parent = above[-1] if above else ""
        marker = f"{folder}/{self._packages[parent]}" if parent in self._packages else ""
        if self._has(marker):
            return True
        if parent in ENVIRONMENT_FOLDERS:
            # A package may be called `cluster`, and has tests like any other.
            return not any(
                self._has(f"{folder_of(folder)}/{one}") for one in self._packages.values()
            )
        is_documentation = name.startswith("doc") and not above
        if is_documentation or not _MAY_BE_DEPLOYED.fullmatch(name):
            return False
        return (
            (parent in _COLLECTIONS and name != "e2e")
            or any(map(_LIVE_ENVIRONMENT.fullmatch, above))
            or folder_of(folder) in self._holders_of_environments
        )

    def _has(self, path: str) -> bool:
        return path in self._base or path in self._head

    @cached_property
    def _holders_of_environments(self) -> set[str]:
        """The folders in which `prod` or the like stands, with YAML in it."""
        folders = {
            folder_of(path) for path in chain(self._base, self._head) if path.endswith(_YAML)
        }
        return {
            folder_of(folder)
            for innermost in folders
            for folder in folders_above(f"{innermost}/")
            if _LIVE_ENVIRONMENT.fullmatch(basename(folder).lower())
        }

    @cached_property
    def _removed_names(self) -> set[str]:
        removed = (path for path in self._base if path not in self._head)
        return {basename(path) for path in removed if not self.set_aside_in(path)}

    def stated_target(self, path: str) -> tuple[str, TargetSettings] | None:
        """The folder above a file that the settings name as a Target, with what they say of it."""
        folder = self._named_folder(path)
        return None if folder is None else (folder, self._named[folder])

    def names(self, folder: str) -> bool:
        return folder in self._named

    def _named_folder(self, path: str) -> str | None:
        folders = folders_above(path) if self._named else []
        return next((folder for folder in folders if folder in self._named), None)
