"""What the programs that a change touches declare."""

from dataclasses import dataclass, field

from bot.files.failures import Unreadable
from bot.languages.programs.doubts import Doubt
from bot.model import ConfigKey, KubernetesObject, PulumiStack, Resource


@dataclass
class Declarations:
    """What one side's programs declare."""

    stacks: dict[str, PulumiStack] = field(default_factory=dict)
    """By Target."""
    facts: list[Resource] = field(default_factory=list)
    """Projects and provider packages."""
    keys: list[ConfigKey] = field(default_factory=list)
    objects: list[KubernetesObject] = field(default_factory=list)
    failures: dict[str, Unreadable] = field(default_factory=dict)

    def extend(self, other: "Declarations") -> None:
        self.stacks |= other.stacks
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
    """Each changed file that was followed, with the stacks that run it."""
