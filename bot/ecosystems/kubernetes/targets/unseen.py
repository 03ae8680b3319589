"""Allows for the files of a Target that git does not show: closed, encrypted or ignored ones."""

from collections.abc import Collection

from bot.ecosystems.kubernetes.rendering.units import Rendering, Unit
from bot.ecosystems.kubernetes.sources.unseen import closed_among, unseen_among
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.paths import folders_above, join, path_matcher, within


def closed_folders(workspace: KubernetesWorkspace, unit: Unit, inputs: Collection[str]) -> set[str]:
    return closed_among(workspace, unit.owner if unit.takes_own_paths else None, inputs)


def allowing_for_unseen(
    workspace: KubernetesWorkspace, unit: Unit, inputs: Collection[str], rendering: Rendering
) -> Rendering:
    contents = workspace.contents
    # The render itself has opened the submodules, or has said why not.
    unseen = unseen_among(contents, [path for path in inputs if not contents.is_submodule(path)])
    if rendering.failure and not unit.target.is_declared:
        missing = (path for path in inputs if not contents.has(path))
        unseen |= {
            path: "left out by .gitignore" for path in missing if _is_ignored(workspace, path)
        }
    return rendering.allowing_for(unseen)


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
