import json
import re

import pytest

from bot.cli.main import main
from tests.support.git import GitRepo
from tests.support.samples import BARE_MEMBER, CONFIG_MAP, MEMBER, SECRET, SECRET_VALUE

COMMITS = ("review", "--base", "main", "--head", "change")
AUTHOR = ("-c", "user.name=t", "-c", "user.email=t@example.com")


@pytest.fixture
def pull(change):
    return change({"iam/a.yaml": MEMBER}, {"iam/a.yaml": BARE_MEMBER})


def test_json_follows_the_contract(wedgewatch, pull):
    run = wedgewatch(*COMMITS, "--format", "json", cwd=pull.repo.folder)
    report = json.loads(run.stdout)
    (finding,) = report.pop("findings")
    (planned,) = report.pop("plan")

    assert (run.returncode, run.stderr) == (1, "")
    assert (
        planned.items()
        >= {
            "resource": "IAMPolicyMember shop/ledger",
            "action": "update",
            "targets": ["iam"],
            "fields": ["spec.resourceRef.apiVersion"],
        }.items()
    )
    assert report == {
        "schema": 1,
        "base": pull.base,
        "head": pull.head,
        "conclusion": "failure",
        "rollout": {"charts": [], "steps": [], "restarts": [], "targets": ["iam"]},
        "unchanged": [],
        "unchecked": [],
        "suppressed": [],
        "skipped": [],
        "without_schema": [],
        "warnings": [],
    }
    assert finding.pop("message") and finding.pop("fingerprint")
    assert finding.pop("fix")["edits"][0].keys() == {"path", "line", "end_line", "text"}
    assert finding == {
        "rule": "kcc-iam-ref-api-version",
        "severity": "error",
        "effect": "rejected",
        "path": "iam/a.yaml",
        "line": 9,
        "end_line": 9,
        "side": "head",
        "resource": "IAMPolicyMember shop/ledger",
        "field": "spec.resourceRef.apiVersion",
        "targets": ["iam"],
    }


def test_text_has_an_excerpt_and_colour_only_for_a_terminal(wedgewatch, pull):
    plain = wedgewatch(*COMMITS, cwd=pull.repo.folder, FORCE_COLOR="").stdout
    coloured = wedgewatch(*COMMITS, cwd=pull.repo.folder, FORCE_COLOR="1", TERM="xterm").stdout

    assert "iam/a.yaml:9" in plain
    assert "  resourceRef:" in plain
    assert ("\x1b[" in plain, "\x1b[" in coloured) == (False, True)


def test_the_defaults_are_the_default_branch_and_the_working_tree(wedgewatch, pull):
    pull.repo.git("reset", "--hard", "main")
    folder = pull.repo.folder / "iam"
    assert wedgewatch("review", cwd=folder).returncode == 0

    (folder / "a.yaml").unlink()
    (folder / "untracked.yaml").write_text(BARE_MEMBER)
    report = json.loads(wedgewatch("review", "--format", "json", cwd=folder).stdout)
    assert report["head"] is None
    assert [(it["path"], it["severity"]) for it in report["findings"]] == [
        ("iam/untracked.yaml", "error")
    ]


def test_it_compares_with_the_merge_base(wedgewatch, change):
    pull = change({"a.yaml": BARE_MEMBER}, {"b.yaml": CONFIG_MAP})
    pull.repo.commit("main", {"a.yaml": MEMBER})
    assert wedgewatch(*COMMITS, cwd=pull.repo.folder).returncode == 0


@pytest.mark.parametrize("output", ["text", "json", "markdown", "sarif", "github"])
def test_a_broken_secret_is_not_quoted(wedgewatch, change, output):
    pull = change({"a.yaml": SECRET}, {"a.yaml": SECRET.replace("key: ", 'key: "')})
    run = wedgewatch(*COMMITS, "--format", output, cwd=pull.repo.folder)
    assert (run.returncode, SECRET_VALUE in run.stdout + run.stderr) == (1, False)


def assert_refused(run, cause):
    assert (run.returncode, run.stdout, len(run.stderr.splitlines())) == (2, "", 1)
    assert cause in run.stderr


@pytest.mark.parametrize("revision", ["no-such-branch", "--output=x"])
def test_an_unknown_revision(wedgewatch, pull, revision):
    assert_refused(wedgewatch("review", f"--base={revision}", cwd=pull.repo.folder), revision)


def test_outside_a_checkout(wedgewatch):
    assert_refused(wedgewatch("review"), "git")


def test_a_shallow_clone_without_the_merge_base(wedgewatch, pull, tmp_path):
    pull.repo.commit("main", {"b.yaml": CONFIG_MAP})
    clone = tmp_path / "clone"
    pull.repo.git("clone", "--depth=1", "--no-single-branch", pull.repo.folder.as_uri(), clone)
    assert_refused(wedgewatch("review", "--head", "origin/change", cwd=clone), "--unshallow")


def test_a_small_review_imports_nothing_heavy_and_no_other_command_or_format(wedgewatch, pull):
    run = wedgewatch(*COMMITS, "--format=json", cwd=pull.repo.folder, PYTHONVERBOSE="1")
    imported = set(re.findall(r"^import '([\w.]+)'", run.stderr, re.MULTILINE))
    commands = {f"bot.cli.{it}" for it in main.commands}
    outputs = {it for it in imported if it.startswith("bot.output.")}

    assert imported & commands == {"bot.cli.review"}
    assert outputs == {"bot.output.as_json", "bot.output.redaction"}
    assert not imported & {"aiohttp", "jinja2", "pydantic", "rich", "sentry_sdk", "tree_sitter"}


def test_the_help_lists_every_command_and_a_typo_gets_a_suggestion(wedgewatch):
    listed = wedgewatch("--help").stdout.partition("Commands:\n")[2].splitlines()

    assert [it.split()[0] for it in listed if it.split()[1:]] == list(main.commands)
    assert "'review'" in wedgewatch("reveiw").stderr


def test_staged_leaves_out_what_is_not_staged(wedgewatch, pull):
    pull.repo.git("reset", "--hard", "main")
    (pull.repo.folder / "iam/a.yaml").write_text(BARE_MEMBER)
    assert wedgewatch("review", "--staged", cwd=pull.repo.folder).returncode == 0

    pull.repo.git("add", "iam")
    run = wedgewatch("review", "--staged", "--format=json", cwd=pull.repo.folder)
    assert (run.returncode, json.loads(run.stdout)["head"]) == (1, None)


def test_staged_reviews_a_first_commit(wedgewatch, tmp_path):
    repo = GitRepo(tmp_path / "new")
    (repo.folder / "a.yaml").write_text(BARE_MEMBER)
    repo.git("add", ".")
    run = wedgewatch("review", "--staged", cwd=repo.folder)
    assert (run.returncode, "1 notice" in run.stdout) == (0, True)


def test_what_a_merge_in_progress_brings_from_base_is_not_reviewed(wedgewatch, change):
    pull = change({"a.yaml": MEMBER}, {"b.yaml": CONFIG_MAP})
    pull.repo.commit("main", {"a.yaml": BARE_MEMBER})
    pull.repo.git("checkout", "--force", "change")
    pull.repo.git(*AUTHOR, "merge", "--no-commit", "main")
    assert wedgewatch("review", "--staged", cwd=pull.repo.folder).returncode == 0
