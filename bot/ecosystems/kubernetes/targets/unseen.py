"""What an applier has and git does not show: submodules, and large, encrypted or ignored files."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from posixpath import normpath

from bot.ecosystems.kubernetes.rendering.units import NotRendered, Rendering, Unit
from bot.ecosystems.kubernetes.sources import charts
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.decoding import stand_in
from bot.files.paths import folder_of, folders_above, join, path_matcher, within
from bot.model import code, walk

_PATH_KEYS = {"path", "chart", "valueFiles", "valuesFiles"}


def closed_folders(workspace: KubernetesWorkspace, unit: Unit, inputs: Collection[str]) -> set[str]:
    """The submodules and the like from which a Target may take files."""
    contents = workspace.contents
    if not contents.closed:
        return set()
    named = set(_named_by_owner(unit))
    chart_folders = {folder_of(path) for path in inputs if path.endswith(charts.CHART_FILE)}
    dependencies = (
        dependency.folder_from(chart)
        for chart in chart_folders
        for dependency in workspace.local_charts.dependencies(chart)
    )
    found = set(map(contents.closed_above, [*inputs, *named, *filter(None, dependencies)]))
    read_whole = named - workspace.kustomizations.files.keys() - chart_folders
    for closed in contents.closed:
        for folder in folders_above(closed):
            is_packaged = folder in chart_folders and charts.is_read(within(closed, folder), folder)
            if is_packaged or folder in read_whole:
                found.add(closed)
    return set(filter(None, found))


def _named_by_owner(unit: Unit) -> Iterator[str]:
    for address, text in walk(unit.owner.body.get("spec") if unit.owner else None):
        keys = [step for step in address if isinstance(step, str)]
        is_override = not {"values", "valuesObject", "patches"}.isdisjoint(keys)
        if isinstance(text, str) and keys and keys[-1] in _PATH_KEYS and not is_override:
            yield normpath(text.partition("/")[2] if text.startswith("$") else text.lstrip("/"))


def allowing_for_unseen(
    workspace: KubernetesWorkspace, unit: Unit, inputs: Collection[str], rendering: Rendering
) -> Rendering:
    """With a gap for each input that is not what it seems. A failure is then no verdict."""
    contents = workspace.contents
    unseen = {path: contents.closed[path] for path in inputs if path in contents.closed}
    for path, blob in contents.read(filter(contents.has, inputs)):
        if what := stand_in(blob):
            unseen[path] = what
    if rendering.failure and not unit.target.is_declared:
        missing = (path for path in inputs if not contents.has(path))
        unseen |= {
            path: "left out by .gitignore" for path in missing if _is_ignored(workspace, path)
        }
    gaps = [f"it reads {code(path)}, which is {what}" for path, what in sorted(unseen.items())]
    if gaps and rendering.failure:
        return replace(rendering, failure=NotRendered(gaps[0]), gaps=rendering.gaps + gaps[1:])
    return replace(rendering, gaps=rendering.gaps + gaps) if gaps else rendering


def _is_ignored(workspace: KubernetesWorkspace, path: str) -> bool:
    """Whoever applies it by hand supplies such a file."""
    for folder in folders_above(path):
        if file := workspace.contents.text(join(folder, ".gitignore")):
            try:
                if path_matcher(file.text.splitlines())(within(path, folder)):
                    return True
            except ValueError:
                continue
    return False
