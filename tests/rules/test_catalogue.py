"""What every rule must have."""

import re

import pytest

from bot.review.packs import load_rules
from tests.support.rule_fixtures import load_cases

RULES = load_rules()
CASES = list(load_cases())


@pytest.mark.parametrize("rule", RULES)
def test_it_has_a_manual_page(rule):
    manual = RULES[rule].manual

    assert re.fullmatch(r"[a-z]+(-[a-z]+)+", rule)
    assert manual.summary.endswith(".")
    for part in ("```", "**What to do.**", "**Not reported.**"):
        assert part in manual.text


@pytest.mark.parametrize("rule", RULES)
def test_it_has_firing_and_look_alike_fixtures(rule):
    assert {bool(case.expect) for case in CASES if case.rule == rule} == {True, False}


def test_every_fixture_belongs_to_a_rule():
    assert {case.rule for case in CASES} <= RULES.keys()
