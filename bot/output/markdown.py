"""The report in Markdown: for the command line, the check run and the summary comment."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import quote

from bot.model import Severity, Step, When, code, code_list
from bot.model.causes import by_cause
from bot.model.report import Conclusion, Finding, Manual, Report
from bot.model.text import Edit
from bot.model.wording import split_lines
from bot.output.escaping import fenced, prose, size_of
from bot.output.phrases import (
    WHEN,
    cause_heading,
    chart_advice,
    counted,
    headline,
    restart_advice,
    skipped_files,
    unified_diff,
    unvalidated_kinds,
)
from bot.output.plan_markdown import render_plan
from bot.output.plan_phrases import plan_headline, review_hint

ICONS = {Severity.ERROR: "❌", Severity.WARNING: "⚠️", Severity.NOTICE: "💡"}

_CONCLUSION_ICONS = {Conclusion.FAILURE: "❌", Conclusion.NEUTRAL: "⚪", Conclusion.SUCCESS: "✅"}
_MAX_PATCH_CHARS = 4_000
_ROOM_FOR_OMISSIONS = 200


@dataclass(frozen=True)
class Links:
    files: str = ""
    """The address of a commit's file, less the commit and the path."""
    manuals: str = ""
    """The page that holds the manuals of the rules that fired."""

    def rule(self, rule: str) -> str:
        target = f"{self.manuals}#user-content-{quote(rule)}"
        return f"[{code(rule)}]({target})" if self.manuals else code(rule)

    def place(self, finding: Finding, report: Report) -> str:
        text = code(f"{finding.path}:{finding.line}")
        commit = report.base if finding.in_base else report.head
        target = f"{self.files}/{commit}/{quote(finding.path)}#L{finding.line}"
        return f"[{text}]({target})" if self.files else text


def render_markdown(
    report: Report,
    links: Links | None = None,
    max_bytes: int = 2**62,
    inline: Collection[str] = (),
    title: str | None = None,
    has_plan: bool = True,
) -> str:
    """The whole report, worst first. `inline` holds the fingerprints that have a comment."""
    findings = [
        _finding(it, report, links or Links(), it.fingerprint in inline) for it in report.findings
    ]
    sections = [
        _Section("", "warning", [f"> ⚠️ {prose(it)}\n" for it in report.warnings]),
        _Section("", "finding", findings),
        _Section("#### Rollout", "step", list(_rollout(report))),
        _Section("#### Not checked", "path", list(_unchecked(report))),
        _Section(
            "#### Suppressed",
            "suppression",
            [
                f"- {code(it.rule)} at {code(f'{it.path}:{it.line}')}: {code(it.reason)}"
                for it in report.suppressed
            ],
        ),
    ]
    title = title or heading(_icon(report), headline(report))
    reviewed = f"Reviewed {code_list(report.targets)}." if report.targets else ""
    reviewed = " ".join(filter(None, [reviewed, skipped_files(report), unvalidated_kinds(report)]))
    room = max_bytes - size_of(title + reviewed) - _ROOM_FOR_OMISSIONS * len(sections)
    plan = render_plan(report, room) if has_plan else ""
    # Findings come first, but never take all the room.
    texts = _fitted(sections, room - min(size_of(plan), room // 3))
    if size_of(plan) > (left := room - sum(map(size_of, texts))):
        plan = render_plan(report, left) if has_plan else ""
    return "\n\n".join(filter(None, [title, *texts, plan, reviewed])) + "\n"


def plan_document(report: Report) -> str:
    """The Plan alone, with what it lacks."""
    plan = render_plan(report) or f"#### Plan: {plan_headline(report)}"
    unchecked = _Section("#### Not checked", "path", list(_unchecked(report))).render(2**62)
    return "\n\n".join(filter(None, [plan, unchecked, review_hint(report)])) + "\n"


def _unchecked(report: Report) -> Iterator[str]:
    for cause, gaps in by_cause(report.unchecked, lambda gap: gap.reason).items():
        first, *others = (f"  - {code(gap.place)}: {prose(gap.reason)}" for gap in gaps)
        yield from (f"- {prose(cause_heading(cause))}\n{first}", *others)


def heading(icon: str, text: str) -> str:
    return f"### {icon} wedgewatch: {text}"


def _icon(report: Report) -> str:
    """The settings may let an error pass, which earns it no tick."""
    has_errors = any(finding.severity is Severity.ERROR for finding in report.findings)
    if has_errors and report.conclusion is not Conclusion.FAILURE:
        return ICONS[Severity.WARNING]
    return _CONCLUSION_ICONS[report.conclusion]


def render_manuals(manuals: Iterable[Manual]) -> str:
    pages = (
        f'### <a name="{it.rule}"></a>{it.rule}\n\n{it.summary}\n\n{it.text}\n' for it in manuals
    )
    return "\n".join(pages)


def patch_block(title: str, edits: Iterable[Edit]) -> str:
    block = fenced([re.sub("[\r\n]", " ", line) for line in unified_diff(edits)], "diff")
    if len(block) > _MAX_PATCH_CHARS:
        return f"Fix: {prose(title)}. `wedgewatch review` shows the patch, which is long."
    return f"Fix: {prose(title)}.\n\n{block}"


@dataclass(frozen=True)
class _Section:
    heading: str
    noun: str
    items: list[str]

    def render(self, room: int) -> str:
        kept: list[str] = []
        for item in self.items:
            room -= size_of(item) + 1
            if room < 0:
                left_out = counted(len(self.items) - len(kept), f"more {self.noun}")
                kept.append(f"\n… and {left_out}. `wedgewatch review` lists them all.")
                break
            kept.append(item)
        return f"{self.heading}\n\n{chr(10).join(kept)}".strip() if kept else ""


def _fitted(sections: list[_Section], room: int) -> list[str]:
    """Small sections take their room first, so that many findings cannot push out the rollout."""
    texts = {}
    by_size = sorted(enumerate(sections), key=lambda it: sum(map(len, it[1].items)))
    for done, (index, section) in enumerate(by_size):
        texts[index] = section.render(room // (len(sections) - done))
        room -= size_of(texts[index])
    return [texts[index] for index in sorted(texts)]


def _finding(finding: Finding, report: Report, links: Links, has_comment: bool) -> str:
    start = f"- {ICONS[finding.severity]} {links.place(finding, report)} {links.rule(finding.rule)}"
    if has_comment and finding.resource:
        where = f" in {code_list(finding.environments)}" if finding.environments else ""
        field = f", at {code(finding.field)}" if finding.field else ""
        return f"{start}: {code(finding.resource)}{where}{field}"
    text = prose(finding.message)
    if finding.fix:
        text += f"\n\n{patch_block(finding.fix.title, finding.fix.edits)}"
    return f"{start}: {_hanging(text, 2)}"


def _rollout(report: Report) -> Iterator[str]:
    advice = [prose(chart_advice(chart)) for chart in report.charts]
    early = [_step(it) for it in report.steps if it.when is not When.AFTER_APPLY]
    late = [_step(it) for it in report.steps if it.when is When.AFTER_APPLY]
    for number, text in enumerate(
        [*advice, *early, *map(prose, restart_advice(report)), *late], start=1
    ):
        yield f"{number}. {_hanging(text, len(f'{number}. '))}"


def _step(step: Step) -> str:
    text = f"**{WHEN[step.when]}:** {prose(step.text)}"
    command = split_lines((step.command or "").replace("\r", ""))
    return f"{text}\n\n{fenced(command, 'sh')}" if command else text


def _hanging(text: str, width: int) -> str:
    return text.replace("\n", "\n" + " " * width).replace("\n" + " " * width + "\n", "\n\n")
