"""The JSON report. Keys may be added, and are never changed."""

import json
from dataclasses import asdict
from typing import Any

from bot.model.report import ChartBump, Finding, Patch, Report

SCHEMA = 1


def render_json(report: Report) -> str:
    return json.dumps(report_data(report), indent=2)


def report_data(report: Report) -> dict[str, Any]:
    return {
        "schema": SCHEMA,
        "base": report.base,
        "head": report.head,
        "conclusion": report.conclusion,
        "findings": [_finding(it) for it in report.findings],
        "rollout": {
            "charts": [_chart(it) for it in report.charts],
            "steps": [asdict(it) for it in report.steps],
            "restarts": report.restarts,
            "targets": report.targets,
        },
        "plan": [asdict(entry) | {"reason": entry.reason or None} for entry in report.plan],
        "unchanged": report.unchanged,
        "unchecked": [
            _pick(gap, "path", "line", "reason", "targets")
            | {"cause": gap.cause.id, "remedy": gap.cause.remedy}
            for gap in report.unchecked
        ],
        "suppressed": [_pick(it, "rule", "path", "line", "reason") for it in report.suppressed],
        "skipped": report.skipped,
        "without_schema": report.without_schema,
        "warnings": report.warnings,
    }


def _pick(value: object, *names: str) -> dict[str, Any]:
    return {name: getattr(value, name) for name in names}


def _finding(finding: Finding) -> dict[str, Any]:
    return {
        **_pick(finding, "rule", "severity", "effect", "path", "line", "end_line"),
        "side": "base" if finding.in_base else "head",
        **_pick(finding, "resource", "field", "targets", "message", "fingerprint"),
        "fix": finding.fix and _fix(finding.fix),
    }


def _fix(fix: Patch) -> dict[str, Any]:
    edits = [_pick(edit, "path", "line", "end_line", "text") for edit in fix.edits]
    return {"title": fix.title, "edits": edits}


def _chart(chart: ChartBump) -> dict[str, Any]:
    return {
        "chart": chart.chart,
        "from": chart.from_version,
        "to": chart.to_version,
        **_pick(chart, "bump", "policy", "done", "reasons"),
    }
