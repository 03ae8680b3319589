"""Kubernetes, as the core sees it."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from bot.ecosystems.kubernetes.environments.deployments import KubernetesDeployments
from bot.ecosystems.kubernetes.environments.untouched import UntouchedTargets
from bot.ecosystems.kubernetes.helm.in_programs import units_of
from bot.ecosystems.kubernetes.inventory import take_inventory
from bot.ecosystems.kubernetes.planning import UNREADABLE_MANIFEST, Planner
from bot.ecosystems.kubernetes.sources.index import Index
from bot.ecosystems.kubernetes.sources.repositories import Repositories
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.ecosystems.kubernetes.targets.comparison import Comparison
from bot.ecosystems.kubernetes.targets.found import FoundTargets
from bot.ecosystems.kubernetes.tracing.fixes import Speller
from bot.ecosystems.kubernetes.tracing.tracer import Tracer
from bot.ecosystems.kubernetes.tracing.trials import Trials
from bot.ecosystems.kubernetes.verdicts.chart_upgrades import ChartUpgrades
from bot.ecosystems.kubernetes.verdicts.last_releases import LastReleases
from bot.ecosystems.kubernetes.verdicts.misspellings import takes_a_slip_for_a_removal
from bot.ecosystems.kubernetes.verdicts.reverts import Reverts
from bot.ecosystems.kubernetes.verdicts.switched_off import allowing_for_a_comment
from bot.ecosystems.kubernetes.verdicts.unsent import is_never_sent
from bot.files.workspace import Workspace
from bot.model import Change, Field, FieldEdit, Plan, Resource, Review, Side
from bot.model.inventory import Inventory
from bot.model.text import Splice
from bot.review.ecosystem import Ecosystem, Handover
from bot.review.placing import Place
from bot.review.proposal import Proposal
from bot.review.verdict import FileProblem, Placer, Verdict


class KubernetesEcosystem(Ecosystem):
    def __init__(self, proposal: Proposal) -> None:
        super().__init__(proposal)
        repository = proposal.base.contents.snapshot.repository
        self._index = Index(proposal.base.tools.cache, str(repository.folder.resolve()))
        sides = proposal.base, proposal.head
        self._repositories = Repositories(
            [side.contents for side in sides],
            proposal.changed,
            proposal.base.tools,
            lambda: [self._targets(side).workspace.plain for side in sides],
            lambda name: [
                unit.origins for side in sides if (unit := self._targets(side).units.get(name))
            ],
        )
        self._targets = cache(self._find_targets)
        self._comparison = Comparison(
            self._targets(proposal.base), self._targets(proposal.head), proposal.changed
        )
        self._last_releases = LastReleases(self._comparison, proposal.history)
        self._trials = Trials(self._comparison)
        self._tracer = Tracer(self._comparison, self._trials)
        self._speller = Speller(self._trials)
        self._untouched = cache(lambda: UntouchedTargets(self._comparison))

    def plan(self, base: Side, head: Side) -> Plan:
        return self._planner.plan(base, head)

    def take_over(self, handovers: Sequence[Handover]) -> None:
        workspaces = self._comparison.base.workspace, self._comparison.head.workspace
        self._comparison.include(units_of(handovers, *workspaces))

    def deployments(self, workspace: Workspace) -> KubernetesDeployments:
        return KubernetesDeployments(
            self._targets(workspace), self._comparison, self._untouched, self._last_releases
        )

    def file_problems(self, review: Review) -> Iterator[FileProblem]:
        broken = self._planner.unread_files.broken
        for failure in broken.values():
            assert failure.at
            message = (
                f"Applying this file will fail, because {failure.reason}. "
                "It could be read before this change. Mend this line."
            )
            yield FileProblem(UNREADABLE_MANIFEST, Place(failure.at), message)
        relaunched = self._upgrades.relaunched
        yield from self._planner.broken_targets.problems(self._tracer, broken, relaunched)
        yield from self._planner.variants.problems(self._tracer)

    def weigh(self, verdict: Verdict, review: Review, place: Placer) -> Verdict | None:
        if is_never_sent(verdict, review) or self._upgrades.comes_of_test_values(verdict, place):
            return None
        tried = self._planner.variants.weigh(verdict)
        if not (released := tried and self._last_releases.weigh(tried, review)):
            return None
        verdict = allowing_for_a_comment(released, review)
        if takes_a_slip_for_a_removal(verdict, review):
            return None
        if Reverts(review, self.proposal, self._trials, place).is_undoing(verdict):
            return verdict.as_revert()
        return self._upgrades.weigh(self._planner.broken_targets.weigh(verdict))

    def place(self, field: Field, change: Change[Resource]) -> Place | None:
        return self._tracer.place(field, change)

    def spell(
        self, resource: Resource, edits: Sequence[FieldEdit], earlier: object
    ) -> list[Splice] | None:
        return self._speller.spell(resource, edits)

    def inventory(self, plan: Plan) -> Inventory:
        return take_inventory(self._comparison.head, plan, self._planner.unread_files)

    def close(self) -> None:
        self._index.store()

    @cached_property
    def _planner(self) -> Planner:
        return Planner(self._comparison, self._last_releases)

    @cached_property
    def _upgrades(self) -> ChartUpgrades:
        return ChartUpgrades(self._planner.changes, self._comparison)

    def _find_targets(self, side: Workspace) -> FoundTargets:
        return FoundTargets(
            KubernetesWorkspace(
                side.contents,
                side.settings,
                side.scope,
                side.tools,
                self._index,
                self._repositories,
            )
        )


ECOSYSTEM = KubernetesEcosystem
