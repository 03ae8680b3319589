"""A whole ecosystem: zone files, in which each line is `name type value`."""

from dataclasses import dataclass

from bot.model import Applier, Found, Plan, Planned, Resource, Target
from bot.model.environment import Deployments
from bot.model.text import Span, Splice
from bot.review.ecosystem import Ecosystem
from bot.review.pairing import pair


@dataclass(frozen=True)
class Line:
    span: Span

    @property
    def path(self):
        return self.span.file.path

    def extent(self):
        return self.span

    def locate(self, address, earlier=None):
        return self.span

    def literal(self, address):
        return None

    def spell(self, edits, earlier=None):
        (edit,) = edits
        record = edit.field.resource
        return [Splice(self.span, f"{record.name} {record.type} {edit.value}")]


def records_in(workspace, paths):
    for file in workspace.contents.texts(path for path in paths if path.endswith(".zone")).values():
        for number, line in enumerate(file.text.splitlines(), start=1):
            if line and not line.startswith(";"):
                name, type_, value = line.split()
                start = file.start_of(number)
                source = Line(Span(file, start, start + len(line)))
                target = Target(file.path, Applier("nsupdate"))
                yield Resource(type_, name, {"value": value}, source, target)


class Zones(Deployments):
    def __init__(self, workspace):
        self._records = list(records_in(workspace, workspace.contents.blob_ids))

    def find(self, question):
        return Found([record for record in self._records if record.type == question.type])


class Dns(Ecosystem):
    def plan(self, base, head):
        proposal = self.proposal
        changes = pair(
            *(records_in(side, proposal.changed) for side in (proposal.base, proposal.head))
        )
        return Plan(
            changes,
            [Planned.plainly(change) for change in changes if change.is_edit],
            read={path: frozenset() for path in proposal.changed if path.endswith(".zone")},
        )

    def deployments(self, workspace):
        return Zones(workspace)


ECOSYSTEM = Dns
