"""What real repositories, registries and proxies do."""

import hashlib
import io
import json
import tracemalloc

import pytest

from bot.tools.fetching import chart_index, registries
from bot.tools.fetching.chart_index import Entry, read_index
from bot.tools.fetching.errors import NoSuchVersion, Unavailable
from tests.support.charts import chart, chart_host, packaged
from tests.support.sources import fetcher

MANIFESTS = "/v2/charts/shop/manifests"
SCHEMES = ["http://{}", "oci://{}/charts"]


def fetched(host, version, scheme="oci://{}/charts", name="shop", also=()):
    """The version that arrives."""
    files = fetcher(host, *also).chart(scheme.format(host), name, version)
    return files["Chart.yaml"].split()[-1].decode()


def why_unchecked(*arguments, **options):
    with pytest.raises(Unavailable) as raised:
        fetched(*arguments, **options)
    assert not isinstance(raised.value, NoSuchVersion)
    return str(raised.value)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_a_range_that_cannot_be_read_is_no_verdict(charts, scheme):
    assert "range that can be read" in why_unchecked(charts.host, "newest one", scheme)
    assert fetched(charts.host, "=>1.0, !=2.0.0", scheme) == "1.1.0"
    with pytest.raises(NoSuchVersion):
        fetched(charts.host, "3.x", scheme)


def test_a_tag_that_is_only_a_number_is_in_no_range(charts):
    charts.publish("20240105", packaged(chart("shop", version="0.0.1")))
    assert fetched(charts.host, ">=1") == "2.0.0"


def test_a_chart_that_the_registry_does_not_show_may_be_private(charts):
    assert "status 404" in why_unchecked(charts.host, "1.0.0", name="private")


def test_an_unfinished_list_of_tags_is_no_verdict(charts, monkeypatch):
    monkeypatch.setattr(registries, "_MAX_TAG_PAGES", 0)
    assert "past the limit" in why_unchecked(charts.host, "1.x")


def test_a_redirect_keeps_accept_and_drops_the_token(charts):
    with chart_host() as mirror:
        mirror.files["/manifests/a"] = charts.files[f"{MANIFESTS}/1.1.0"]
        charts.redirects[MANIFESTS] = f"{mirror.url}/manifests/a"

        assert fetched(charts.host, "1.1.0", also=[mirror.host]) == "1.1.0"
        assert mirror.requests == [("/manifests/a", None)]


def test_a_chart_is_found_under_an_image_index(charts):
    def listed(manifest):
        digest = f"sha256:{hashlib.sha256(manifest).hexdigest()}"
        charts.files[f"{MANIFESTS}/{digest}"] = manifest
        return {"digest": digest}

    attestation = listed(b'{"layers": [{"mediaType": "application/vnd.in-toto+json"}]}')
    own = listed(charts.files[f"{MANIFESTS}/1.1.0"])
    charts.files[f"{MANIFESTS}/1.1.0"] = json.dumps({"manifests": [attestation, own]}).encode()
    charts.files[f"{MANIFESTS}/2.0.0"] = json.dumps({"manifests": [attestation]}).encode()

    assert fetched(charts.host, "1.1.0") == "1.1.0"
    assert why_unchecked(charts.host, "2.0.0") == "the artifact is not a chart"


def test_the_proxy_variables_count_for_every_host_but_this_machine(charts, monkeypatch):
    monkeypatch.setenv("no_proxy", "")
    with chart_host() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        assert (fetched(charts.host, "1.x", SCHEMES[0]), proxy.requests) == ("1.1.0", [])

        # Another spelling of 127.0.0.1, which stands for a remote host.
        proxy.files, remote = charts.files, f"127.1:{charts.server_port}"
        assert fetched(remote, "1.x", SCHEMES[0]) == "1.1.0"
        assert [path for path, _ in proxy.requests] == ["/index.yaml", "/1.1.0.tgz"]
    assert why_unchecked(remote, "1.x", SCHEMES[0]).endswith("does not answer through the proxy")


ENTRY = """\
  - annotations: {{version: other}}
    dependencies:
    - {{name: common, version: 9.9.9}}
    description: {description}
    digest: abc
    keywords: [a, b, c, d, e, f, g, h]
    urls: [{number}.tgz, mirror.tgz]
    version: 1.0.{number}
"""


def test_an_index_takes_less_memory_than_its_text():
    entries = (ENTRY.format(number=number, description="word " * 150) for number in range(500))
    text = f"apiVersion: v1\nentries:\n  shop:\n{''.join(entries)}generated: today\n".encode()
    tracemalloc.start()
    index = read_index(io.BytesIO(text))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert (len(index["shop"]), index["shop"]["1.0.7"]) == (500, Entry("7.tgz", "abc"))
    assert peak < len(text)


@pytest.mark.parametrize(
    ("index", "reason"),
    [
        ("<html>Sign in</html>", "malformed"),
        ("entries: {shop: [", "malformed"),
        ("a: &a {version: 1.0.0}\nentries: {shop: [*a]}", "alias"),
        ("entries: {shop: [{version: 1.0.0}]}", "no address"),
        ("entries: {shop: [{version: 1}, {version: 2}, {version: 3}]}", "past the limit"),
    ],
)
def test_an_index_that_cannot_be_used_is_no_verdict(charts, monkeypatch, index, reason):
    monkeypatch.setattr(chart_index, "MAX_ENTRIES", 2)
    charts.files["/index.yaml"] = index.encode()
    assert reason in why_unchecked(charts.host, "1.0.0", SCHEMES[0])
