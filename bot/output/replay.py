"""A Replay for a person at a terminal, or as JSON."""

import json

from rich.console import Console
from rich.table import Table
from rich.text import Text

from bot.model import Severity, code
from bot.model.replay import Replay
from bot.model.wording import printable
from bot.output.as_json import SCHEMA, report_data
from bot.output.phrases import counted
from bot.output.terminal import open_console, print_heading, print_list, print_prose

_MAX_REASONS = 10


def replay_json(replay: Replay) -> str:
    document = {
        "schema": SCHEMA,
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


def print_replay(replay: Replay) -> None:
    console = open_console()
    for change in (it for it in replay.changes if it.report.findings):
        title = printable(f"{change.commit[:9]} {change.date} {change.subject}")
        console.print(Text(title, "bold underline"), soft_wrap=True)
        for finding in change.report.findings:
            print_heading(console, finding)
            print_prose(console, finding.message)
        console.print()
    _print_rules(console, replay)
    reasons = replay.unchecked_reasons.most_common(_MAX_REASONS)
    print_list(
        console,
        "Most often not checked",
        (f"{counted(count, 'time')}: {it}" for it, count in reasons),
    )
    print_list(console, "Not reviewed", (f"{code(it[:9])}: {why}" for it, why in replay.failures))
    console.print(
        f"Of {counted(len(replay.changes), 'infrastructure change')}, {replay.blocked} would have "
        f"been blocked and {replay.commented} commented on. {replay.fully_checked} would have been "
        f"fully checked. {replay.unchecked_targets} of {counted(replay.targets, 'Target')} went "
        "unchecked, wholly or in part."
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
