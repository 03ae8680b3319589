"""Runs every example pull request in fixtures/rules."""

from functools import reduce
from operator import or_

import pytest

from tests.support.accounting import assert_accounted_for
from tests.support.rule_fixtures import load_cases

CASES = list(load_cases())
FIRING = [case for case in CASES if case.expect]


def name(case):
    return f"{case.rule}: {case.name}"


def as_saved_on_windows(files):
    return {path: text and "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()}


@pytest.mark.parametrize("case", CASES, ids=name)
def test_findings_are_as_expected_and_fixes_clear_them(change, case):
    pull = change(case.base, case.head, history=case.history)
    report = pull.review()

    assert [(it.rule, it.severity) for it in report.findings] == [
        (it.get("rule", case.rule), it["severity"]) for it in case.expect
    ]
    assert [it.path for it in report.unchecked] == case.unchecked
    base = reduce(or_, case.history, case.base)
    assert_accounted_for(base, case.head, report)
    for finding, expected in zip(report.findings, case.expect, strict=True):
        text = pull.repo.read(pull.base if finding.in_base else pull.head, finding.path).decode()
        lines = "\n".join(text.split("\n")[finding.line - 1 : finding.end_line])
        assert expected["at"] in f"{finding.path}: {lines}"
        assert expected.get("says", "") in finding.message
        assert expected.get("effect", finding.effect) == finding.effect
        steps = "\n".join(f"{it.text}\n{it.command}" for it in report.steps)
        assert expected.get("step", "") in steps
        assert bool(finding.fix) == ("fixed" in expected)
        if finding.fix:
            files = pull.assert_fix_clears(finding, report, case.notices_after_fix)
            assert expected["fixed"] in "".join(files.values())


@pytest.mark.parametrize("case", FIRING, ids=name)
def test_crlf_and_a_bom_change_nothing_and_survive_the_fix(change, case):
    clean = change(case.base, case.head, history=case.history).review()
    history = [as_saved_on_windows(it) for it in case.history]
    pull = change(as_saved_on_windows(case.base), as_saved_on_windows(case.head), history=history)
    report = pull.review()

    def essence(findings):
        return [(it.fingerprint, it.path, it.line, it.message, bool(it.fix)) for it in findings]

    assert essence(report.findings) == essence(clean.findings)
    for finding in filter(lambda it: it.fix, report.findings):
        for text in pull.assert_fix_clears(finding, report, case.notices_after_fix).values():
            assert text.startswith("\ufeff")
            assert text.count("\n") == text.count("\r\n")
