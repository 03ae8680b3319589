import json

import pytest

from bot.review import replay
from tests.support.git import GitRepo
from tests.support.samples import DEPLOYMENT


@pytest.fixture
def history(tmp_path):
    repo = GitRepo(tmp_path / "repo")
    for files in (
        {"app/api.yaml": DEPLOYMENT},
        {"app/api.yaml": DEPLOYMENT.replace("web", "edge")},
        {"README.md": "# shop\n"},
        {"remote/kustomization.yaml": "resources: ['https://git.test/shop//app']\n"},
    ):
        repo.commit("main", files)
    return repo.folder


def test_it_shows_what_would_have_been_blocked_and_what_went_unchecked(wedgewatch, history):
    run = wedgewatch("replay", cwd=history)
    text = " ".join(run.stdout.split())

    assert (run.returncode, run.stderr) == (0, "")
    assert "error[immutable-field] app/api.yaml:7" in text
    assert "`remote`, in 1 change: it is built without `https://git.test/shop//app`" in text
    assert "Of 2 infrastructure changes, 1 would have been blocked" in text
    assert "1 of 2 Targets went unchecked" in text


def test_json_counts_by_rule_and_stops_at_the_last_n(wedgewatch, history):
    every, last = (
        json.loads(wedgewatch("replay", "--format=json", *it, cwd=history).stdout)
        for it in ([], ["--last=1"])
    )

    assert (every["rules"], every["blocked"]) == ({"immutable-field": {"error": 1}}, 1)
    assert [it["report"]["conclusion"] for it in last["changes"]] == ["neutral"]


def test_an_unknown_branch_is_one_line_and_exit_code_2(wedgewatch, history):
    run = wedgewatch("replay", "--branch=nope", cwd=history)
    assert (run.returncode, run.stdout, len(run.stderr.splitlines())) == (2, "", 1)


def test_a_change_is_printed_before_the_next_is_reviewed(invoke, history, monkeypatch):
    def review(*arguments):
        print("reviewing")
        return real(*arguments)

    real = replay.review
    monkeypatch.setattr(replay, "review", review)
    lines = invoke("replay", cwd=history).stdout.splitlines()

    assert (lines[0], "1 unchecked" in lines[1], lines[2]) == ("reviewing", True, "reviewing")
