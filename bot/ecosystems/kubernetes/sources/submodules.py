"""Opens a submodule, from the checkout's own copy or else from the address in `.gitmodules`."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from posixpath import normpath

from bot.ecosystems.kubernetes.sources.origins import Origin
from bot.ecosystems.kubernetes.sources.repositories import Repositories
from bot.ecosystems.kubernetes.sources.unseen import closed_among
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.contents import Contents
from bot.files.paths import within
from bot.git.repository import GitError, Repository, decode_path
from bot.model import KubernetesObject
from bot.model.text import Span, TextFile
from bot.tools.fetching.addresses import web_address
from bot.tools.fetching.errors import Unavailable

_MODULES_FILE = ".gitmodules"
_MAX_OPENED = 20


def open_needed(
    workspace: KubernetesWorkspace,
    owner: KubernetesObject | None,
    inputs_in: Callable[[KubernetesWorkspace], set[str]],
    may_open: bool,
) -> tuple[KubernetesWorkspace, set[str], dict[str, str]]:
    """With a Target's inputs there, and with what each submodule is that stays closed."""
    refusals: dict[str, str] = {}
    for count in range(_MAX_OPENED + 1):
        inputs, contents = inputs_in(workspace), workspace.contents
        closed = closed_among(workspace, owner, inputs)
        waiting = sorted(filter(contents.is_submodule, closed - refusals.keys()))
        if not waiting:
            break
        if not may_open or count >= _MAX_OPENED:
            why = f"past the limit of {_MAX_OPENED}" if may_open else "that its source leaves out"
            refusals |= dict.fromkeys(waiting, f"a submodule {why}")
            break
        try:
            workspace = workspace.on(_opened(workspace.repositories, contents, waiting[0]))
        except Unavailable as error:
            refusals[waiting[0]] = f"a submodule that is not fetched: {error}"
    return workspace, inputs | closed, refusals


def _opened(repositories: Repositories, contents: Contents, folder: str) -> Contents:
    """With the files of one more submodule, which may lie in another. Raises Unavailable."""
    if outer := contents.mount_above(folder):
        inner = _opened(repositories, contents.mounts[outer], within(folder, outer))
        return contents.mounting(outer, inner)
    name, url = _entry(contents, folder)
    if url.startswith(("./", "../")):
        url = _relative(repositories.urls.get(contents.label) or repositories.own.url, url)
    origin = Origin.of_git(url, contents.snapshot.submodules[folder])
    stores = _local_copies(contents.snapshot.repository, name, folder)
    origin = replace(origin, address=origin.address or folder)
    return contents.mounting(folder, repositories.contents(origin, stores))


def line_of_pin(workspace: KubernetesWorkspace) -> Span:
    """Where `.gitmodules` names an opened submodule, whose pin has no line of its own."""
    contents, changed = workspace.contents, workspace.repositories.changed
    folder = max(contents.mounts, key=changed.__contains__)
    file = contents.text(_MODULES_FILE) or TextFile(folder, "")
    line = re.search(rf'path\s*=\s*"?{re.escape(folder)}/?"?\s*$', file.text, re.MULTILINE)
    return file.at(line.start() if line else 0)


def _entry(contents: Contents, folder: str) -> tuple[str, str]:
    """Its name and its address."""
    file, settings = contents.text(_MODULES_FILE), {}
    with suppress(GitError):
        command = "config", "--no-includes", "--file", "-", "-z", "--list"
        listing = (
            contents.snapshot.repository.run(*command, stdin=file.text.encode()) if file else b""
        )
        settings = dict(entry.partition("\n")[::2] for entry in decode_path(listing).split("\0"))
    for key, path in settings.items():
        if (entry := re.fullmatch(r"submodule\.(.+)\.path", key)) and normpath(path) == folder:
            return entry[1], settings.get(f"submodule.{entry[1]}.url", "")
    return folder, ""


def _relative(outer: str, url: str) -> str:
    """Git starts from the address of the outer repository, as if that were a folder."""
    start = re.fullmatch(r"(\w+://[^/]+)(/.*)", web_address(outer)) if outer else None
    return start[1] + normpath(f"{start[2]}/{url}") if start else ""


def _local_copies(repository: Repository, name: str, folder: str) -> Iterator[Repository]:
    """The pull request chooses the name and the folder, so neither may lead out."""
    top = repository.folder.resolve()
    if (top / folder / ".git").exists() and (top / folder).resolve().is_relative_to(top):
        yield Repository(top / folder)
    with suppress(GitError, ValueError):
        common = decode_path(repository.run("rev-parse", "--git-common-dir")).strip()
        modules = (top / common / "modules").resolve()
        store = (modules / name).resolve()
        if store.is_relative_to(modules) and (store / "HEAD").is_file():
            yield Repository(store)
