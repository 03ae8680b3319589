"""Private sources."""

import json

import pytest

from bot.cli.environment import render_options
from bot.git.repository import Repository
from bot.git.snapshot import Snapshot
from bot.tools.fetching.known_sources import KnownSources
from tests.support.charts import application, chart_host, flux_source
from tests.support.git import GitRepo
from tests.support.reviews import edited
from tests.support.sources import basic

LOGIN = basic("me", "hunter2")


def helm_repository(host, folder, monkeypatch):
    entry = f"- {{name: a, url: 'http://{host}/', username: me, password: hunter2}}"
    (folder / "repositories.yaml").write_text(f"repositories:\n{entry}\n")
    monkeypatch.setenv("HELM_CONFIG_HOME", str(folder))
    return f"http://{host}"


def docker_file(host, folder, monkeypatch):
    (folder / "config.json").write_text(json.dumps({"auths": {host: {"auth": LOGIN[6:]}}}))
    monkeypatch.setenv("DOCKER_CONFIG", str(folder))
    return f"{host}/charts"


def docker_helper(host, folder, monkeypatch):
    helper = folder / "docker-credential-vault"
    helper.write_text("""#!/bin/sh\necho '{"Username": "me", "Secret": "hunter2"}'\n""")
    helper.chmod(0o755)
    (folder / "registry.json").write_text(json.dumps({"auths": {host: {}}, "credsStore": "vault"}))
    monkeypatch.setenv("PATH", str(folder), prepend=":")
    monkeypatch.setenv("HELM_REGISTRY_CONFIG", str(folder / "registry.json"))
    return f"{host}/charts"


@pytest.fixture(params=[helm_repository, docker_file, docker_helper])
def app(request, charts, tmp_path, monkeypatch):
    """An Application whose chart needs the login that the command line has."""
    charts.login = LOGIN
    url = request.param(charts.host, tmp_path, monkeypatch)
    source = {"repoURL": url, "chart": "shop", "targetRevision": "1.0.0"}
    return {"app.yaml": application(source=source)}


def review(pull, *hosts, **options):
    return pull.review(chart_hosts=hosts, logins=render_options(False).logins, **options)


def test_a_source_that_base_uses_is_read_with_the_login(app, change, charts, tmp_path):
    cache = tmp_path / "cache"
    bump = review(change(app, edited(app, "1.0.0", "2.0.0")), charts.host, cache=cache)
    assert [finding.rule for finding in bump.findings] == ["immutable-field"]
    cached = review(change(app, edited(app, "1.0.0", "2.0.0")), charts.host, cache=cache)
    assert "edge" not in repr([bump.diffs, cached.diffs])

    charts.requests.clear()
    new = review(change({"README.md": app["app.yaml"]}, app), charts.host, cache=cache)
    assert "logins are kept for the sources that the base branch" in new.unchecked[0].reason
    assert LOGIN not in dict(charts.requests).values()


def test_a_login_goes_to_no_other_host(app, change, charts):
    with chart_host() as other:
        charts.realm, charts.redirects["/1.0.0.tgz"] = other.realm, f"{other.url}/a.tgz"
        review(change(app, edited(app, "1.0.0", "1.1.0")), charts.host, other.host)
        assert {login for _, login in other.requests} == {None}


BASE = {
    "flux.yaml": flux_source("HelmRepository", url="oci://r.test/charts")
    + "---\nkind: HelmRelease\nspec: {chart: {spec: {chart: shop}}}\n"
    + "---\nkind: ConfigMap\ndata:\n  url: https://g.test/org/linked\n",
    "argo.yaml": "repoURL: git@g.test:org/apps.git  # repoURL: https://g.test/org/old\n",
    "k/kustomization.yaml": "resources:\n- https://g.test/org/bases.git//web?ref=v1\n",
    ".gitmodules": '[submodule "a"]\n\turl = ../vendored.git\n',
}


def test_only_what_base_deploys_from_counts_as_used(tmp_path):
    repo = GitRepo(tmp_path)
    repo.git("remote", "add", "origin", "https://g.test/org/infra.git")
    known = KnownSources(Snapshot.of_commit(Repository(tmp_path), repo.commit("main", BASE)))
    names = "apps", "bases", "vendored", "linked", "old", "app", "apps/../secret", "apps?/../x"

    assert [
        name for name in names if known.includes(f"https://g.test/org/{name}", is_git=True)
    ] == [*names[:3]]
    assert known.includes("oci://r.test/charts", "shop")
    assert not known.includes("oci://r.test/charts", "payroll")
    assert not known.includes("oci://r.test/other", "shop")
