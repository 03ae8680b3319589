import pytest
from markdown_it import MarkdownIt

from bot.model import Bump, BumpPolicy, ChartBump, PlanAction
from bot.model.report import Conclusion, Diff, Report, Tally
from bot.output.markdown import render_markdown
from bot.output.phrases import headline


def report_of(count, name="api", place="prod"):
    lines = tuple(f"+ key{number}: ```" for number in range(100))
    gone = Diff(PlanAction.DELETE, "", (("Namespace old", (place,)),), ("- kind: Namespace",))
    updates = (
        Diff(PlanAction.UPDATE, "", ((f"Deployment {name}-{number}", (place,)),), lines)
        for number in range(count)
    )
    tally = Tally(place, {PlanAction.DELETE: 1, PlanAction.UPDATE: count}, count)
    return Report("a", "b", Conclusion.SUCCESS, tallies=(tally,), diffs=(gone, *updates))


def test_the_table_and_then_the_gravest():
    text = render_markdown(report_of(2))

    assert "| `prod` |  | 2 |  | 1 | 2 |" in text
    assert text.index("Delete <code>Namespace old") < text.index("Update <code>Deployment api-0")
    assert "To fit here" not in text


@pytest.mark.parametrize("count", [50, 150, 600, 2_000])
def test_detail_goes_and_every_object_stays(count):
    text = render_markdown(report_of(count), max_bytes=65_000)

    assert len(text.encode()) <= 65_000
    assert all(f"Deployment api-{number}" in text for number in range(count))
    assert "- kind: Namespace" in text
    assert "To fit here" in text


def test_what_is_too_many_to_name_is_counted_and_a_deletion_is_still_named():
    text = render_markdown(report_of(5_000), max_bytes=65_000)
    assert "- **Deleted:** `Namespace old`\n- **Updated:** 5,000 `Deployment`" in text


def test_names_stay_text():
    odd = "</summary><img src=x>|`@all\n\n# a"
    page = MarkdownIt("commonmark").enable("table").render(render_markdown(report_of(1, odd, odd)))

    assert (page.count("</summary>"), page.count("<td"), page.count("<pre>")) == (2, 6, 2)
    assert "<img" not in page


@pytest.mark.parametrize(("done", "text"), [(False, "1 chart bump due"), (True, "No findings")])
def test_a_bump_that_is_due_is_in_the_heading(done, text):
    bump = ChartBump("a", "1.0.0", "1.0.1", Bump.PATCH, BumpPolicy.AT_RELEASE, done, ())
    assert headline(Report("a", "b", Conclusion.SUCCESS, charts=(bump,), targets=("a",))) == text
