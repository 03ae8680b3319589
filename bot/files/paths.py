"""Paths within a repository."""

from collections.abc import Callable, Sequence
from posixpath import normpath

ROOT = "."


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
