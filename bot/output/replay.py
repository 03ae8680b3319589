"""A Replay for a person at a terminal, or as JSON."""

import json

from rich.console import Console
from rich.table import Table
from rich.text import Text

from bot.model import Severity, code
from bot.model.replay import PastChange, Replay
from bot.model.wording import printable
from bot.output.as_json import SCHEMA, report_data
from bot.output.phrases import counted, headline
from bot.output.terminal import print_heading, print_list, print_prose, print_unchecked

_MAX_TARGETS_A_CAUSE = 10


def replay_json(replay: Replay) -> str:
    document = {
        "schema": SCHEMA,
        "branch": replay.branch,
        "interrupted": replay.is_interrupted,
        "blocked": replay.blocked,
        "commented": replay.commented,
        "fully_checked": replay.fully_checked,
        "targets": replay.targets,
        "unchecked_targets": replay.unchecked_targets,
        "rules": replay.by_rule,
        "changes": [
            {
                "commit": it.commit,
                "date": it.date,
                "subject": it.subject,
                "report": report_data(it.report),
            }
            for it in replay.changes
        ],
        "failures": [{"commit": commit, "reason": reason} for commit, reason in replay.failures],
    }
    return json.dumps(document, indent=2)


def print_change(console: Console, change: PastChange) -> None:
    """One line, unless it has findings."""
    title = printable(f"{change.commit[:9]} {change.date} {change.subject}")
    style = "bold underline" if change.report.findings else ""
    line = Text.assemble((title, style), (f"  {headline(change.report)}", "dim"))
    console.print(line, soft_wrap=True)
    for finding in change.report.findings:
        print_heading(console, finding)
        print_prose(console, finding.message)
    if change.report.findings:
        console.print()


def print_totals(console: Console, replay: Replay) -> None:
    console.print()
    _print_rules(console, replay)
    gaps = [
        (f"{code(it.target)}, in {counted(it.changes, 'change')}", it.reason) for it in replay.gaps
    ]
    print_unchecked(console, gaps, _MAX_TARGETS_A_CAUSE)
    print_list(console, "Not reviewed", (f"{code(it[:9])}: {why}" for it, why in replay.failures))
    console.print(
        f"Branch {printable(replay.branch)}. "
        f"Of {counted(len(replay.changes), 'infrastructure change')}, "
        f"{replay.blocked} would have been blocked and {replay.commented} commented on. "
        f"{replay.fully_checked} would have been fully checked. {replay.unchecked_targets} of "
        f"{counted(replay.targets, 'Target')} went unchecked, wholly or in part.",
        markup=False,
    )


def _print_rules(console: Console, replay: Replay) -> None:
    table = Table("Rule", box=None, pad_edge=False)
    for severity in Severity:
        table.add_column(f"{severity.capitalize()}s", justify="right")
    for rule, counts in replay.by_rule.items():
        table.add_row(Text(rule), *(str(counts[it] or "") for it in Severity))
    if table.rows:
        console.print(table, end="\n")
        console.print()
