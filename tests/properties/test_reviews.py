"""What holds for every review, tried on the rules' fixtures in generated layouts."""

import re

import yaml
from hypothesis import assume, example, given
from hypothesis import strategies as st

from tests.properties.layouts import Layout, laid_out, layouts
from tests.properties.repositories import CASES, FIXABLE, REPOSITORIES, can_move, moved, reordered
from tests.support.accounting import assert_accounted_for, edited_infrastructure

SWAPS_A_KEY = "budget-blocks-drain: the workload shrinks to the budget"


def repositories(where=bool):
    return st.sampled_from([name for name, files in REPOSITORIES.items() if where(files)])


def assert_finds_nothing(report):
    # A chart whose files differ is a new package, whatever it renders.
    assert [it.message for it in report.findings if it.rule != "chart-not-bumped"] == []
    assert report.steps == report.restarts == ()


@given(repositories(), layouts)
def test_a_commit_against_itself_finds_nothing(change, name, layout):
    pull = change(laid_out(REPOSITORIES[name], layout), {})
    for report in (pull.review(), pull.review(pull.base)):
        assert (report.conclusion, report.findings, report.steps) == ("success", (), ())


@given(repositories(), layouts)
def test_reformatting_finds_nothing(change, name, layout):
    files = REPOSITORIES[name]
    head = laid_out(files, layout)
    report = change(files, head).review()

    assert_finds_nothing(report)
    assert_accounted_for(files, head, report)
    # A Pulumi package without a project is never called unchanged.
    assert [it for it in report.plan if "use the package are not seen" not in it.reason] == []


@given(repositories(), st.data())
def test_an_edit_to_any_word_is_planned_or_changes_nothing_or_is_unchecked(change, name, data):
    files = REPOSITORIES[name]
    paths = sorted(edited_infrastructure({}, files))
    assume(paths)
    path = data.draw(st.sampled_from(paths))
    ends = [word.end() for word in re.finditer(r"\w+", files[path])]
    at = data.draw(st.sampled_from(ends))
    head = {path: f"{files[path][:at]}0{files[path][at:]}"}
    report = change(files, head).review()

    assert_accounted_for(files, head, report)
    if path in report.unchanged and _is_applied_as_written(path, files):
        assert _objects(head[path]) == _objects(files[path])


def _is_applied_as_written(path, files):
    has_renderer = any(re.search(r"(?i)chart\.yaml|kustomization|pulumi", other) for other in files)
    has_deployer = any(re.search("argoproj|fluxcd", text) for text in files.values())
    return path.endswith(".yaml") and not (has_renderer or has_deployer)


def _objects(text):
    return [document for document in yaml.safe_load_all(text) if document]


@given(repositories(lambda it: reordered(it, 0)), st.integers(0, 99))
def test_reordering_documents_finds_nothing(change, name, seed):
    files = REPOSITORIES[name]
    assert_finds_nothing(change(files, reordered(files, seed)).review())


@given(repositories(can_move), st.sampled_from(["folder", "split", "join"]))
@example("subchart-pin-stale: the subchart leaves the pin", "folder")
@example("subchart-pin-stale: it stays in range, and leaves the lock", "folder")
def test_moving_files_finds_nothing(change, name, how):
    files = REPOSITORIES[name]
    assert_finds_nothing(change(files, moved(files, how)).review())


@given(st.sampled_from(FIXABLE), layouts)
@example(SWAPS_A_KEY, Layout(flow_from=0, breaks_flow=True, crlf=True))
def test_in_any_layout_a_fix_parses_and_clears_its_finding(change, name, layout):
    case = CASES[name]
    history = [laid_out(it, layout) for it in case.history]
    pull = change(laid_out(case.base, layout), laid_out(case.head, layout), history=history)
    report = pull.review()

    expected = [(it.get("rule", case.rule), it["severity"]) for it in case.expect]
    assert sorted((it.rule, it.severity) for it in report.findings) == sorted(expected)
    # Lines that may be a Secret's are neither quoted nor fixed.
    fixable = [it for it in report.findings if it.fix or not it.excerpt]
    assert len(fixable) >= sum("fixed" in it for it in case.expect)
    for finding in filter(lambda it: it.fix, fixable):
        pull.assert_fix_clears(finding, report, case.notices_after_fix)
