"""The report for GitHub Actions: workflow commands that annotate lines, and the job summary."""

import os
from pathlib import Path

from bot.model.report import Finding, Report, Severity
from bot.model.wording import printable
from bot.output.markdown import Links, render_manuals, render_markdown
from bot.output.phrases import headline, place, unified_diff

MAX_SUMMARY_BYTES = 2**20
"""For one step. GitHub drops a larger summary whole."""

_IN_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_MESSAGE_ESCAPES = str.maketrans(_IN_MESSAGE)
_PROPERTY_ESCAPES = str.maketrans(_IN_MESSAGE | {":": "%3A", ",": "%2C"})


def render_annotations(report: Report) -> str:
    """Each line with the change's text is a command, or the runner would look in it for one."""
    unchecked = (
        _command(
            Severity.WARNING,
            [f"{it.place}: {it.reason}"],
            file=it.path,
            **({"line": str(it.line)} if it.line else {}),
            title="wedgewatch: not checked",
        )
        for it in report.unchecked
        if it.is_new
    )
    warnings = (_command(Severity.WARNING, [it], title="wedgewatch") for it in report.warnings)
    return "\n".join(
        [*warnings, *map(_annotation, report.findings), *unchecked, f"{headline(report)}."]
    )


def append_job_summary(report: Report) -> None:
    """Outside a workflow there is no such file, and nothing is written."""
    if not (name := os.environ.get("GITHUB_STEP_SUMMARY")):
        return
    server, repository = (os.environ.get(f"GITHUB_{it}") for it in ("SERVER_URL", "REPOSITORY"))
    links = Links(f"{server}/{repository}/blob" if server and repository and report.head else "")
    manuals = (
        f"\n<details><summary>About these rules</summary>\n\n{render_manuals(report.manuals)}\n"
        "</details>\n"
        if report.manuals
        else ""
    )
    with Path(name).open("a", encoding="utf-8", errors="replace") as file:
        room = MAX_SUMMARY_BYTES - file.tell() - len(manuals.encode())
        file.write(render_markdown(report, links, room) + manuals)


def _annotation(finding: Finding) -> str:
    # The log shows the message alone, so that names the place too.
    lines = [f"{place(finding)}: {finding.message}"]
    if finding.fix:
        lines += ["", f"Fix: {finding.fix.title}.", *unified_diff(finding.fix.edits)]
    span = {} if finding.in_base else {"line": finding.line, "endLine": finding.end_line}
    title = f"wedgewatch: {finding.rule}"
    return _command(finding.severity, lines, file=finding.path, **span, title=title)


def _command(level: Severity, lines: list[str], **properties: object) -> str:
    message = "\n".join(printable(it.expandtabs(4)) for it in lines).translate(_MESSAGE_ESCAPES)
    pairs = (f"{key}={str(it).translate(_PROPERTY_ESCAPES)}" for key, it in properties.items())
    return f"::{level} {','.join(pairs)}::{message}"
