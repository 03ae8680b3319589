"""action.yml, and its review script on checkouts like those of actions/checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from bot.tools import programs
from tests.support.git import GitRepo
from tests.support.samples import BARE_MEMBER, MEMBER

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
LINTERS = ("actionlint=1.7.12", "shellcheck=0.11.0")
ERROR = "::error file=a.yaml,line=9,"


def test_the_action_and_the_manuals_workflows_pass_actionlint(tmp_path):
    prefix = programs.PREFIX.with_name("-".join(LINTERS).replace("=", "-"))
    if not (prefix / "bin/actionlint").exists():
        programs.install(LINTERS, prefix)
    workflows = GitRepo(tmp_path).folder / ".github/workflows"
    workflows.mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", tmp_path)
    blocks = re.findall(r"```yaml\n(name: .*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)
    # actionlint reads an action's metadata where a workflow uses it, and steps only in a workflow.
    texts = [re.sub(r"\S+/wedgewatch@\S+", "./", it) for it in blocks]
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    texts.append(yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"a": job}}))
    for number, text in enumerate(texts):
        (workflows / f"{number}.yml").write_text(text)

    assert len(blocks) == 2
    for command in (["actionlint"], ["shellcheck", *ROOT.glob("action/*.sh")]):
        path = {"PATH": str(prefix / "bin")}
        run = subprocess.run(command, cwd=tmp_path, env=path, capture_output=True, text=True)
        assert run.returncode == 0, run.stdout + run.stderr


@pytest.fixture
def pull(change):
    return change({"a.yaml": MEMBER}, {"a.yaml": BARE_MEMBER})


def grow(repo, branch, count):
    """Adds empty commits."""
    start = f"commit refs/heads/{branch}\ncommitter t <t@example.com> 99 +0000\ndata 0\n"
    stream = f"{start}from {repo.sha(branch)}\n" + start * (count - 1)
    repo.git("fast-import", "--quiet", stdin=stream.encode())


@pytest.fixture
def review_step(tmp_path):
    """Runs the action's last step in a fresh checkout of one commit."""
    step = ACTION["runs"]["steps"][-1]
    (tmp_path / "wedgewatch").symlink_to(sys.prefix)

    def run(origin, head, depth=("--depth=1",), **given):
        checkout = GitRepo(tmp_path / "checkout")
        checkout.git("remote", "add", "origin", origin.folder.as_uri())
        checkout.git("fetch", *depth, "origin", head)
        checkout.git("checkout", "--detach", head)
        given = {"EVENT_BASE": "refs/heads/main", "EVENT_HEAD": head, "TOKEN": "token"} | given
        assert given.keys() <= step["env"].keys()
        runner = {
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_SERVER_URL": "http://127.0.0.1",
            "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
            "RUNNER_TEMP": str(tmp_path),
        }
        return subprocess.run(
            ["bash", "-c", step["run"]],
            cwd=checkout.folder,
            env=os.environ | dict.fromkeys(step["env"], "") | given | runner,
            capture_output=True,
            text=True,
        )

    return run


def test_a_shallow_checkout_gets_annotations_a_summary_and_sarif(review_step, pull, tmp_path):
    pull.repo.commit("main", {"b.txt": ""})
    run = review_step(pull.repo, pull.head, SARIF_FILE="out/a.sarif")
    (sarif,) = json.loads((tmp_path / "checkout/out/a.sarif").read_text())["runs"]

    assert (run.returncode, run.stdout.startswith(ERROR), run.stderr) == (1, True, "")
    assert "wedgewatch: 1 error" in (tmp_path / "summary.md").read_text()
    assert (len(sarif["results"]), sarif["properties"]["base"]) == (1, pull.base)


def test_it_fetches_no_more_than_it_needs(review_step, pull, tmp_path):
    grow(pull.repo, "main", 250)
    head = pull.repo.commit("late", {"a.yaml": BARE_MEMBER}, parent="main")

    assert review_step(pull.repo, head).stdout.startswith(ERROR)
    assert (tmp_path / "checkout/.git/shallow").read_text()


def test_a_merge_base_past_the_first_fetch_is_found(review_step, pull):
    grow(pull.repo, "main", 250)
    assert review_step(pull.repo, pull.head).stdout.startswith(ERROR)


def test_a_full_checkout_stays_full(review_step, pull, tmp_path):
    grow(pull.repo, "main", 250)
    run = review_step(pull.repo, pull.head, depth=(), EVENT_BASE=pull.base)
    assert (run.returncode, (tmp_path / "checkout/.git/shallow").exists()) == (1, False)


def test_the_first_push_passes(review_step, pull):
    assert review_step(pull.repo, pull.head, EVENT_BASE="0" * 40).returncode == 0


def test_an_unknown_base_is_a_clear_error(review_step, pull):
    run = review_step(pull.repo, pull.head, BASE="nope")
    assert (run.returncode, "Check the base input" in run.stdout) == (2, True)


def test_a_merge_group_is_compared_with_the_branch_and_not_with_the_group_ahead():
    assert "merge_group.base_ref" in ACTION["runs"]["steps"][-1]["env"]["EVENT_BASE"].split("||")[0]


@pytest.mark.parametrize("script", ["install.sh", "review.sh"])
def test_python_finds_its_library_wherever_the_runner_keeps_it(tmp_path, script):
    """Each script's first program stands in for the Python that it goes on to start."""
    (tmp_path / "bin").mkdir()
    for name in ("python", "git"):
        (tmp_path / "bin" / name).write_text('#!/bin/sh\necho "$LD_LIBRARY_PATH" >&2\nexit 1\n')
        (tmp_path / "bin" / name).chmod(0o755)
    variables = {
        "PATH": f"{tmp_path / 'bin'}:{os.defpath}",
        "PYTHON": str(tmp_path / "bin/python"),
        "RUNNER_TEMP": str(tmp_path),
    }
    run = subprocess.run(
        ["bash", ROOT / "action" / script], env=variables, capture_output=True, text=True
    )

    assert run.stderr == f"{tmp_path / 'lib'}\n"
