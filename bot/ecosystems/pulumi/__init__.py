"""Pulumi programs, read and never run.

`programs` finds those that a change touches. `run` follows one for each of its stacks, with a front
that knows the language's SDK, and `resources` turns the constructors that it met into Resources.
"""

from collections.abc import Collection
from dataclasses import dataclass, field

from bot.ecosystems.pulumi.evidence import passed_over
from bot.ecosystems.pulumi.programs import affected_programs
from bot.files.failures import Unreadable
from bot.files.workspace import Workspace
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


def read_programs(old: Workspace, new: Workspace, changed: Collection[str]) -> Programs:
    affected = affected_programs(old, new, changed)
    found = Programs(doubts=list(passed_over(affected.passed_over, new.scope)))
    found.head.failures |= affected.head.failures
    if affected.pairs or affected.libraries or affected.manifests:
        # Most reviews hold no program, so the evaluator and the grammars load only here.
        from bot.ecosystems.pulumi.comparison import read_into

        read_into(found, affected)
    return found
