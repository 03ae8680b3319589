"""Every edit to an infrastructure file is in the Plan, shown to change nothing, or unchecked.

What counts as infrastructure is decided here, from the text alone, and not by the product.
"""

import re

from tests.support.samples import SETTINGS

_BY_NAME = re.compile(
    r"(^|/)(Chart\.yaml|values[^/]*\.yaml|kustomization\.yaml|Pulumi[^/]*\.yaml|templates/.*)$"
)
_BY_TEXT = re.compile(r"(?m)^apiVersion:|^(import|from) pulumi|@pulumi/|/pulumi/|ObjectMeta")


def edited_infrastructure(base, head):
    return {
        path
        for path, text in head.items()
        if text != base.get(path) and path != SETTINGS and not path.endswith(".md")
        if _BY_NAME.search(path) or _BY_TEXT.search(f"{text}\n{base.get(path)}")
    }


def assert_accounted_for(base, head, report):
    """`head` holds the files that differ."""
    planned = {path for entry in report.plan for path in entry.paths}
    in_doubt = report.unreadable_paths | {gap.path for gap in report.unchecked}
    assert not set(report.unchanged) & (planned | in_doubt)
    for path in edited_infrastructure(base, head) - set(report.skipped):
        assert path in planned | in_doubt | set(report.unchanged), f"{path} is passed over"
    if report.unreadable_paths:
        assert report.unchecked or report.findings, "something went unread in silence"
