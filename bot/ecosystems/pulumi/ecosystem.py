"""Pulumi, as the core sees it."""

from collections.abc import Iterator
from functools import cached_property

from bot.ecosystems.pulumi.deployments import PulumiDeployments
from bot.ecosystems.pulumi.inventory import take_inventory
from bot.ecosystems.pulumi.planning.entries import Entries
from bot.ecosystems.pulumi.planning.pairing import PairedPrograms, pair_programs
from bot.ecosystems.pulumi.reading.declarations import Declarations, Programs
from bot.ecosystems.pulumi.reading.reader import read_programs
from bot.files.failures import Reading
from bot.files.workspace import Workspace
from bot.languages.programs.doubts import as_unchecked
from bot.model import Plan, Planned, PulumiResource, Reach, Review, Side
from bot.model.environment import Deployments
from bot.model.inventory import Inventory
from bot.model.pulumi.resources import HELM_INSTALL, OPTIONS
from bot.review.ecosystem import Ecosystem, Handover
from bot.review.placing import Place
from bot.review.unread import UnreadFiles
from bot.review.verdict import Placer, Verdict


class Pulumi(Ecosystem):
    def plan(self, base: Side, head: Side) -> Plan:
        programs, paired = self._programs, self._paired
        return Plan(
            paired.changes,
            self._entries,
            unchecked=[*self._unread.unchecked(), *as_unchecked(paired.doubts)],
            read=programs.read,
            unread=frozenset({*self._unread.failures, *programs.unread}),
        )

    def handovers(self) -> Iterator[Handover]:
        read = self._programs.read
        for entry in self._entries:
            after = entry.change.after
            if not (isinstance(after, PulumiResource) and HELM_INSTALL.fullmatch(after.type)):
                continue
            has_new_inputs = any(not name.startswith(OPTIONS) for name in entry.fields)
            if after.reach is not Reach.NEVER and (has_new_inputs or not entry.change.before):
                paths = frozenset(path for path in read if after.target.name in read[path])
                yield Handover("kubernetes", entry.change, paths)

    def deployments(self, workspace: Workspace) -> Deployments:
        proposal, programs = self.proposal, self._programs
        read = {proposal.base: programs.base, proposal.head: programs.head}
        return PulumiDeployments(read.get(workspace) or Declarations(), workspace)

    def weigh(self, verdict: Verdict, review: Review, place: Placer) -> Verdict:
        problem = verdict.error
        is_own = problem and isinstance(problem.at.resource, PulumiResource)
        is_revert = problem and is_own and self._restores_a_line(place(problem))
        return verdict.as_revert() if is_revert else verdict

    def inventory(self, plan: Plan) -> Inventory:
        return take_inventory(self._programs.head, plan, self.proposal.head)

    @cached_property
    def _programs(self) -> Programs:
        return read_programs(self.proposal.base, self.proposal.head, self.proposal.changed)

    @cached_property
    def _paired(self) -> PairedPrograms:
        return pair_programs(self._programs)

    @cached_property
    def _entries(self) -> list[Planned]:
        return Entries(self._programs, self._paired).all()

    @cached_property
    def _unread(self) -> UnreadFiles:
        base, head = self._programs.base, self._programs.head
        return UnreadFiles(Reading(failures=base.failures), Reading(failures=head.failures))

    def _restores_a_line(self, place: Place) -> bool:
        """A program is not followed again at an earlier commit, so its edited line has to tell."""
        file, number = place.span.file, place.span.line
        line = file.lines(number, number).split()
        current = self.proposal.base.contents.text(file.path)
        earlier = self.proposal.earlier_versions(file.path, 1)
        texts = [
            current.text if current else "",
            *(blob.data.decode(errors="replace") for blob in earlier),
        ]
        is_in = [line in map(str.split, text.splitlines()) for text in texts]
        return not place.in_base and is_in == [False, True]


ECOSYSTEM = Pulumi
