"""Joins the ecosystems' Plans, and words the result for the Report."""

from collections import defaultdict
from collections.abc import Collection

from bot.model import Plan, PlanAction, Planned
from bot.model.report import PlanEntry
from bot.review.unread import by_reason


def joined(plans: Collection[Plan]) -> Plan:
    read: dict[str, frozenset[str]] = defaultdict(frozenset)
    for plan in plans:
        for path, targets in plan.read.items():
            read[path] |= targets
    left = unclaimed(plans)
    return Plan(
        changes=[change for plan in plans for change in plan.changes],
        entries=[entry for plan in plans for entry in plan.entries],
        unchecked=[
            *dict.fromkeys(gap for plan in plans for gap in plan.unchecked),
            *by_reason(left),
        ],
        read=dict(read),
        unread=frozenset(left).union(*(plan.unread for plan in plans)),
        targets=frozenset[str]().union(*(plan.targets for plan in plans)),
    )


def unclaimed(plans: Collection[Plan]) -> dict[str, str]:
    """The files that look like infrastructure and that no ecosystem took, each with the reason."""
    taken = {path for plan in plans for path in (*plan.read, *plan.unread)}
    reasons = {path: reason for plan in plans for path, reason in plan.unclaimed.items()}
    return {path: reason for path, reason in reasons.items() if path not in taken}


def worded(plan: Plan) -> tuple[PlanEntry, ...]:
    """What happens alike in several Targets is one entry. The gravest come first."""
    groups: dict[tuple[PlanAction, str, tuple[str, ...], str], list[Planned]] = defaultdict(list)
    for entry in plan.entries:
        groups[entry.action, entry.change.resource.label, entry.fields, entry.reason].append(entry)
    entries = []
    for (action, label, fields, reason), group in groups.items():
        resources = [entry.change.resource for entry in group]
        targets = {resource.target.name for resource in resources}
        environments = {resource.environment_name for resource in resources} - {""}
        paths = {path for entry in group for path in plan.files_behind(entry)}
        entries.append(
            PlanEntry(
                resource=label,
                action=action,
                targets=tuple(sorted(targets)),
                environments=tuple(sorted(environments)),
                fields=fields,
                reason=reason,
                paths=tuple(sorted(paths)),
            )
        )
    order = list(PlanAction)
    entries.sort(key=lambda entry: (order.index(entry.action), entry.resource, entry.targets))
    return tuple(entries)
