"""The Plan for a person at a terminal."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from bot.model import PlanAction, code, code_list
from bot.model.report import Diff, Report
from bot.model.wording import printable
from bot.output import plan_phrases as phrases
from bot.output.terminal import DIFF_STYLES, open_console, print_prose, print_unchecked

_STYLES = {
    PlanAction.DELETE: "red",
    PlanAction.REPLACE: "magenta",
    PlanAction.UNKNOWN: "yellow",
    PlanAction.UPDATE: "blue",
    PlanAction.CREATE: "green",
}


def print_plan(report: Report) -> None:
    """The table comes last, where the eye is when the output ends."""
    console = open_console()
    for diff in report.diffs:
        _print_diff(console, diff)
    print_unchecked(console, [(code(gap.place), gap.reason) for gap in report.unchecked])
    columns, rows = phrases.table_of(report.tallies)
    table = Table(box=None, pad_edge=False)
    table.add_column("Environment", overflow="fold")
    for column in columns:
        table.add_column(column, justify="right", no_wrap=True)
    for places, counts in rows:
        name = f"Each of {code_list(places)}" if places[1:] else printable(places[0])
        table.add_row(Text(name), *counts)
    if rows:
        console.print(table, "")
    console.print(f"Plan: {phrases.plan_headline(report)}.", style="bold")
    if hint := phrases.review_hint(report):
        print_prose(console, hint, depth=0)


def _print_diff(console: Console, diff: Diff) -> None:
    where = ", ".join(phrases.named_places(diff)) or f"{len(diff.places):,} places"
    title = Text.assemble(
        (f"{phrases.VERBS[diff.action]} ", f"bold {_STYLES[diff.action]}"),
        (printable(diff.resources[0][0]), "bold"),
        printable(f"{phrases.others_of(diff)} in {where}"),
    )
    console.print(title, soft_wrap=True)
    if diff.reason:
        print_prose(console, phrases.sentence(diff.reason))
    for places, labels in phrases.by_places(diff).items():
        names = code_list(labels) if diff.is_routine else ", ".join(map(code, labels))
        print_prose(console, f"{names} in {', '.join(map(code, places))}")
    lines = [Text(f"  {line}", DIFF_STYLES[line[0]]) for line in diff.lines]
    console.print(Text("\n").join([*lines, Text()]), soft_wrap=True)
