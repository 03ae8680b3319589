"""Operators' code, as the core sees it."""

from collections import Counter

from bot.cluster.actions import planned
from bot.ecosystems.operators.doubts import unread_edits
from bot.ecosystems.operators.files import may_be_operator
from bot.ecosystems.operators.reader import read_operator
from bot.files.failures import Reading, Unreadable, Unsupported
from bot.files.workspace import Workspace
from bot.model import Plan, Side
from bot.model.inventory import FoundTarget, Inventory, Omission
from bot.review.ecosystem import Ecosystem
from bot.review.pairing import pair
from bot.review.unread import UnreadFiles


class Operators(Ecosystem):
    def plan(self, base: Side, head: Side) -> Plan:
        proposal = self.proposal
        before, after = self._read(proposal.base), self._read(proposal.head)
        unread = UnreadFiles(before, after)
        paired = pair(before.resources, after.resources)
        changes = [change for change in paired if not unread.may_hide(change)]
        doubts = unread_edits(proposal.base, proposal.head, proposal.changed, after.failures)
        return Plan(
            changes,
            list(filter(None, (planned(change, head) for change in changes))),
            unchecked=[*unread.unchecked(), *doubts],
            read={obj.source.path: frozenset() for obj in (*before.resources, *after.resources)},
            unread=frozenset(unread.failures),
        )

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
