from datetime import date, timedelta

import pytest

from bot.git.repository import Repository
from bot.model.replay import PastChange, Replay
from bot.model.report import Conclusion, Report, Unchecked
from bot.output.pages.timeline import timeline_of
from bot.review import replay
from bot.review.excerpts import excerpts_of
from tests.support.browser import browser_page
from tests.support.charts import NO_BUMPS, chart
from tests.support.git import GitRepo
from tests.support.samples import BARE_MEMBER, DEPLOYMENT, MEMBER, SECRET, SECRET_VALUE

ODD_PATH = "app/<img src=x>.yaml"
CLAIM = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata:\n  name: db\n"


@pytest.fixture
def history(tmp_path):
    repo = GitRepo(tmp_path / "shop")
    api = f"{DEPLOYMENT}# </td><script>alert(1)</script>\n"
    repo.commit("main", {ODD_PATH: api, "iam/a.yaml": MEMBER})
    repo.commit("main", {ODD_PATH: api.replace("web", "edge")})
    repo.commit("main", {"iam/a.yaml": BARE_MEMBER})
    return repo.folder


@pytest.mark.parametrize("width", [360, 1280])
async def test_the_page_in_a_browser(invoke, history, width):
    run = invoke("replay", "--html", cwd=history)
    file, requests = history / "wedgewatch-replay.html", []
    assert (run.exit_code, run.stderr) == (0, "Wrote wedgewatch-replay.html\n")

    async with browser_page() as page:
        page.on("request", lambda it: requests.append(it.url))
        await page.set_viewport_size({"width": width, "height": 700})
        await page.goto(file.as_uri())
        assert "merged into main" in await page.locator("header").inner_text()
        assert await page.locator("h2").first.inner_text() == "Would have been blocked"
        await page.locator(".blocked a").first.click()
        assert "Blocked" in await page.locator(":target").inner_text()
        await page.get_by_text("newest first").click()
        assert (await page.locator("details .rows a").first.bounding_box())["width"] > 250
        await page.get_by_role("link", name="2 changes, 2 errors").click()

        assert await page.locator(":target .added").last.inner_text() == (
            "+     apiVersion: iam.cnrm.cloud.google.com/v1beta1"
        )
        selector = page.locator(".finding", has_text=f"{ODD_PATH}:7")
        assert "{tier: web}" in await selector.locator(".removed").first.inner_text()
        assert "{tier: edge}" in await selector.locator(".own.added").inner_text()
        assert (await page.locator(".bar i.error").bounding_box())["height"] > 50
        assert await page.locator("script, img").count() == 0
        assert await page.evaluate("document.documentElement.scrollWidth") == width
    assert requests == [file.as_uri()]


def lines_of(pull):
    (excerpt,) = excerpts_of(Repository(pull.repo.folder), pull.review())
    return [(it.old, it.new, it.text) for it in excerpt.lines]


def test_of_a_values_file_only_the_findings_own_value_is_shown(change):
    def values(tier, licence):
        return {"chart/values.yaml": f"licence: {licence}\ntier: {tier}\n"}

    pull = change(chart() | NO_BUMPS | values("web", "old"), values("edge", SECRET_VALUE))
    assert lines_of(pull) == [
        (1, None, "licence: •••"),
        (2, None, "tier: web"),
        (None, 1, "licence: •••"),
        (None, 2, "tier: edge"),
    ]


def test_a_deleted_object_is_shown_from_base_without_the_secret_beside_it(change):
    lines = lines_of(change({"a.yaml": f"{SECRET}---\n{CLAIM}"}, {"a.yaml": None}))
    assert {(6, None, "  key: •••"), (9, None, "kind: PersistentVolumeClaim")} <= set(lines)


@pytest.mark.parametrize(
    ("span", "period", "bars"),
    [(0, "day", 1), (39, "day", 40), (40, "week", 6), (900, "4 weeks", 33)],
)
def test_the_periods_are_even_and_hold_every_change(span, period, bars):
    days = [date(2024, 1, 1) + timedelta(it) for it in (span // 2, span, 0)]
    report = Report("", "", Conclusion.SUCCESS)
    timeline = timeline_of([PastChange("", str(it), "", report) for it in days])

    assert (timeline.period, len(timeline.bars)) == (period, bars)
    placed = [
        str(it.first) <= past.date <= str(it.last) for it in timeline.bars for past in it.changes
    ]
    assert placed == [True] * 3


def test_a_crash_costs_only_its_own_commit(invoke, history, monkeypatch):
    def review(*arguments):
        monkeypatch.setattr(replay, "review", real)
        raise KeyError(SECRET_VALUE)

    real = replay.review
    monkeypatch.setattr(replay, "review", review)
    run = invoke("replay", "--html", "out.html", cwd=history)
    page = (history / "out.html").read_text()

    assert (run.exit_code, "crashed with KeyError" in page, "immutable-field" in page) == (2, 1, 1)
    assert SECRET_VALUE not in page + run.output


def test_an_interrupt_keeps_what_there_is(invoke, history, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    def review(*arguments):
        monkeypatch.setattr(replay, "review", interrupt)
        return real(*arguments)

    real = replay.review
    monkeypatch.setattr(replay, "review", review)
    run = invoke("replay", "--html", "out.html", cwd=history)

    assert (run.exit_code, "Of 1 infrastructure change," in run.stdout) == (130, True)
    assert "was interrupted" in (history / "out.html").read_text()


def test_a_file_in_no_target_counts_on_both_sides_of_the_share():
    report = Report("", "", Conclusion.NEUTRAL, unchecked=(Unchecked("main.tf", "a reason"),))
    result = Replay((PastChange("", "", "", report),))
    assert (result.unchecked_targets, result.targets) == (1, 1)


def test_a_history_without_infrastructure(invoke, checkout):
    repo = checkout({"README.md": ""}, {"a.txt": ""})
    assert invoke("replay", "--html=a.html", "--branch=change", cwd=repo.folder).exit_code == 0
    assert "None of the commits" in (repo.folder / "a.html").read_text()


def test_a_link_in_the_default_pages_place_is_not_followed(invoke, history, tmp_path):
    (history / "wedgewatch-replay.html").symlink_to(tmp_path / "other")
    assert invoke("replay", "--html", cwd=history).exit_code == 2
    assert not (tmp_path / "other").exists()


def test_a_missing_folder_is_refused_before_the_reviews(invoke, history):
    run = invoke("replay", "--html", "missing/out.html", cwd=history)
    assert (run.exit_code, run.stdout, "missing/out.html" in run.stderr) == (2, "", True)
