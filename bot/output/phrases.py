"""Wording that the reports share. Backticks mark code."""

from collections import Counter
from collections.abc import Iterable

from bot.model import BumpPolicy, ChartBump, Severity, When, code, code_list
from bot.model.causes import Cause
from bot.model.report import Finding, Report
from bot.model.text import Edit
from bot.model.wording import split_lines

WHEN = {
    When.BEFORE_MERGE: "Before the merge",
    When.BEFORE_APPLY: "Before applying",
    When.AFTER_APPLY: "After applying",
}


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def headline(report: Report) -> str:
    counts = Counter(finding.severity for finding in report.findings)
    parts = [counted(counts[it], it) for it in Severity if counts[it]]
    if not (parts or report.targets or report.unchecked):
        return "Only skipped files changed" if report.skipped else "No infrastructure changes"
    unchecked = [f"{len(report.unchecked)} unchecked"] if report.unchecked else []
    due = sum(not chart.done for chart in report.charts)
    otherwise = f"{counted(due, 'chart bump')} due" if due else "No findings"
    return ", ".join([*(parts or [otherwise]), *unchecked])


def cause_heading(cause: Cause) -> str:
    return f"{cause.title} ({code(cause.id)}). {cause.remedy}"


def skipped_files(report: Report) -> str:
    return f"The settings skip {code_list(report.skipped)}." if report.skipped else ""


def unvalidated_kinds(report: Report) -> str:
    kinds = code_list(report.without_schema)
    return f"No schema is at hand for {kinds}, so their fields are not validated." if kinds else ""


def place(finding: Finding) -> str:
    return f"{finding.path}:{finding.line}" + (" (in base)" if finding.in_base else "")


def chart_advice(chart: ChartBump) -> str:
    name, needed = code(chart.chart), code(chart.to_version)
    why = f"a {chart.bump} bump from {code(chart.from_version)}, because {'; '.join(chart.reasons)}"
    if chart.done:
        return f"{name} has the version it needs, {needed} or later."
    if chart.policy is BumpPolicy.AT_RELEASE:
        return f"The next release of {name} needs at least {needed}: {why}."
    return f"Bump {name} to {needed}: {why}."


def restart_advice(report: Report) -> list[str]:
    return [f"The pods of {code_list(report.restarts)} will restart."] if report.restarts else []


def rollout_advice(report: Report) -> list[str]:
    steps = [
        f"{WHEN[it.when]}: {it.text}" + (f" {code(it.command)}" if it.command else "")
        for it in report.steps
    ]
    return [*map(chart_advice, report.charts), *steps, *restart_advice(report)]


def unified_diff(edits: Iterable[Edit]) -> list[str]:
    """A patch without context lines, which might hold a neighbouring secret."""
    lines: list[str] = []
    path, growth = None, 0
    for edit in edits:
        if edit.path != path:
            path, growth = edit.path, 0
            lines += [f"--- a/{path}", f"+++ b/{path}"]
        old, new = split_lines(edit.old_text), split_lines(edit.text)
        lines.append(f"@@ -{edit.line},{len(old)} +{edit.line + growth},{len(new)} @@")
        lines += changed_lines(old, new)
        growth += len(new) - len(old)
    return lines


def changed_lines(old: list[str], new: list[str]) -> list[str]:
    """Lines marked with `-` and `+`, and with a space for a neighbour that an insertion repeats."""
    if old == new[: len(old)]:
        return [*(f" {it}" for it in old), *(f"+{it}" for it in new[len(old) :])]
    return [*(f"-{it}" for it in old), *(f"+{it}" for it in new)]
