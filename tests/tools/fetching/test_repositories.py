"""Other git repositories, OCI artifacts, and what the cache keeps of any source."""

import os

import pytest

from bot.git.repository import Repository
from bot.git.snapshot import Snapshot
from bot.tools.fetching import git_remotes
from bot.tools.fetching.errors import NoSuchVersion, Unavailable
from bot.tools.options import Logins
from tests.support.charts import packaged
from tests.support.git import GitRepo
from tests.support.sources import basic, fetcher, git_host


@pytest.fixture
def origin(tmp_path):
    repo = GitRepo(tmp_path / "origin")
    repo.first = repo.commit("main", {"a": "first"})
    repo.git("tag", "v1.0.0", repo.first)
    tagger = "-c", "user.name=t", "-c", "user.email=t@example.com"
    repo.git(*tagger, "tag", "-m", "", "v1.1.0", repo.commit("main", {"a": "second"}))
    repo.commit("main", {"a": "third"})
    repo.commit("refs/pull/1/head", {"a": "proposed"}, parent="main")
    with git_host() as host:
        repo.host, repo.url = host, host.serve("org/repo", repo)
        yield repo


def content(snapshot, path="a"):
    return dict(snapshot.read([path]))[path].data.decode()


def test_every_sort_of_revision_is_found(origin):
    expected = {
        "HEAD": "third",
        "main": "third",
        "v1.0.0": "first",
        "v1.1.0": "second",
        "1.x": "second",
        origin.first: "first",
        "refs/pull/1/head": "proposed",
    }
    sources = fetcher(origin.host.host)
    assert {name: content(sources.snapshot(origin.url, name)) for name in expected} == expected
    for missing in ("v2.0.0", "--upload-pack=x", "1" * 40):
        with pytest.raises(NoSuchVersion):
            sources.snapshot(origin.url, missing)
    for url, revision in [(origin.url, origin.first[:8]), (f"{origin.url}-private", "main")]:
        with pytest.raises(Unavailable) as raised:
            sources.snapshot(url, revision)
        assert not isinstance(raised.value, NoSuchVersion)


def test_a_renamed_repository_is_followed(origin):
    origin.host.redirects["org/old"] = origin.url
    old = f"{origin.host.url}/org/old.git"
    assert content(fetcher(origin.host.host).snapshot(old, "main")) == "third"


def test_a_large_repository_is_refused(origin, monkeypatch):
    origin.commit("main", {"big": os.urandom(2**16)})
    monkeypatch.setattr(git_remotes, "MAX_DOWNLOAD_BYTES", 2**14)
    with pytest.raises(Unavailable, match="past the limit"):
        fetcher(origin.host.host).snapshot(origin.url, "main")


def test_the_token_reads_only_what_base_uses(origin, tmp_path):
    host, token = origin.host, basic("x-access-token", "t0ken")
    used, secret = (host.serve(name, origin, token) for name in ("org/used", "org/secret"))
    own = GitRepo(tmp_path / "own")
    commit = own.commit("main", {"app.yaml": f"repoURL: {used}.git\n"})
    sources = fetcher(
        host.host,
        trusted=Snapshot.of_commit(Repository(own.folder), commit),
        logins=Logins(git_tokens=((host.host, "t0ken"),)),
    )

    assert content(sources.snapshot(used, "main")) == "third"
    with pytest.raises(Unavailable, match="already uses"):
        sources.snapshot(secret, "main")
    assert {login for path, login in host.requests if "secret" in path} == {None}


def test_an_artifact_keeps_its_paths(charts):
    charts.publish("latest", packaged({"./apps/web.yaml": "web", "top.yaml": "top"}))
    found = fetcher(charts.host).artifact(f"oci://{charts.host}/charts/shop", "latest")
    assert (content(found, "apps/web.yaml"), content(found, "top.yaml")) == ("web", "top")


def test_a_manifest_must_fit_the_digest_that_pins_it(charts):
    pin = f"sha256:{'0' * 64}"
    charts.files[f"/v2/charts/shop/manifests/{pin}"] = charts.files[
        "/v2/charts/shop/manifests/1.0.0"
    ]
    with pytest.raises(Unavailable, match="does not deliver what its digest names"):
        fetcher(charts.host).chart(f"oci://{charts.host}/charts", "shop", "1.0.0", pin)


def test_offline_the_cache_answers_and_nothing_is_asked(origin, charts, tmp_path):
    hosts, cache = (origin.host.host, charts.host), tmp_path / "cache"

    def read(sources):
        chart = sources.chart(charts.url, "shop", "1.x")["Chart.yaml"]
        return content(sources.snapshot(origin.url, "main")), chart, sources.file(charts.realm)

    online = read(fetcher(*hosts, cache=cache))
    origin.host.requests.clear()
    charts.requests.clear()

    offline = fetcher(*hosts, cache=cache, is_offline=True)
    assert read(offline) == online
    with pytest.raises(Unavailable, match="offline"):
        offline.chart(charts.url, "shop", "2.0.0")
    assert origin.host.requests == charts.requests == []

    origin.commit("main", {"a": "moved"})
    assert read(fetcher(*hosts, cache=cache))[0] == "moved"


def test_a_damaged_download_is_fetched_again(charts, tmp_path):
    first = fetcher(charts.host, cache=tmp_path).chart(charts.url, "shop", "1.0.0")
    for file in tmp_path.iterdir():
        file.write_bytes(file.read_bytes()[:-1])
    assert fetcher(charts.host, cache=tmp_path).chart(charts.url, "shop", "1.0.0") == first


def test_an_index_is_read_again_only_when_it_has_changed(charts, tmp_path, monkeypatch):
    def newest():
        return fetcher(charts.host, cache=tmp_path).chart(charts.url, "shop", "*")["Chart.yaml"]

    first = newest()
    with monkeypatch.context() as patched:
        patched.delattr("bot.tools.fetching.chart_repositories.read_index")
        assert newest() == first
    charts.publish("3.0.0", packaged({"shop/Chart.yaml": "new"}))
    assert newest() == b"new"
