"""The Plan in Markdown, in as much detail as there is room for."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from bot.model import PlanAction, code, code_list
from bot.model.report import Diff, Report, Tally
from bot.output.escaping import fenced, html_code, prose, size_of
from bot.output.plan_phrases import (
    DONE,
    VERBS,
    by_places,
    named_places,
    others_of,
    plan_headline,
    sentence,
    table_of,
)

_ICONS = {PlanAction.DELETE: "🔴 ", PlanAction.REPLACE: "🟠 "}
_FEWER_LINES = (40, 10)
_REST = "`wedgewatch plan` shows it all."


def render_plan(report: Report, max_bytes: int = 2**62) -> str:
    if not report.tallies:
        return ""
    heading = f"#### Plan: {plan_headline(report)}"
    texts = ("\n\n".join([heading, *parts]) for parts in _with_less_and_less(report))
    return next((text for text in texts if size_of(text) <= max_bytes), heading)


def _with_less_and_less(report: Report) -> Iterator[list[str]]:
    table, diffs = _table(report.tallies), report.diffs
    yield [table, *(_folded(diff, len(diff.lines)) for diff in diffs)]
    for most in _FEWER_LINES:
        note = f"To fit here, each diff is cut to {most} lines. {_REST}"
        yield [table, *(_folded(diff, most) for diff in diffs), note]
    # The gravest come first, and keep their diffs longest.
    kept = len(diffs)
    while kept := kept // 2:
        note = f"To fit here, diffs are cut or left out. {_REST}"
        folded = (_folded(diff, _FEWER_LINES[-1]) for diff in diffs[:kept])
        yield [table, *folded, _listed(diffs[kept:], DONE), note]
    yield [table, _listed(diffs, DONE), f"To fit here, the diffs are left out. {_REST}"]
    note = f"To fit here, resources are counted by kind. {_REST}"
    for named in (_ICONS, ()):
        yield [table, _listed(diffs, named), note]
        yield [_listed(diffs, named), note]
    yield [f"There is no room for more here. {_REST}"]


def _table(tallies: Sequence[Tally]) -> str:
    columns, rows = table_of(tallies)
    cells = [["Environment", *columns], ["---", *["--:"] * len(columns)]]
    for places, counts in rows:
        name = ("Each of " if places[1:] else "") + code_list(places)
        cells.append([name.replace("|", "\\|"), *counts])
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def _folded(diff: Diff, most: int) -> str:
    where = ", ".join(map(html_code, named_places(diff))) or f"{len(diff.places):,} places"
    subject = html_code(diff.resources[0][0]) + others_of(diff)
    icon = "" if diff.is_routine else _ICONS.get(diff.action, "")
    title = f"{icon}{VERBS[diff.action]} {subject} in {where}"
    listing = (f"- {_all(labels)} in {_all(places)}" for places, labels in by_places(diff).items())
    lines = list(diff.lines[:most])
    lines += [f"! {len(diff.lines) - most} more lines"] if diff.lines[most:] else []
    parts = (prose(sentence(diff.reason)), "\n".join(listing), lines and fenced(lines, "diff"))
    body = "\n\n".join(part for part in parts if part)
    return f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def _listed(diffs: Iterable[Diff], named: Collection[PlanAction]) -> str:
    """A line for each action. Where that is not `named`, it counts each kind."""
    labels: dict[PlanAction, set[str]] = defaultdict(set)
    for diff in diffs:
        labels[diff.action].update(label for label, _ in diff.resources)
    lines = []
    for action in (action for action in PlanAction if action in labels):
        kinds = Counter(label.partition(" ")[0] for label in sorted(labels[action]))
        counts = ", ".join(f"{count:,} {code(kind)}" for kind, count in kinds.items())
        shown = _all(sorted(labels[action])) if action in named else counts
        lines.append(f"- **{DONE[action]}:** {shown}")
    return "\n".join(lines)


def _all(names: Iterable[str]) -> str:
    return ", ".join(map(code, names))
