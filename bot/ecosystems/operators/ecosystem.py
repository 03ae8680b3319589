"""Operators' code, as the core sees it."""

from collections import Counter

from bot.cluster.actions import planned
from bot.ecosystems.operators.deployments import OperatorDeployments
from bot.ecosystems.operators.doubts import compare_files, is_only_laid_out_anew
from bot.ecosystems.operators.files import may_be_operator
from bot.ecosystems.operators.reader import read_operator
from bot.files.failures import Reading, Unreadable, Unsupported
from bot.files.workspace import Workspace
from bot.languages.fixed_place import FixedPlace
from bot.model import Applier, Change, Plan, PlanAction, Planned, Resource, Side, Target
from bot.model.environment import Deployments
from bot.model.inventory import FoundTarget, Inventory, Omission
from bot.model.text import TextFile
from bot.review.ecosystem import Ecosystem
from bot.review.pairing import pair
from bot.review.unread import UnreadFiles

_MAY_LIVE_ON = "code that cannot be read may still build it"


class Operators(Ecosystem):
    def plan(self, base: Side, head: Side) -> Plan:
        proposal = self.proposal
        before, after = self._read(proposal.base), self._read(proposal.head)
        unread = UnreadFiles(before, after)
        paired = pair(before.resources, after.resources)
        changes = [change for change in paired if not unread.may_hide(change)]
        compared = compare_files(proposal.base, proposal.head, proposal.changed, after.failures)
        unchecked = [*unread.unchecked(), *compared.unchecked]
        entries = planned((change for change in changes if change.is_edit), base, head)
        hidden = (change for change in paired if unread.may_hide(change))
        entries += (Planned(change, PlanAction.UNKNOWN, _MAY_LIVE_ON) for change in hidden)
        read = dict.fromkeys(compared.followed, frozenset[str]())
        told = {gap.path for gap in unchecked}.union(
            *map(Plan(read=read).files_behind, entries), unread.failures
        )
        if others := sorted(filter(self._has_other_code, read.keys() - told)):
            entries.append(entry := self._rest_of_the_code(others[0]))
            read |= dict.fromkeys(others, frozenset([entry.change.resource.target.name]))
        return Plan(changes, entries, unchecked, read, frozenset(unread.failures))

    def deployments(self, workspace: Workspace) -> Deployments:
        return OperatorDeployments(workspace)

    def _has_other_code(self, path: str) -> bool:
        return not is_only_laid_out_anew(path, self.proposal.base, self.proposal.head)

    def _rest_of_the_code(self, path: str) -> Planned:
        """Equal objects do not show that the operator applies them as it did."""
        target = Target(path, Applier("operator"), environment=frozenset(), is_program=True)
        code = Resource("operator", "code", {}, FixedPlace(TextFile(path, "").at(0)), target)
        reason = "no object is seen to differ, but when and whether each is applied is not followed"
        return Planned(Change(code, code), PlanAction.UNKNOWN, reason)

    def inventory(self, plan: Plan) -> Inventory:
        counts = Counter(change.resource.target for change in plan.changes)
        return Inventory(
            tuple(
                FoundTarget(target.name, "operator code", target.name, target.applier, count)
                for target, count in counts.items()
            ),
            tuple(Omission(gap.path, gap.reason) for gap in plan.unchecked),
        )

    def _read(self, side: Workspace) -> Reading:
        reading, contents = Reading(), side.contents
        paths = sorted(filter(side.scope.includes, filter(may_be_operator, self.proposal.changed)))
        for path in contents.links.intersection(paths):
            reading.failures[path] = Unsupported("the link leads to no file in the repository")
        for path, blob in contents.read(filter(contents.has, paths)):
            try:
                reading.resources += read_operator(contents.real(path), blob, contents)
            except Unreadable as error:
                reading.failures[contents.real(path)] = error
        return reading


ECOSYSTEM = Operators
