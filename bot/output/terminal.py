"""The report for a person at a terminal."""

from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from bot.model import Severity, code
from bot.model.causes import by_cause
from bot.model.report import Conclusion, Finding, Report
from bot.model.wording import CODE_SPAN, printable, split_lines
from bot.output.phrases import (
    cause_heading,
    changed_lines,
    headline,
    place,
    rollout_advice,
    skipped_files,
    unvalidated_kinds,
)

_SEVERITY_STYLES = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.NOTICE: "blue"}
_VERDICTS = {
    Conclusion.FAILURE: ("Fails", "red"),
    Conclusion.NEUTRAL: ("Passes", "yellow"),
    Conclusion.SUCCESS: ("Passes", "green"),
}
DIFF_STYLES = {"+": "green", "-": "red", " ": "dim", "!": "yellow"}
_MAX_WIDTH = 100


def open_console() -> Console:
    console = Console(highlight=False)
    console.width = min(console.width, _MAX_WIDTH)
    return console


def print_report(report: Report) -> None:
    console = open_console()
    for finding in report.findings:
        _print_finding(console, finding)
    print_list(console, "Rollout", rollout_advice(report))
    print_unchecked(console, [(code(gap.place), gap.reason) for gap in report.unchecked])
    print_list(
        console,
        "Suppressed",
        (f"{it.rule} at {code(f'{it.path}:{it.line}')}: {it.reason}" for it in report.suppressed),
    )
    print_list(console, "Skipped", filter(None, [skipped_files(report)]))
    print_list(console, "Not validated", filter(None, [unvalidated_kinds(report)]))
    verdict, style = _VERDICTS[report.conclusion]
    console.print(Text.assemble((f"{verdict}: ", f"bold {style}"), f"{headline(report)}."))
    if report.findings:
        console.print(
            f"For a rule's manual: wedgewatch explain {report.findings[0].rule}", style="dim"
        )


def print_heading(console: Console, finding: Finding) -> None:
    style = _SEVERITY_STYLES[finding.severity]
    title = Text.assemble(
        (f"{finding.severity}[{finding.rule}] ", f"bold {style}"),
        (printable(place(finding)), "bold"),
    )
    console.print(title, soft_wrap=True)


def _print_finding(console: Console, finding: Finding) -> None:
    print_heading(console, finding)
    print_prose(console, finding.message)
    for number, line in enumerate(split_lines(finding.excerpt), start=finding.line):
        console.print(Text.assemble((f"{number:>6} | ", "dim"), _source(line)), soft_wrap=True)
    if finding.fix:
        print_prose(console, f"Fix: {finding.fix.title}")
        for edit in finding.fix.edits:
            if edit.path != finding.path:
                print_prose(console, code(f"{edit.path}:{edit.line}"))
            for line in changed_lines(split_lines(edit.old_text), split_lines(edit.text)):
                text = Text(f"{line[0]:>6} | {_source(line[1:])}", DIFF_STYLES[line[0]])
                console.print(text, soft_wrap=True)
    console.print()


def print_list(console: Console, heading: str, items: Iterable[str]) -> None:
    if lines := list(items):
        console.print(heading, style="bold")
        for line in lines:
            print_prose(console, f"- {line}")
        console.print()


def print_unchecked(
    console: Console, entries: list[tuple[str, str]], most: int | None = None
) -> None:
    """Each entry is what goes unchecked, and why. `most` are shown for each cause."""
    if not entries:
        return
    console.print("Not checked", style="bold")
    for cause, group in by_cause(entries, lambda entry: entry[1]).items():
        print_prose(console, cause_heading(cause))
        for subject, reason in group[:most]:
            print_prose(console, f"- {subject}: {reason}", depth=2)
        if most and group[most:]:
            print_prose(console, f"- and {len(group) - most} more", depth=2)
    console.print()


def print_prose(console: Console, prose: str, depth: int = 1) -> None:
    text = Text(printable(" ".join(prose.splitlines())))
    text.highlight_regex(CODE_SPAN, "cyan")
    for line in text.wrap(console, console.width - 2 * depth, overflow="fold"):
        line.rstrip()
        console.print(Text("  " * depth) + line, soft_wrap=True)


def _source(line: str) -> str:
    return printable(line.expandtabs(4))
