"""All that the core knows of one way to deploy.

An ecosystem is a folder in `bot/ecosystems`. Its `claims.toml` says which paths are its own, and
its `ecosystem.py` names a subclass of `Ecosystem` as `ECOSYSTEM`.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bot.files.workspace import Workspace
from bot.model import Change, Field, FieldEdit, Plan, Resource, Review, Side
from bot.model.environment import Deployments
from bot.model.inventory import Inventory
from bot.model.text import Splice
from bot.review.placing import Place
from bot.review.proposal import Proposal
from bot.review.verdict import FileProblem, Placer, Verdict


class Handover(NamedTuple):
    """A Resource that deploys what another ecosystem knows how to read."""

    ecosystem: str
    change: Change[Resource]
    paths: frozenset[str]
    """The changed files that it is built from."""


class Ecosystem(ABC):
    """Only `plan` is needed. The rest let an ecosystem say more than the core can by itself."""

    def __init__(self, proposal: Proposal) -> None:
        self.proposal = proposal

    @abstractmethod
    def plan(self, base: Side, head: Side) -> Plan:
        """Read what the change touches on both sides, pair it, and say what happens to it."""

    def handovers(self) -> Iterable[Handover]:
        """It is asked before any Plan is made."""
        return ()

    def take_over(self, handovers: Sequence[Handover]) -> None:  # noqa: B027
        """What they deploy becomes a part of its own Plan."""

    def deployments(self, workspace: Workspace) -> Deployments:
        """What answers rules' questions about one side."""
        return Deployments()

    def file_problems(self, review: Review) -> Iterable[FileProblem]:
        """What is wrong with files that yield no Resource for a rule to judge."""
        return ()

    def weigh(self, verdict: Verdict, review: Review, place: Placer) -> Verdict | None:
        """Soften or drop a verdict on a Resource of its own. Pass any other on."""
        return verdict

    def place(self, field: Field, change: Change[Resource]) -> Place | None:
        """The edit behind a field of its own, if that may not be where the field is written."""
        return None

    def spell(
        self, resource: Resource, edits: Sequence[FieldEdit], earlier: object
    ) -> list[Splice] | None:
        """A fix that the Resource's Source cannot spell by itself."""
        return None

    def inventory(self, plan: Plan) -> Inventory:
        """Its Targets, given its Plan for a change that adds the whole repository."""
        return Inventory()

    def close(self) -> None:  # noqa: B027
        """Keep what the next review can use."""
