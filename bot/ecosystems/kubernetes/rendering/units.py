"""How a Target is rendered, and what comes of that."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from bot.ecosystems.kubernetes.rendering.rehoming import Rehoming
from bot.ecosystems.kubernetes.sources import submodules
from bot.ecosystems.kubernetes.sources.origins import Origin
from bot.ecosystems.kubernetes.sources.unseen import unseen_among
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.model import KubernetesObject, Resource, Target, code
from bot.model.text import Span
from bot.tools.fetching.errors import Unavailable


class NotRendered(Exception):
    def __init__(
        self,
        reason: str,
        *,
        is_verdict: bool = False,
        is_guard: bool = False,
        is_syntax: bool = False,
        needs_cluster: bool = False,
        path: str | None = None,
        line: int = 1,
        template: str = "",
        complaint: str = "",
    ) -> None:
        super().__init__(reason)
        self.reason = reason
        self.is_verdict = is_verdict
        """The real applier fails too, as opposed to a limit or a lack of ours."""
        self.path = path
        self.line = line
        self.template = template
        """The one that helm was rendering, by its path in the package."""
        self.complaint = complaint
        """Helm's own words. They may hold secrets, and are never shown."""
        self.is_syntax = is_syntax
        self.is_the_charts_own = is_syntax
        """No subchart that it was rendered without could mend it."""
        self.needs_cluster = needs_cluster
        """A chart fails for want of something that a real cluster may have."""
        self.is_guard = is_guard
        """The chart itself refuses the values, with `required`, `fail` or its schema."""

    @property
    def is_for_want_of_a_name(self) -> bool:
        """A template asks for a value or for another template that is not there."""
        return "nil pointer" in self.complaint or "no template" in self.complaint


@dataclass
class Rendering:
    objects: list[KubernetesObject] = field(default_factory=list)
    facts: list[Resource] = field(default_factory=list)
    """Releases, Overlays and StrayFiles."""
    gaps: list[str] = field(default_factory=list)
    """What it was rendered without, each as a clause."""
    failure: NotRendered | None = None
    caveats: list[str] = field(default_factory=list)
    """What else goes unchecked. Unlike a gap, it puts no failure and no removal in doubt."""
    upgrade: "Rendering | None" = None
    """What takes its place where the release is installed already, if that may differ."""
    upgrade_parts: list[str] = field(default_factory=list)
    """The texts that ask whether it is an install or an upgrade."""
    shown: set[str] = field(default_factory=set)
    """Those of the Target's `sources` that it was rendered from."""
    missed: list[str] = field(default_factory=list)
    """Those of the gaps that are about files which could not be fetched."""

    @property
    def why_it_fails(self) -> str:
        """What was left out is the likely cause of a tool's complaint."""
        failure = self.failure
        causes = self.gaps[:1] if failure and failure.is_verdict else []
        return ", and ".join([*causes, failure.reason]) if failure else ""

    @property
    def other_lacks(self) -> list[str]:
        told = self.gaps[:1] if self.failure and self.failure.is_verdict else []
        return [lack for lack in dict.fromkeys([*self.gaps, *self.caveats]) if lack not in told]

    def allowing_for(self, unseen: Mapping[str, str]) -> "Rendering":
        """With a gap for each input that is not what it seems. A failure is then no verdict."""
        gaps = [f"it reads {code(path)}, which is {what}" for path, what in sorted(unseen.items())]
        if gaps and self.failure:
            return replace(self, failure=NotRendered(gaps[0]), gaps=self.gaps + gaps[1:])
        return replace(self, gaps=self.gaps + gaps, missed=self.missed + gaps) if gaps else self

    def both_ways(self, change: Callable[["Rendering"], "Rendering"]) -> "Rendering":
        """As an install and as an upgrade."""
        return replace(change(self), upgrade=self.upgrade and change(self.upgrade))

    def extend(self, other: "Rendering") -> None:
        if self.upgrade or other.upgrade:
            upgrade = Rendering()
            upgrade.extend(self.upgrade or self)
            upgrade.extend(other.upgrade or other)
            self.upgrade = upgrade
        self.upgrade_parts += other.upgrade_parts
        self.shown |= other.shown
        self.missed += other.missed
        self.caveats += other.caveats
        self.objects += other.objects
        self.facts += other.facts
        self.gaps += other.gaps
        self.failure = self.failure or other.failure


class Recipe(Protocol):
    """Equal recipes render equal objects from equal inputs."""

    def inputs(self, workspace: KubernetesWorkspace) -> Iterable[str]: ...

    def render(self, workspace: KubernetesWorkspace, unit: "Unit") -> Rendering:
        """It may raise NotRendered."""


@dataclass(frozen=True)
class Unit:
    """A Target, with the way to render it."""

    target: Target
    recipes: tuple[Recipe, ...]
    place: str = field(compare=False)
    """Its folder, or its owner's file."""
    sources: tuple[str, ...] = ()
    """The repositories, revisions and clusters that its owner names, each as a phrase."""
    owner: KubernetesObject | None = field(default=None, compare=False)
    parent: "Unit | None" = field(default=None, compare=False)
    """What deploys the owner."""
    deploys_itself: bool = field(default=False, compare=False)
    """Its owner was found in a render of the very files that it deploys."""
    origins: tuple[Origin, ...] = field(default=(), compare=False)
    """Those of its `sources` that hold files."""
    at_revisions: Callable[[Sequence[Origin]], Sequence[Recipe]] | None = field(
        default=None, compare=False
    )
    """Its recipes with some revisions of this repository in place of the commit."""
    shaped_by: frozenset[str] = field(default=frozenset(), compare=False)
    """Files that its recipes follow from. An edit to one affects it only if it changes those."""
    skips_submodules: bool = field(default=False, compare=False)
    live_values: tuple[str, ...] = field(default=(), compare=False)
    """The objects that it takes values from, and that only the cluster can read."""
    spans: tuple[Span, ...] = field(default=(), compare=False, repr=False)
    """Where a program writes what it is rendered from."""

    @property
    def takes_own_paths(self) -> bool:
        """Whether the paths that its owner names may be this repository's."""
        return not self.origins or any(origin.is_here for origin in self.origins)

    @property
    def lineage(self) -> list["Unit"]:
        """From the top down to itself."""
        return [*(self.parent.lineage if self.parent else ()), self]

    def render(self, workspace: KubernetesWorkspace) -> Rendering:
        repositories, name = workspace.repositories, self.target.name
        whole, recipes = Rendering(), self.recipes
        if self.origins:
            whole.shown |= repositories.shown_by_commit(name, self.origins)
            wanted = repositories.revisions_taken(name, self.origins)
            if self.at_revisions and (taken := [one for one in self.origins if one in wanted]):
                recipes = tuple(self.at_revisions(taken))
                whole.gaps += self._edits_left_out(workspace, taken, recipes)
        unseen: dict[str, str] = {}
        if workspace.contents.label or any(
            map(workspace.contents.is_submodule, workspace.contents.closed)
        ):
            workspace, unseen = self._with_submodules(workspace, recipes)
        for recipe in recipes:
            try:
                whole.extend(recipe.render(workspace, self))
            except NotRendered as failure:
                whole.extend(Rendering(failure=failure))
            except Unavailable as error:
                whole.extend(Rendering(failure=NotRendered(f"its files are not fetched: {error}")))
        if workspace.contents.label or workspace.contents.mounts:
            whole = whole.both_ways(lambda part: self._rehomed(workspace, part))
        return whole.both_ways(lambda part: part.allowing_for(unseen)) if unseen else whole

    def _edits_left_out(
        self, workspace: KubernetesWorkspace, taken: Sequence[Origin], recipes: Sequence[Recipe]
    ) -> Iterator[str]:
        """A branch or a tag may come to hold them, once the change is merged."""
        repositories, ours = workspace.repositories, workspace.contents.blob_ids
        replaced = _inputs(workspace, self.recipes) - _inputs(workspace, recipes)
        edited = replaced.intersection(repositories.changed)
        theirs = [repositories.contents(origin).blob_ids for origin in taken]
        if any(all(files.get(path) != ours.get(path) for files in theirs) for path in edited):
            yield f"it takes {taken[0].phrase}, which lacks this change's edits to its files"

    def _with_submodules(
        self, workspace: KubernetesWorkspace, recipes: Sequence[Recipe]
    ) -> tuple[KubernetesWorkspace, dict[str, str]]:
        """Opens those that it needs. What stays unseen in another repository comes with it."""
        owner = self.owner if self.takes_own_paths else None
        workspace, inputs, refusals = submodules.open_needed(
            workspace, owner, lambda there: _inputs(there, recipes), not self.skips_submodules
        )
        contents = workspace.contents
        foreign = [path for path in inputs if contents.label or contents.mount_above(path)]
        return workspace, unseen_among(contents, foreign) | refusals

    def _rehomed(self, workspace: KubernetesWorkspace, rendering: Rendering) -> Rendering:
        contents, failure = workspace.contents, rendering.failure
        owner = self.owner if contents.label else None
        anchor = owner.source.locate(()) if owner else submodules.line_of_pin(workspace)
        rehoming = Rehoming(workspace, anchor)
        if failure and not workspace.repositories.has(contents.real(failure.path or "")):
            failure.path, failure.line = (None, 1) if owner else (anchor.file.path, anchor.line)
        return replace(
            rendering,
            objects=rehoming.applied_to(rendering.objects),
            facts=rehoming.applied_to(rendering.facts),
        )


def _inputs(workspace: KubernetesWorkspace, recipes: Iterable[Recipe]) -> set[str]:
    return {path for recipe in recipes for path in recipe.inputs(workspace)}


@dataclass(frozen=True)
class Remarks:
    """The recipe for what a Target has besides its objects."""

    gaps: tuple[str, ...] = ()
    caveats: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    """Those that shape the other recipes."""
    values: str = ""
    """What the gaps and caveats are about, so that a change to it affects the Target."""

    def inputs(self, workspace: KubernetesWorkspace) -> Iterable[str]:
        return self.files

    def render(self, workspace: KubernetesWorkspace, unit: Unit) -> Rendering:
        return Rendering(gaps=list(self.gaps), caveats=list(self.caveats))


@dataclass(frozen=True)
class OutOfReach:
    """The recipe for what cannot be rendered from this repository."""

    reason: str
    is_verdict: bool = False

    @classmethod
    def folder(cls, path: str, is_verdict: bool = True) -> "OutOfReach":
        return cls(f"it deploys {code(path)}, which is not in this repository", is_verdict)

    def inputs(self, workspace: KubernetesWorkspace) -> Iterable[str]:
        return ()

    def render(self, workspace: KubernetesWorkspace, unit: Unit) -> Rendering:
        raise NotRendered(self.reason, is_verdict=self.is_verdict)
