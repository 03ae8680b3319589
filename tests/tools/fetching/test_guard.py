"""Which addresses are dialled. A stand-in resolves names and takes calls, so no socket opens."""

import socket

import pytest

from bot.cli.environment import render_options
from bot.cli.errors import CannotRun
from bot.tools.fetching import downloads
from bot.tools.fetching.addresses import canonical
from bot.tools.fetching.errors import NoSuchVersion, Unavailable
from bot.tools.options import split_mirrors
from tests.support.sources import fetcher

PUBLIC = "93.184.216.34"


@pytest.fixture
def network(monkeypatch):
    """Loopback alone is real. Any other address is noted, and refuses."""
    real_lookup = socket.getaddrinfo

    class Network:
        def __init__(self):
            self.names, self.dialled = {}, []

        def look_up(self, name, *arguments, **options):
            if name == "127.0.0.1":
                return real_lookup(name, *arguments, **options)
            return [(0, 0, 0, "", (address, 0)) for address in self.names.get(name, [name])]

        def connect(self, address, *arguments):
            self.dialled.append(address)
            if address[0] != "127.0.0.1":
                raise ConnectionRefusedError
            return real_connect(address, *arguments)

    network, real_connect = Network(), socket.create_connection
    monkeypatch.setattr(socket, "getaddrinfo", network.look_up)
    monkeypatch.setattr(socket, "create_connection", network.connect)
    monkeypatch.setattr(downloads, "proxy_for", lambda url: None)
    return network


def why(action, *arguments):
    with pytest.raises(Unavailable) as raised:
        action(*arguments)
    assert not isinstance(raised.value, NoSuchVersion)
    return str(raised.value)


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.2", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1"),
        *("0.0.0.0", "224.0.0.1", "192.0.0.100", "::1", "::", "fe80::1", "fd00::1", "fec0::1"),
        *("::ffff:10.0.0.1", "::10.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::"),
    ],
)
def test_a_name_with_a_private_address_is_never_dialled(network, address):
    network.names["charts.test"] = [PUBLIC, address]
    sources = fetcher("*")
    reasons = {
        why(sources.chart, "https://charts.test", "shop", "1.0.0"),
        why(sources.chart, "oci://charts.test/all", "shop", "1.0.0"),
        why(sources.file, "https://charts.test/a.yaml"),
        why(sources.snapshot, "git@charts.test:org/repo.git", "main"),
    }
    assert reasons == {
        "`charts.test` has a private address, and is not on `WEDGEWATCH_CHART_HOSTS`"
    }
    assert network.dialled == []


@pytest.mark.parametrize(
    ("hosts", "address"),
    [(["*"], PUBLIC), (["*"], f"64:ff9b::{PUBLIC}"), (["*", "*.test"], "10.0.0.1")],
)
def test_the_very_address_that_was_checked_is_dialled_once(network, hosts, address):
    network.names["charts.test"] = [address]
    sources = fetcher(*hosts)
    for name in ("one", "other"):
        assert (
            why(sources.chart, "https://charts.test", name, "1") == "`charts.test` does not answer"
        )
    assert why(sources.file, "https://charts.test/a") == "`charts.test` does not answer"
    assert network.dialled == [(address, 443)]


@pytest.mark.parametrize(
    ("location", "reason"),
    [
        ("https://inside.test/", "has a private address"),
        ("https://10.0.0.1/", "has a private address"),
        ("http://outside.test/", "without HTTPS"),
        ("file:///etc/hosts", "not one of HTTP"),
    ],
)
def test_a_redirect_is_checked_like_a_first_request(network, charts, location, reason):
    network.names = {"inside.test": ["10.0.0.1"], "outside.test": [PUBLIC]}
    charts.redirects["/"] = location
    sources = fetcher("*", charts.host)

    assert reason in why(sources.chart, charts.url, "shop", "1.0.0")
    assert reason in why(sources.snapshot, f"{charts.url}/repo", "main")
    assert set(network.dialled) == {("127.0.0.1", charts.server_port)}


def test_a_proxy_is_not_asked_for_a_private_address(network, charts, monkeypatch):
    network.names["inside.test"] = ["10.0.0.1"]
    monkeypatch.setattr(downloads, "proxy_for", lambda url: charts.url)
    assert "private address" in why(fetcher("*").file, "https://inside.test/a")
    assert network.dialled == []


def test_hosts_that_are_down_cost_a_limited_time(network, monkeypatch):
    network.names = {"one.test": [PUBLIC], "two.test": [PUBLIC]}
    monkeypatch.setattr(downloads, "MAX_SECONDS_LOST", 0)
    sources = fetcher("*")
    why(sources.file, "https://one.test/a")
    assert why(sources.file, "https://two.test/a") == "too many hosts do not answer"
    assert len(network.dialled) == 1


@pytest.mark.parametrize(
    ("setting", "hosts"), [("", ("*",)), ("A.test, b.test", ("a.test", "b.test"))]
)
def test_with_no_setting_any_public_host_is_allowed(monkeypatch, setting, hosts):
    monkeypatch.setenv("WEDGEWATCH_CHART_HOSTS", setting)
    assert render_options(is_offline=False).chart_hosts == hosts


@pytest.mark.parametrize("repository", ["https://origin.test", "oci://origin.test/shop-charts"])
def test_a_mirror_takes_its_origins_place(network, charts, repository):
    for path in list(charts.files):
        inner = path.replace("/v2/charts/", "/v2/origin.test/shop-charts/")
        charts.files[inner if inner != path else f"/origin.test{path}"] = charts.files[path]
    mirrors = split_mirrors(f"*.test = {charts.host}/{{host}}")
    sources = fetcher("*", mirrors=mirrors)

    assert b"1.1.0" in sources.chart(repository, "shop", "1.x")["Chart.yaml"]
    assert (
        why(sources.chart, repository, "shop", "9.9.9") == "its mirror does not have that version"
    )
    assert "malformed" in why(sources.chart, f"{repository}/../..", "shop", "1.x")
    assert "is not on" in why(
        fetcher("origin.test", mirrors=mirrors).chart, repository, "shop", "1"
    )
    assert set(network.dialled) == {("127.0.0.1", charts.server_port)}


def test_a_malformed_mirror_is_named_without_its_text(monkeypatch):
    monkeypatch.setenv("WEDGEWATCH_MIRRORS", "a.test=b.test, c.test=https://me:hunter2@d.test")
    with pytest.raises(
        CannotRun, match=r"^entry 2 of WEDGEWATCH_MIRRORS is not HOST=MIRROR"
    ) as raised:
        render_options(is_offline=False)
    assert "hunter2" not in raised.value.message


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/Org/Repo",
        "https://me:token@GitHub.com:443/org/repo.git/?ref=main",
        "git@github.com:org/repo.git",
        "ssh://git@github.com/org/repo",
        "ssh://git@ssh.github.com:443/org/repo.git",
        "git::https://github.com/org/other/%2e%2e/repo",
        "github.com/org/repo",
        "github.com:org/repo",
    ],
)
def test_every_spelling_of_an_address_is_one_source(url):
    assert canonical(url) == "github.com/org/repo"
