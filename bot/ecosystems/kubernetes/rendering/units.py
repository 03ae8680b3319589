"""How a Target is rendered, and what comes of that."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Protocol

from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.model import KubernetesObject, Resource, Target, code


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
    ) -> None:
        super().__init__(reason)
        self.reason = reason
        self.is_verdict = is_verdict
        """The real applier fails too, as opposed to a limit or a lack of ours."""
        self.path = path
        self.line = line
        self.is_syntax = is_syntax
        self.needs_cluster = needs_cluster
        """A chart fails for want of something that a real cluster may have."""
        self.is_guard = is_guard
        """The chart itself refuses the values, with `required`, `fail` or its schema."""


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

    def extend(self, other: "Rendering") -> None:
        if self.upgrade or other.upgrade:
            upgrade = Rendering()
            upgrade.extend(self.upgrade or self)
            upgrade.extend(other.upgrade or other)
            self.upgrade = upgrade
        self.upgrade_parts += other.upgrade_parts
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

    @property
    def lineage(self) -> list["Unit"]:
        """From the top down to itself."""
        return [*(self.parent.lineage if self.parent else ()), self]

    def render(self, workspace: KubernetesWorkspace) -> Rendering:
        whole = Rendering()
        for recipe in self.recipes:
            try:
                whole.extend(recipe.render(workspace, self))
            except NotRendered as failure:
                whole.extend(Rendering(failure=failure))
        return whole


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
    def folder(cls, path: str) -> "OutOfReach":
        """It is another repository's, unless base had it."""
        return cls(f"it deploys {code(path)}, which is not in this repository", is_verdict=True)

    def inputs(self, workspace: KubernetesWorkspace) -> Iterable[str]:
        return ()

    def render(self, workspace: KubernetesWorkspace, unit: Unit) -> Rendering:
        raise NotRendered(self.reason, is_verdict=self.is_verdict)
