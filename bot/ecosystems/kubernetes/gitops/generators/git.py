"""The `git` generator."""

import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from posixpath import basename
from typing import Any

from bot.ecosystems.kubernetes.gitops.generators.failures import Refused, check_count
from bot.ecosystems.kubernetes.gitops.generators.parameters import Templates
from bot.ecosystems.kubernetes.gitops.generators.rows import Parameters, Row, normalized
from bot.ecosystems.kubernetes.rendering.units import NotRendered
from bot.files.contents import Contents
from bot.files.failures import Unreadable
from bot.files.paths import ROOT, folder_of, folders_above
from bot.languages.yaml.documents import load_documents
from bot.model import code
from bot.model.paths import Address
from bot.model.text import TextFile
from bot.model.values import maps


def git_rows(
    contents: Contents, settings: dict[str, Any], templates: Templates, at: Address
) -> Iterator[Row]:
    prefix = str(settings.get("pathParamPrefix") or "")
    if entries := maps(settings.get("directories")):
        for folder in _chosen(entries, lambda pattern: _folders(contents, pattern)):
            yield Row(_path_parameters(folder, "", prefix, templates.is_go))
    elif entries := maps(settings.get("files")):
        paths = _chosen(entries, lambda pattern: _files(contents, pattern))
        files = contents.texts(paths)
        for path in paths:
            place = _path_parameters(folder_of(path), basename(path), prefix, templates.is_go)
            for own in _parameters_in(path, files.get(path), at):
                yield Row(templates.shaped(own) | place, file=path)
    else:
        raise Refused(at, "its `git` generator has neither `directories` nor `files`")


def _parameters_in(path: str, file: TextFile | None, at: Address) -> list[Parameters]:
    if file is None:
        raise NotRendered(f"{code(path)} is not text")
    try:
        data: Any = next((document.data for document in load_documents(file)), None)
    except Unreadable as error:
        reason = f"{code(path)} cannot be read: {error}"
        raise (Refused(at, reason) if error.refused else NotRendered(reason)) from None
    entries: list[Any] = [
        {} if one is None else one for one in (data if isinstance(data, list) else [data])
    ]
    if maps(entries) != entries:
        raise Refused(at, f"{code(path)} holds neither a map nor a list of maps")
    return entries


def _path_parameters(folder: str, file: str, prefix: str, is_go: bool) -> Parameters:
    names = {"basename": basename(folder)} | ({"filename": file} if file else {})
    names |= {f"{key}Normalized": normalized(name) for key, name in names.items()}
    segments = folder.split("/")
    if is_go:
        nested = {"path": names | {"path": folder, "segments": segments}}
        return {prefix: nested} if prefix else nested
    path = f"{prefix}.path" if prefix else "path"
    return (
        {path: folder}
        | {f"{path}.{key}": name for key, name in names.items()}
        | {f"{path}[{index}]": segment for index, segment in enumerate(segments)}
    )


def _chosen(entries: list[dict[str, Any]], find: Callable[[str], set[str]]) -> list[str]:
    found: dict[bool, set[str]] = {True: set(), False: set()}
    for entry in entries:
        found[entry.get("exclude") is True] |= find(str(entry.get("path")))
    check_count(len(found[False] - found[True]))
    return sorted(found[False] - found[True])


def _below(contents: Contents, pattern: str) -> list[str]:
    return contents.under(re.split(r"[*?\[]", pattern)[0].rpartition("/")[0] or ROOT)


def _folders(contents: Contents, pattern: str) -> set[str]:
    """As Go's `path.Match` has it. Argo CD lists no hidden folder."""
    folders = {above for path in _below(contents, pattern) for above in folders_above(path)[:-1]}
    return {
        folder
        for folder in folders
        if folder.count("/") == pattern.count("/") and "/." not in f"/{folder}"
        if fnmatchcase(folder, pattern.replace("[^", "[!"))
    }


def _files(contents: Contents, pattern: str) -> set[str]:
    """As `git ls-files` has it, where `*` crosses folders and a folder names all in it."""
    pattern = pattern.removeprefix("./")
    patterns = pattern, pattern.replace("**/", "")
    return {
        path
        for path in _below(contents, pattern)
        if any(fnmatchcase(path, one) for one in patterns)
        or path.startswith(f"{pattern.rstrip('/')}/")
    }
