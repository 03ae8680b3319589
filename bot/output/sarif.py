"""The report as SARIF 2.1.0, in the subset that GitHub's code scanning reads."""

import json
from itertools import groupby
from typing import Any
from urllib.parse import quote

from bot import __version__
from bot.model.report import Finding, Manual, Patch, Report, Severity
from bot.model.text import BOM, Edit
from bot.output.as_json import report_data
from bot.output.phrases import place

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTICE: "note"}

_Json = dict[str, Any]


def render_sarif(report: Report) -> str:
    data = report_data(report)
    unchecked = [
        {
            "level": "warning",
            "message": _message(f"Not checked: {it.reason}"),
            "locations": [{"physicalLocation": {"artifactLocation": _artifact(it.path)}}],
        }
        for it in report.unchecked
    ]
    warnings = [{"level": "warning", "message": _message(it)} for it in report.warnings]
    run = {
        "tool": {
            "driver": {
                "name": "wedgewatch",
                "version": __version__,
                "rules": [_rule(it) for it in report.manuals],
            }
        },
        "invocations": [
            {
                "executionSuccessful": True,
                "toolExecutionNotifications": unchecked,
                "toolConfigurationNotifications": warnings,
            }
        ],
        "results": [_result(it) for it in report.findings],
        "properties": {
            key: data[key] for key in ("base", "head", "conclusion", "rollout", "suppressed")
        },
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2)


def _rule(manual: Manual) -> _Json:
    page = manual.text or manual.summary
    return {
        "id": manual.rule,
        "shortDescription": {"text": manual.summary},
        "fullDescription": {"text": manual.summary},
        "help": {"text": page, "markdown": page},
    }


def _result(finding: Finding) -> _Json:
    text, region = finding.message, {"startLine": finding.line, "endLine": finding.end_line}
    if finding.in_base:
        # SARIF has no side, and base's line numbers would point at something else in head.
        text, region = f"{place(finding)}: {text}", {"startLine": 1}
    location = {"artifactLocation": _artifact(finding.path), "region": region}
    return {
        "ruleId": finding.rule,
        "level": _LEVELS[finding.severity],
        "message": _message(text),
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"wedgewatch/v1": finding.fingerprint},
        "fixes": [_fix(finding.fix)] if finding.fix else [],
        "properties": {
            "effect": finding.effect,
            "resource": finding.resource,
            "field": finding.field,
            "targets": finding.targets,
        },
    }


def _fix(fix: Patch) -> _Json:
    changes = [
        {"artifactLocation": _artifact(path), "replacements": [_replacement(it) for it in edits]}
        for path, edits in groupby(fix.edits, key=lambda it: it.path)
    ]
    return {"description": _message(fix.title), "artifactChanges": changes}


def _replacement(edit: Edit) -> _Json:
    """A region leaves out the BOM, and takes in a line break only by ending on the next line."""
    has_break = edit.old_text.endswith("\n")
    end = {"endLine": edit.end_line + 1, "endColumn": 1} if has_break else {}
    return {
        "deletedRegion": {"startLine": edit.line, "endLine": edit.end_line} | end,
        "insertedContent": {"text": edit.text.removeprefix(BOM)},
    }


def _artifact(path: str) -> _Json:
    return {"uri": quote(path), "uriBaseId": "%SRCROOT%"}


def _message(text: str) -> _Json:
    """Braces would be placeholders, and `[text](target)` a link."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "]\u2060(")}
