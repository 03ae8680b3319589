"""The ecosystems of one review, as one."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from importlib import import_module

from bot.files.workspace import Workspace
from bot.model import Change, Field, FieldEdit, Plan, Resource, Review, Side
from bot.model.environment import Deployments
from bot.model.text import Splice
from bot.review.claims import Claims
from bot.review.ecosystem import Ecosystem
from bot.review.placing import Place, edited_origin
from bot.review.proposal import Proposal
from bot.review.verdict import Placer, Verdict


class Ecosystems:
    def __init__(self, proposal: Proposal) -> None:
        self._proposal = proposal
        self._loaded: dict[str, Ecosystem] = {}
        self._sides = proposal.base.contents, proposal.head.contents
        self._claims = {
            claims: claims.concerns(proposal.changed, *self._sides) for claims in proposal.claims
        }
        self.concerned = [self._load(claims) for claims, is_so in self._claims.items() if is_so]
        self.side = cache(self._side)

    @cached_property
    def plans(self) -> dict[Ecosystem, Plan]:
        handed = [one for ecosystem in self.concerned for one in ecosystem.handovers()]
        for claims in self._claims:
            if own := [one for one in handed if one.ecosystem == claims.name]:
                (taker := self._load(claims)).take_over(own)
                self.concerned += [] if taker in self.concerned else [taker]
        base, head = self.side(self._proposal.base), self.side(self._proposal.head)
        return {ecosystem: ecosystem.plan(base, head) for ecosystem in self.concerned}

    def weigh(self, verdict: Verdict, review: Review, place: Placer) -> Verdict | None:
        for ecosystem in self.concerned:
            if not (weighed := ecosystem.weigh(verdict, review, place)):
                return None
            verdict = weighed
        return verdict

    def place(self, field: Field, change: Change[Resource]) -> Place:
        places = (ecosystem.place(field, change) for ecosystem in self.concerned)
        return next(filter(None, places), None) or edited_origin(field, change, self._proposal)

    def spell(
        self, resource: Resource, edits: Sequence[FieldEdit], earlier: object
    ) -> list[Splice] | None:
        if (own := resource.source.spell(edits, earlier)) is not None:
            return own
        spellings = (ecosystem.spell(resource, edits, earlier) for ecosystem in self.concerned)
        return next(filter(None, spellings), None)

    def close(self) -> None:
        for ecosystem in self._loaded.values():
            ecosystem.close()

    def _side(self, workspace: Workspace) -> Side:
        @cache
        def deployments() -> list[Deployments]:
            # A rule's first question loads those that the change does not concern.
            return [
                self._load(claims).deployments(workspace)
                for claims, is_concerned in self._claims.items()
                if is_concerned or claims.may_deploy(*self._sides)
            ]

        def texts(paths: Iterable[str]) -> dict[str, str]:
            return {path: file.text for path, file in workspace.contents.texts(paths).items()}

        return Side(workspace.settings, workspace.contents.blob_ids.keys(), texts, deployments)

    def _load(self, claims: Claims) -> Ecosystem:
        if claims.name not in self._loaded:
            self._loaded[claims.name] = import_module(claims.module).ECOSYSTEM(self._proposal)
        return self._loaded[claims.name]
