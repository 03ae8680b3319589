"""Which paths are deployed, and by what."""

import re
from collections.abc import Callable, Sequence
from posixpath import normpath

from bot.model import Applier, Settings, Target
from bot.model.settings import TargetSettings
from bot.model.target import ENVIRONMENT_FOLDERS

ROOT = "."

# An environment may bear any name.
_UNDEPLOYED = re.compile(
    r"/(?=(_*(tests?|testdata|test[-_]\w+|e2e|fixtures?|snapshots?|examples?|samples?|docs?"
    r"|documentation|node_modules)_*|\.(github|venv))/)"
    + "".join(f"(?<!/{it}/)" for it in sorted(ENVIRONMENT_FOLDERS))
)
_RELEASE_ARCHIVE = re.compile(r"(?<![^/])(releases?|archives?|versions)/.*\d+\.\d+\.\d+")
_SERVER_SIDE_BY_DEFAULT = ("flux", "helm")


def folder_of(path: str) -> str:
    return path.rpartition("/")[0] or ROOT


def join(folder: str, path: str) -> str:
    return normpath(f"{folder}/{path}")


def within(path: str, folder: str) -> str:
    """The part of a path below one of its folders."""
    return path if folder == ROOT else path[len(folder) + 1 :]


def folders_above(path: str) -> list[str]:
    """The folders that hold a path, innermost first."""
    folder = folder_of(path)
    folders = [folder]
    while folder != ROOT:
        folders.append(folder := folder_of(folder))
    return folders


def path_matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Whether a path matches gitignore patterns. Raises ValueError for a malformed pattern."""
    if not patterns:
        return lambda _: False
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(patterns).match_file


class Scope:
    def __init__(self, settings: Settings) -> None:
        self.is_skipped = path_matcher(settings.skip)
        self._named = {normpath(it.path.strip("/")): it for it in settings.targets}

    def includes(self, path: str) -> bool:
        """False for skipped paths, and for tests, examples, docs and archived releases."""
        if self.is_skipped(path):
            return False
        below = within(path, self._named_folder(path) or ROOT)
        return not (_RELEASE_ARCHIVE.search(below) or _UNDEPLOYED.search(f"/{below.lower()}"))

    def target(self, path: str, assumed: Target) -> Target:
        """The Target that the settings give a file, else the assumed one."""
        folder = self._named_folder(path)
        if folder is None:
            return assumed
        return Target(folder, _applier(self._named[folder], assumed.applier))

    def names(self, folder: str) -> bool:
        return folder in self._named

    def _named_folder(self, path: str) -> str | None:
        folders = folders_above(path) if self._named else []
        return next((folder for folder in folders if folder in self._named), None)


def _applier(settings: TargetSettings, assumed: Applier) -> Applier:
    tool = settings.applier or assumed.tool
    server_side = settings.server_side
    return Applier(
        tool,
        server_side=tool in _SERVER_SIDE_BY_DEFAULT if server_side is None else server_side,
        prunes=settings.prune,
        forces=settings.force,
        replaces=settings.replace,
        upgrades_crds=tool != "helm",
        adopts=tool != "helm",
        assumed=settings.applier is None,
    )
