"""The recipe for files that this commit does not have. They are fetched only for a render."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from bot.ecosystems.kubernetes.rendering.units import (
    NotRendered,
    OutOfReach,
    Recipe,
    Rendering,
    Unit,
)
from bot.ecosystems.kubernetes.sources.origins import Origin, has_parameter
from bot.ecosystems.kubernetes.sources.own_repository import is_in
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.contents import Contents
from bot.files.paths import ROOT
from bot.model import code
from bot.tools.fetching.errors import NoSuchVersion, Unavailable

MakeRecipes = Callable[[KubernetesWorkspace], Sequence[Recipe]]


@dataclass(frozen=True, kw_only=True)
class Elsewhere(OutOfReach):
    """Its `reason` holds where the origin turns out to be this repository after all."""

    origin: Origin
    options: object
    """All that the recipes follow from, besides the origin's files."""
    files: tuple[str, ...] = ()
    """Those of this repository that go into it."""
    make: MakeRecipes = field(compare=False, repr=False)

    def inputs(self, workspace: KubernetesWorkspace) -> Iterable[str]:
        return self.files

    def render(self, workspace: KubernetesWorkspace, unit: Unit) -> Rendering:
        origin, repositories = self.origin, workspace.repositories
        is_missing = not any(is_in(workspace.contents, path) for path in origin.paths)
        if is_missing and not origin.is_here and origin.address in repositories.own.recognised:
            return super().render(workspace, unit)
        if not origin.url:
            raise NotRendered(self.reason)
        try:
            there = workspace.away(files_of(workspace, origin))
            rendering = _inner(unit, self.make(there)).render(there)
        except NotRendered as failure:
            rendering = Rendering(failure=failure)
        if (failed := rendering.failure) and self._may_be_mistaken(workspace):
            rendering.failure = NotRendered(failed.reason)
        elif not failed or failed.is_verdict:
            rendering.shown.add(origin.phrase)
        return rendering

    def _may_be_mistaken(self, workspace: KubernetesWorkspace) -> bool:
        """Whether it may be this repository by another name, and fail for want of this change."""
        origin = self.origin
        folders = tuple(f"{path}/" for path in origin.paths if path != ROOT)
        return any(map(has_parameter, origin.paths)) or (
            not origin.is_here
            and any(is_in(workspace.contents, folder[:-1]) for folder in folders)
            and any(path.startswith(folders) for path in workspace.repositories.changed)
        )


@dataclass(frozen=True)
class InSubmodule:
    """The recipe for a folder of which nothing is known until its submodule is opened."""

    folder: str
    options: object
    make: MakeRecipes = field(compare=False, repr=False)
    files: tuple[str, ...] = ()

    def inputs(self, workspace: KubernetesWorkspace) -> Iterable[str]:
        return self.folder, *self.files

    def render(self, workspace: KubernetesWorkspace, unit: Unit) -> Rendering:
        if workspace.contents.closed_above(self.folder):
            raise NotRendered(f"{code(self.folder)} cannot be looked into")
        return _inner(unit, self.make(workspace)).render(workspace)


def files_of(workspace: KubernetesWorkspace, origin: Origin) -> Contents:
    """Raises NotRendered."""
    try:
        return workspace.repositories.contents(origin)
    except NoSuchVersion:
        reason = f"there is no {origin.phrase}"
        raise NotRendered(reason, is_verdict=origin.is_literal) from None
    except Unavailable as error:
        raise NotRendered(f"{origin.phrase} is not fetched: {error}") from None


def _inner(unit: Unit, recipes: Sequence[Recipe]) -> Unit:
    return replace(unit, recipes=tuple(recipes), origins=())
