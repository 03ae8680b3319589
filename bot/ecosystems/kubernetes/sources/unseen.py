"""What an applier has and git does not show: submodules, and large or encrypted files."""

from collections.abc import Collection, Iterator
from posixpath import normpath

from bot.ecosystems.kubernetes.sources import charts
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.contents import Contents
from bot.files.decoding import stand_in
from bot.files.paths import folder_of, folders_above, within
from bot.model import KubernetesObject, walk

_PATH_KEYS = {"path", "chart", "valueFiles", "valuesFiles"}


def closed_among(
    workspace: KubernetesWorkspace, owner: KubernetesObject | None, inputs: Collection[str]
) -> set[str]:
    """The submodules and the like from which a Target may take files."""
    contents = workspace.contents
    if not contents.closed:
        return set()
    named = set(_named_by(owner)) if owner else set()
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


def _named_by(owner: KubernetesObject) -> Iterator[str]:
    for address, text in walk(owner.body.get("spec")):
        keys = [step for step in address if isinstance(step, str)]
        is_override = not {"values", "valuesObject", "patches"}.isdisjoint(keys)
        if isinstance(text, str) and keys and keys[-1] in _PATH_KEYS and not is_override:
            yield normpath(text.partition("/")[2] if text.startswith("$") else text.lstrip("/"))


def unseen_among(contents: Contents, inputs: Collection[str]) -> dict[str, str]:
    """The inputs that are not what they seem, each with what it is."""
    unseen = {path: contents.closed[path] for path in inputs if path in contents.closed}
    for path, blob in contents.read(filter(contents.has, inputs)):
        if what := stand_in(blob):
            unseen[path] = what
    return unseen
