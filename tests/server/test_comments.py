import pytest

from bot.server.workers.worker import WorkspaceFailed
from tests.fake_github.state import BOT, suggestion
from tests.support.samples import (
    BARE_MEMBER,
    CONFIG_MAP,
    DEPLOYMENT,
    FIXED_POOL,
    MEMBER,
    POOL,
    SECRET,
    SECRET_VALUE,
    SETTINGS,
)

BOTH = {"iam/member.yaml": BARE_MEMBER, "gke/pool.yaml": FIXED_POOL}


async def test_findings_get_one_review_one_summary_and_a_red_check(github):
    pull = await github.open(BOTH)

    assert github.check(pull.head_sha)["conclusion"] == "failure"
    assert github.check(pull.head_sha)["output"]["title"] == "1 error, 1 warning"
    assert [it["commit_id"] for it in pull.reviews] == [pull.head_sha]
    assert [(it["path"], it["line"]) for it in pull.inline] == [
        ("iam/member.yaml", 9),
        ("gke/pool.yaml", 6),
    ]
    (summary,) = (it["body"] for it in pull.comments)
    assert summary.index("kcc-iam-ref-api-version") < summary.index("kcc-field-removal-ignored")


async def test_each_comment_links_to_its_rules_manual(github):
    pull = await github.open({"iam/member.yaml": BARE_MEMBER})

    run = github.check(pull.head_sha)
    assert f"({run['html_url']}#user-content-kcc-iam-ref-api-version)" in pull.inline[0]["body"]
    assert '<a name="kcc-iam-ref-api-version"></a>' in run["output"]["text"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
async def test_suggestions_apply_and_their_comments_are_marked_fixed(github, newline):
    def saved(files):
        return {path: text.replace("\n", newline) for path, text in files.items()}

    github.repository.commit("main", saved({"iam/member.yaml": MEMBER, "gke/pool.yaml": POOL}))
    pull = await github.open(saved(BOTH))
    await github.commit_suggestions(pull)

    restored = github.repository.read(pull.head_sha, "iam/member.yaml").decode()
    assert restored == MEMBER.replace("\n", newline)
    assert github.check(pull.head_sha)["conclusion"] == "success"
    assert [f"Fixed in {pull.head_sha[:7]}" in it["body"] for it in pull.inline] == [True, True]
    assert [suggestion(it) for it in pull.inline] == [None, None]
    assert ["No findings" in it["body"] for it in pull.comments] == [True]


async def test_a_second_run_writes_only_its_check(github):
    github.largest_page = 1
    pull = github.new_pull(BOTH)
    github.store_comment(pull, "First!", "passer-by")
    await github.pull_event(pull, "opened")
    github.calls.clear()

    await github.pull_event(pull, "reopened")

    assert github.writes() == ["checks/create", "checks/update"]


async def test_a_finding_that_moves_is_not_posted_again(github):
    pull = await github.open({"iam/member.yaml": BARE_MEMBER})
    await github.push(pull, {"iam/member.yaml": "# Owned by the shop team.\n" + BARE_MEMBER})

    assert (len(pull.inline), len(pull.comments)) == (1, 1)
    assert "iam/member.yaml:10" in pull.comments[0]["body"]


async def test_a_finding_that_returns_is_posted_again(github):
    pull = await github.open({"iam/member.yaml": BARE_MEMBER})
    await github.push(pull, {"iam/member.yaml": MEMBER})
    await github.push(pull, {"iam/member.yaml": BARE_MEMBER})

    assert ["Fixed in" in it["body"] for it in pull.inline] == [True, False]


async def test_a_finding_is_not_called_fixed_when_its_file_breaks(github):
    pull = await github.open({"iam/member.yaml": BARE_MEMBER})
    await github.push(pull, {"iam/member.yaml": BARE_MEMBER + "  oops: [\n"})

    assert ["Fixed in" in it["body"] for it in pull.inline] == [False, False]


async def test_one_bad_value_for_another_is_not_called_fixed(github):
    github.repository.commit("main", {"api.yaml": DEPLOYMENT})
    pull = await github.open({"api.yaml": DEPLOYMENT.replace("web", "edge")})
    github.fail("pulls/create-review", 502, after_storing=True)
    await github.push(pull, {"api.yaml": DEPLOYMENT.replace("web", "other")})

    closed, current = (comment["body"] for comment in pull.inline)
    assert ("Fixed in" in closed, "but not fixed" in closed) == (False, True)
    assert current.startswith("<!-- wedgewatch:v1:finding:")


async def test_a_fix_is_called_one_although_another_object_breaks(github):
    def both(api, shop):
        other = DEPLOYMENT.replace("name: api", "name: shop").replace("web", shop)
        return {"api.yaml": f"{DEPLOYMENT.replace('web', api)}---\n{other}"}

    github.repository.commit("main", both("web", "till"))
    pull = await github.open(both("edge", "till"))
    await github.push(pull, both("web", "other"))

    assert ["Fixed in" in comment["body"] for comment in pull.inline] == [True, False]


async def test_a_finding_that_the_settings_silence_is_not_called_fixed(github):
    pull = await github.open({"iam/member.yaml": BARE_MEMBER})
    github.repository.commit("main", {SETTINGS: "rules: {kcc-iam-ref-api-version: off}\n"})
    await github.comment(pull, "/recheck")

    assert "No longer reported" in pull.inline[0]["body"]


@pytest.mark.parametrize("operation", ["git", "pulls/get"])
async def test_the_summary_says_when_the_newest_head_was_not_reviewed(
    github, monkeypatch, operation
):
    monkeypatch.setattr(WorkspaceFailed, "patience", 0)
    pull = await github.open({"iam/member.yaml": BARE_MEMBER})
    await github.push(pull, {"iam/member.yaml": MEMBER})
    github.fail(operation, 404, times=100)
    await github.push(pull, {"iam/member.yaml": BARE_MEMBER})

    (summary,) = (comment["body"] for comment in pull.comments)
    assert "### ❌ wedgewatch: Could not review" in summary
    assert ("No findings" in summary, pull.head_sha[:7] in summary) == (False, True)


async def test_a_summary_is_kept_true_after_a_return_to_draft(github):
    pull = await github.open({"iam/member.yaml": BARE_MEMBER})
    await github.push(pull, {"iam/member.yaml": MEMBER})
    pull.draft = True
    await github.push(pull, {"iam/member.yaml": BARE_MEMBER})

    assert ["1 error" in comment["body"] for comment in pull.comments] == [True]
    assert len(pull.inline) == 1


async def test_a_suppressed_finding_is_marked_as_such(github):
    pull = await github.open({"gke/pool.yaml": FIXED_POOL})
    comment = "west4 # wedgewatch: ignore[kcc-field-removal-ignored] set by hand"
    await github.push(pull, {"gke/pool.yaml": FIXED_POOL.replace("west4", comment)})

    assert "Suppressed in" in pull.inline[0]["body"]
    assert "set by hand" in pull.comments[0]["body"]


@pytest.mark.parametrize(
    ("files", "title"),
    [
        ({"README.md": "Hello\n"}, "No infrastructure changes"),
        ({"a.yaml": CONFIG_MAP}, "No findings"),
    ],
)
async def test_a_clean_pull_request_gets_a_check_and_no_comment(github, files, title):
    pull = await github.open(files)

    run = github.check(pull.head_sha)
    assert (run["name"], run["conclusion"], run["output"]["title"]) == (
        "wedgewatch",
        "success",
        title,
    )
    assert github.writes() == ["checks/create", "checks/update"]


@pytest.mark.parametrize(("settings", "comments"), [("{}", 0), ("always-post-plan: true", 1)])
async def test_the_check_always_has_the_plan_and_a_setting_posts_it(github, settings, comments):
    notes = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: notes}\ndata: {mode: slow}\n"
    github.repository.commit("main", {"a.yaml": notes, ".github/wedgewatch.yaml": settings})
    pull = await github.open({"a.yaml": notes.replace("slow", "fast")})

    assert "+ data.mode: fast" in github.check(pull.head_sha)["output"]["summary"]
    assert ["+ data.mode: fast" in it["body"] for it in pull.comments] == [True] * comments


async def test_only_what_the_change_leaves_unchecked_earns_a_comment(github):
    github.repository.commit("main", {"old.yaml": "a: [\n"})
    already_broken = await github.open({"old.yaml": "b: [\n"})
    newly_broken = await github.open({"new.yaml": "a: [\n"})

    assert [github.check(it.head_sha)["conclusion"] for it in github.pulls.values()] == [
        "neutral"
    ] * 2
    assert already_broken.comments == []
    assert "new.yaml" in newly_broken.comments[0]["body"]


async def test_the_teams_step_earns_a_comment(github):
    step = "rollout-steps: [{paths: [apps/], text: Roll it to customer installs.}]\n"
    github.repository.commit("main", {SETTINGS: step})
    pull = await github.open({"apps/notes.yaml": CONFIG_MAP})

    assert "Roll it to customer installs." in pull.comments[0]["body"]
    assert github.check(pull.head_sha)["conclusion"] == "success"


async def test_a_finding_outside_the_diff_goes_in_the_summary_as_a_patch(github):
    chart = {"chart/Chart.yaml": "name: a\nversion: 1.0.0\n", "chart/templates/a.yaml": CONFIG_MAP}
    github.repository.commit("main", chart)
    pull = await github.open({"chart/templates/a.yaml": CONFIG_MAP + "  more: data\n"})

    assert pull.reviews == []
    assert "+version: 1.0.1" in pull.comments[0]["body"]
    assert "Bump `chart` to `1.0.1`" in pull.comments[0]["body"]


async def test_a_file_without_a_patch_does_not_spoil_the_review(github):
    github.repository.files_without_patch.add("gke/pool.yaml")
    pull = await github.open(BOTH)

    assert [it["path"] for it in pull.inline] == ["iam/member.yaml"]
    assert "maxNodeCount: 0" in pull.comments[0]["body"]


async def test_a_renamed_file_with_an_odd_name_gets_its_suggestion(github):
    name = "iam/gr\u00fc\u00dfe @team `x` [a](b) #1.yaml"
    pull = await github.open({"iam/member.yaml": None, name: BARE_MEMBER})
    await github.commit_suggestions(pull)

    assert github.repository.read(pull.head_sha, name).decode() == MEMBER


async def test_a_pasted_marker_is_not_taken_for_ours(github):
    first = await github.open(BOTH)
    second = github.new_pull(BOTH)
    github.store_comment(second, first.comments[0]["body"], "prankster")
    await github.pull_event(second, "opened")

    assert [it["user"]["login"] for it in second.comments] == ["prankster", BOT]


async def test_hundreds_of_findings_stay_within_githubs_limits(github):
    def members(text):
        named = (text.replace("name: ledger\n", f"name: ledger-\u00e9{n}\n") for n in range(400))
        return {"iam/many.yaml": "---\n".join(named)}

    step = "rollout-steps: [{paths: [iam/], text: Tell the on-call.}]\n"
    github.repository.commit("main", members(MEMBER) | {SETTINGS: step})
    pull = await github.open(members(BARE_MEMBER))
    await github.comment(pull, "/recheck")

    assert (len(pull.reviews), len(pull.inline)) == (1, 30)
    for text in (pull.comments[0]["body"], github.check(pull.head_sha)["output"]["summary"]):
        assert "400 errors" in text
        assert "more findings" in text
        assert "Tell the on-call." in text


async def test_no_secret_value_or_token_is_posted_or_stored(github, tmp_path):
    github.repository.commit("main", {"db.yaml": SECRET})
    pull = await github.open({"db.yaml": SECRET.replace("key: ", 'key: "')})

    assert github.check(pull.head_sha)["conclusion"] == "failure"
    assert SECRET_VALUE not in repr([pull, github.check_runs])
    stored = b"".join(it.read_bytes() for it in (tmp_path / "data").rglob("*") if it.is_file())
    assert [token.encode() in stored for token in github.tokens] == [False, False]
