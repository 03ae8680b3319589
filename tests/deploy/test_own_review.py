"""wedgewatch reviews its own deploy/."""

import subprocess

import pytest

from tests.support.charts import NO_BUMPS
from tests.support.deploy import DEPLOY, ROOT
from tests.support.reviews import edited

EARLIER_VERSIONS = 4
FILES = {
    it.relative_to(ROOT).as_posix(): it.read_text()
    for it in DEPLOY.rglob("*")
    if it.is_file() and it.name != ".env"
}


def git(*arguments):
    return subprocess.check_output(["git", *arguments], cwd=ROOT, text=True)


def assert_clean(report):
    assert [(it.rule, it.path, it.message) for it in report.findings] == []
    # The chart's defaults name no image, so it is reviewed with the values in ci/.
    assert [it for it in report.unchecked if "set image.repository" not in it.reason] == []


def test_a_first_install_is_clean(report):
    assert_clean(report({"README.md": ""}, FILES))


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="this is no git checkout")
def test_an_upgrade_from_each_recent_version_is_clean(report):
    commits = git("log", f"-{EARLIER_VERSIONS}", "--format=%H", "--", "deploy/chart").split()
    assert commits
    for commit in commits:
        paths = git("ls-tree", "-r", "--name-only", commit, "deploy").splitlines()
        earlier = {it: git("show", f"{commit}:{it}") for it in paths}
        assert_clean(report(earlier, dict.fromkeys(earlier) | FILES))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("app.kubernetes.io/name: wedgewatch", "app.kubernetes.io/name: server"),
        ("[ReadWriteOnce]", "[ReadWriteMany]"),
    ],
)
def test_a_wedge_in_the_chart_would_be_caught(report, old, new):
    findings = report(FILES | NO_BUMPS, edited(FILES, old, new)).findings
    assert [(it.rule, it.severity) for it in findings] == [("immutable-field", "error")]
