"""The kustomization that Flux writes for a folder that has none."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from bot.ecosystems.kubernetes.rendering.source import RenderedSource
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.failures import Unreadable
from bot.files.paths import ROOT, folders_above, join, path_matcher, within
from bot.languages.yaml.documents import load_documents
from bot.model import Resource, StrayFile, Target
from bot.model.text import TextFile

_IGNORE_FILE = ".sourceignore"
_LEFT_OUT_OF_A_SOURCE = (
    *(".github/", ".circleci/", ".travis.yml", ".gitlab-ci.yml", "appveyor.yml", ".drone.yml"),
    *("cloudbuild.yaml", "codeship-services.yml", "codeship-steps.yml"),
    *(".goreleaser.yml", ".sops.yaml", ".flux.yaml"),
)


class Listing(NamedTuple):
    resources: list[str]
    """Every manifest below the folder, and each folder that has a kustomization."""
    others: list[str]
    """The YAML files that Flux takes too, and that declare nothing."""
    ignore_files: list[str]


def list_folder(workspace: KubernetesWorkspace, folder: str, ignore: str | None) -> Listing:
    """`ignore` holds the source's own patterns."""
    ignore_files: set[str] = set()

    @cache
    def matcher_in(holder: str) -> Callable[[str], bool]:
        file = workspace.contents.text(join(holder, _IGNORE_FILE))
        ignore_files.update([join(holder, _IGNORE_FILE)] if file else [])
        lines = file.text.splitlines() if file else []
        if holder != ROOT:
            return _matcher(lines)
        return _matcher([*_LEFT_OUT_OF_A_SOURCE, *lines, *(ignore or "").splitlines()])

    listed, files = set(), []
    for path in workspace.contents.under(folder):
        above = folders_above(within(path, folder))[:-1]
        holders = [name for name in above if join(folder, name) in workspace.kustomizations.files]
        is_wanted = holders[-1] not in listed if holders else path.endswith((".yaml", ".yml"))
        if is_wanted and not any(matcher_in(up)(within(path, up)) for up in folders_above(path)):
            listed.update(holders[-1:])
            files += [] if holders else [path]
    manifests = set(workspace.index.mentioning(workspace.contents, files))
    listed.update(within(path, folder) for path in manifests)
    return Listing(
        [f"{ROOT}/{name}" for name in sorted(listed)],
        [path for path in files if path not in manifests],
        sorted(ignore_files),
    )


def stray_files(
    workspace: KubernetesWorkspace, listing: Listing, target: Target, is_source_seen: bool
) -> Iterator[Resource]:
    for file in filter(_holds_data, workspace.contents.texts(listing.others).values()):
        source = RenderedSource(file.path, {}, tuple, partial(file.at, 0))
        yield StrayFile("StrayFile", file.path, {}, source, target, is_source_seen)


def _holds_data(file: TextFile) -> bool:
    try:
        return any(document.data for document in load_documents(file))
    except Unreadable:
        return True


def _matcher(patterns: Sequence[str]) -> Callable[[str], bool]:
    """Like git, Flux passes over a malformed pattern and keeps the others."""
    return path_matcher([pattern for pattern in patterns if _is_sound(pattern)])


@cache
def _is_sound(pattern: str) -> bool:
    try:
        path_matcher([pattern])
    except ValueError:
        return False
    return True
