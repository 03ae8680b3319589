import pytest

from tests.support.charts import chart
from tests.support.git import GitRepo
from tests.support.reviews import edited
from tests.support.samples import DEPLOYMENT
from tests.support.sources import git_host


@pytest.fixture
def outcome(change):
    """The findings of an edit, each as `severity rule at line`, and then the unchecked reasons."""

    def review(base, *replacements, head=None, **options):
        pull = change(base, edited(base, *replacements) | (head or {}))
        report = pull.review(**options)
        found = [f"{one.severity} {one.rule} at {pull.line_of(one)}" for one in report.findings]
        return found + [entry.reason for entry in report.unchecked]

    return review


@pytest.fixture
def elsewhere(tmp_path):
    """Another repository, on loopback at `url`. Its branch `edge` changes the selector."""
    repo = GitRepo(tmp_path / "elsewhere")
    files = {"base/api.yaml": DEPLOYMENT, "base/kustomization.yaml": "resources: [api.yaml]\n"}
    repo.first = repo.commit("main", files | chart())
    repo.commit("same", {"README.md": "Nothing new."}, parent="main")
    repo.second = repo.commit("edge", edited(files | chart(), "web", "edge"), parent="main")
    with git_host() as host:
        repo.url, repo.options = host.serve("acme/base", repo), {"chart_hosts": (host.host,)}
        yield repo
