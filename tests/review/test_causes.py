"""What goes unchecked is sorted by cause, and a team can accept some of it."""

from typing import get_args

import pytest

from bot.model.causes import CauseId, all_causes, cause_of
from bot.output.markdown import render_markdown
from tests.support.samples import SETTINGS

UNREAD = {"infra/main.tf": "", "ci/build.cue": ""}


def test_the_settings_know_every_cause():
    assert [cause.id for cause in all_causes()] == list(get_args(CauseId))


def test_a_changes_own_text_does_not_choose_the_cause():
    assert cause_of("helm fails with `the host does not answer`").id == "does-not-render"


def test_a_causes_remedy_is_said_once(report):
    text = render_markdown(report({"README.md": ""}, UNREAD))
    assert (text.count("(`other-tool`)"), text.count("\n  - `")) == (1, 2)


@pytest.mark.parametrize(
    ("accepted", "conclusion"),
    [
        ("[]", "failure"),
        ("[{cause: other-tool}]", "neutral"),
        ("[{cause: host-down}]", "failure"),
        ("[{paths: [infra/]}]", "failure"),
        ("[{paths: [infra/]}, {cause: other-tool, paths: ['*.cue']}]", "neutral"),
    ],
)
def test_what_is_accepted_is_listed_and_fails_nothing(report, accepted, conclusion):
    result = report({SETTINGS: f"fail-on-unchecked: true\naccept-unchecked: {accepted}\n"}, UNREAD)
    assert (result.conclusion, len(result.unchecked), result.warnings) == (conclusion, 2, ())


@pytest.mark.parametrize(
    ("entry", "rule"), [("{cause: limit}", "gate-loosened"), ("{}", "invalid-settings")]
)
def test_a_change_to_what_is_accepted_is_reported(report, entry, rule):
    strict = "fail-on-unchecked: true\n"
    result = report({SETTINGS: strict}, {SETTINGS: f"{strict}accept-unchecked: [{entry}]\n"})
    assert [finding.rule for finding in result.findings] == [rule]


@pytest.mark.parametrize(
    ("reason", "cause"),
    [
        (
            "the chart `a` is not fetched: `b` is not on `WEDGEWATCH_CHART_HOSTS`",
            "host-not-allowed",
        ),
        ("the chart `a` is not fetched: its address is not one of HTTP or OCI", "not-fetched"),
        ("the chart `a` is not fetched: its repository answers with status 503", "host-down"),
        ("the chart `a` is not fetched: its repository answers with status 404", "not-fetched"),
    ],
)
def test_a_source_that_is_lacking_has_its_own_cause(reason, cause):
    assert cause_of(reason).id == cause
