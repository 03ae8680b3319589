"""What the programs that a change touches declare."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from bot.files.failures import Unreadable
from bot.languages.programs.doubts import Doubt
from bot.model import ConfigKey, KubernetesObject, PulumiStack, Resource


@dataclass
class Declarations:
    """What one side's programs declare."""

    stacks: dict[str, PulumiStack] = field(default_factory=dict)
    """By Target."""
    lone_stacks: dict[PulumiStack, str] = field(default_factory=dict)
    """Those that the other side lacks, each with the reason. No rule judges their resources."""
    facts: list[Resource] = field(default_factory=list)
    """Projects and provider packages."""
    keys: list[ConfigKey] = field(default_factory=list)
    objects: list[KubernetesObject] = field(default_factory=list)
    failures: dict[str, Unreadable] = field(default_factory=dict)

    def extend(self, other: "Declarations") -> None:
        self.stacks |= other.stacks
        self.lone_stacks |= other.lone_stacks
        self.facts += other.facts
        self.keys += other.keys
        self.objects += other.objects
        self.failures |= other.failures


@dataclass
class Programs:
    base: Declarations = field(default_factory=Declarations)
    head: Declarations = field(default_factory=Declarations)
    doubts: list[Doubt] = field(default_factory=list)
    read: dict[str, frozenset[str]] = field(default_factory=dict)
    """Each changed file that was taken in, with the stacks that it is a part of."""
    only_named: set[str] = field(default_factory=set)
    """Those of them that a program names, and whose text was not followed."""
    unread: set[str] = field(default_factory=set)
    """The changed files of what a doubt or a failure lists as a whole."""
    dependencies: list[Resource] = field(default_factory=list)
    """One for each folder whose packages change."""

    def take_in(self, path: str, targets: Iterable[str]) -> None:
        self.read[path] = self.read.get(path, frozenset()).union(targets)
