"""Wording that the Plan's three forms share."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from bot.model import PlanAction
from bot.model.report import Diff, Report, Tally
from bot.output.phrases import headline

DONE = {
    PlanAction.CREATE: "Created",
    PlanAction.UPDATE: "Updated",
    PlanAction.REPLACE: "Replaced",
    PlanAction.DELETE: "Deleted",
    PlanAction.UNKNOWN: "Unknown",
}
VERBS = {action: action.capitalize() for action in PlanAction} | {PlanAction.UNKNOWN: "Unknown:"}

_MAX_SINGLE_ROWS = 12
_MAX_NAMED_PLACES = 3


def plan_headline(report: Report) -> str:
    totals = sum((Counter(tally.actions) for tally in report.tallies), Counter[PlanAction]())
    parts = [f"{totals[it]:,} {DONE[it].lower()}" for it in PlanAction if totals[it]]
    nothing = "Nothing changes in what was checked" if report.unchecked else "Nothing changes"
    return ", ".join(parts) or nothing


def table_of(tallies: Sequence[Tally]) -> tuple[list[str], list[tuple[list[str], list[str]]]]:
    """The columns, and each row's places and counts. In a long table, equal rows become one."""
    is_unsure = any(PlanAction.UNKNOWN in tally.actions for tally in tallies)
    actions = [action for action in DONE if is_unsure or action is not PlanAction.UNKNOWN]
    rows: dict[tuple[str, tuple[str, ...]], list[str]] = defaultdict(list)
    for tally in tallies:
        counts = (*(tally.actions.get(action, 0) for action in actions), tally.restarted)
        own = tally.place if len(tallies) <= _MAX_SINGLE_ROWS else ""
        rows[own, tuple(f"{count:,}" if count else "" for count in counts)].append(tally.place)
    columns = [*(DONE[action] for action in actions), "Restarted"]
    return columns, [(places, list(counts)) for (_, counts), places in rows.items()]


def others_of(diff: Diff) -> str:
    """What follows the first Resource's label in a title."""
    return f" and {len(diff.resources) - 1:,} more" if diff.resources[1:] else ""


def named_places(diff: Diff) -> list[str]:
    """Those that fit into a title."""
    return diff.places if len(diff.places) <= _MAX_NAMED_PLACES else []


def by_places(diff: Diff) -> dict[tuple[str, ...], list[str]]:
    """Which Resources are where, unless the title says it all."""
    groups: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for label, places in diff.resources if diff.resources[1:] or not named_places(diff) else ():
        groups[places].append(label)
    return groups


def sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}." if clause else ""


def review_hint(report: Report) -> str:
    """A Plan that looks fine may still be refused."""
    return f"{headline(report)}: see `wedgewatch review`." if report.findings else ""
