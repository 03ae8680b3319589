"""A bot raises a remote chart's version."""

import pytest

from bot.tools import archives
from tests.support.charts import (
    NO_BUMPS,
    application,
    chart,
    chart_host,
    flux_source,
    helm_release,
    packaged,
)
from tests.support.reviews import edited

SOURCE = {"kind": "HelmRepository", "name": "charts"}
FROM_REPOSITORY = helm_release(
    chart={"spec": {"chart": "shop", "version": "1.0.0", "sourceRef": SOURCE}}
)


def flux_http(host):
    return {
        "release.yaml": FROM_REPOSITORY,
        "source.yaml": flux_source("HelmRepository", url=f"http://{host}"),
    }


def flux_oci(host):
    source = flux_source("HelmRepository", type="oci", url=f"oci://{host}/charts")
    return {"release.yaml": FROM_REPOSITORY, "source.yaml": source}


def flux_chart_ref(host):
    return {
        "release.yaml": helm_release(chartRef={"kind": "OCIRepository", "name": "charts"}),
        "source.yaml": flux_source(
            "OCIRepository", url=f"oci://{host}/charts/shop", ref={"tag": "1.0.0"}
        ),
    }


def argo_http(host):
    return {
        "app.yaml": application(
            source={"repoURL": f"http://{host}", "chart": "shop", "targetRevision": "1.0.0"}
        )
    }


def argo_oci(host):
    return {
        "app.yaml": application(
            source={"repoURL": f"{host}/charts", "chart": "shop", "targetRevision": "1.0.0"}
        )
    }


def dependency(host):
    entry = f"dependencies:\n- name: shop\n  version: 1.0.0\n  repository: http://{host}\n"
    return NO_BUMPS | {"all/Chart.yaml": f"apiVersion: v2\nname: all\nversion: 5.5.5\n{entry}"}


WAYS = [flux_http, flux_oci, flux_chart_ref, argo_http, argo_oci, dependency]


@pytest.fixture
def bump(change, charts):
    def make(way, to="2.0.0"):
        files = way(charts.host)
        return change(files, edited(files, ": 1.0.0", f": {to}"))

    return make


@pytest.mark.parametrize("way", WAYS)
def test_a_bump_that_moves_a_selector_is_an_error_on_the_version(bump, charts, way):
    ((rule, severity, line),) = bump(way).verdicts(chart_hosts=(charts.host,))
    assert (rule, severity, line.split()[-1]) == ("immutable-field", "error", "2.0.0")


@pytest.mark.parametrize("way", WAYS)
def test_a_harmless_bump_passes(bump, charts, way):
    report = bump(way, "1.1.0").review(chart_hosts=(charts.host,))
    assert (report.conclusion, report.needs_attention) == ("success", False)


@pytest.mark.parametrize("way", WAYS)
def test_without_the_host_a_major_jump_is_a_warning_that_names_it(bump, charts, way):
    pull = bump(way)
    report = pull.review()

    (finding,) = report.findings
    assert (finding.rule, report.conclusion) == ("chart-major-jump", "neutral")
    assert pull.line_of(finding).endswith("2.0.0")
    assert f"`{charts.host}` is not on `WEDGEWATCH_CHART_HOSTS`" in finding.message
    assert charts.requests == []


@pytest.mark.parametrize("way", [flux_http, flux_oci])
def test_a_range_takes_the_newest_version_in_it(bump, charts, way):
    options = {"chart_hosts": (charts.host,)}
    assert bump(way, "1.x").verdicts(**options) == []
    assert [it[0] for it in bump(way, "'>=1.0'").verdicts(**options)] == ["immutable-field"]


@pytest.mark.parametrize("way", [flux_http, flux_oci])
def test_a_version_that_does_not_exist_is_an_error(bump, charts, way):
    verdicts = bump(way, "1.9.9").verdicts(chart_hosts=(charts.host,))
    assert verdicts == [("render-failed", "error", "release.yaml: version: 1.9.9")]


def test_a_chart_is_downloaded_once(bump, charts, tmp_path):
    pull, options = bump(flux_oci), {"chart_hosts": (charts.host,), "cache": tmp_path / "cache"}
    first = pull.review(**options)
    charts.requests.clear()

    assert (pull.review(**options), charts.requests) == (first, [])
    assert pull.review(cache=options["cache"]).findings[0].rule == "chart-major-jump"


@pytest.mark.parametrize("detour", ["redirect", "token realm"])
def test_a_host_cannot_send_the_review_to_another(bump, charts, detour):
    with chart_host() as other:
        if detour == "redirect":
            charts.redirects["/v2/charts/shop/blobs/"] = f"{other.url}/blob"
        else:
            charts.realm = other.realm
        report = bump(flux_oci, "1.1.0").review(chart_hosts=(charts.host,))

        assert other.requests == []
        assert f"`{other.host}` is not on" in report.unchecked[0].reason


def test_an_allowed_redirect_is_followed_without_the_token(bump, charts):
    with chart_host() as store:
        for path in (it for it in charts.files if "/blobs/" in it):
            name = f"/{path.rpartition(':')[2]}"
            store.files[name], charts.redirects[path] = charts.files[path], store.url + name
        verdicts = bump(flux_oci).verdicts(chart_hosts=(charts.host, store.host))

        assert [it[0] for it in verdicts] == ["immutable-field"]
        assert {token for _, token in store.requests} == {None}


@pytest.mark.parametrize(
    ("archive", "reason"),
    [
        (packaged({"shop/big": b"0" * 2**21}), "unpacks past the limit"),
        (packaged(chart("shop") | {"shop/../../up": "x"}), "leaves the chart"),
        (b"<html>", "not a packaged chart"),
    ],
    ids=["too large", "path outside", "no archive"],
)
def test_a_bad_archive_leaves_the_target_unchecked(bump, charts, monkeypatch, archive, reason):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 2**20)
    charts.publish("1.2.0", archive)
    report = bump(flux_http, "1.2.0").review(chart_hosts=(charts.host,))

    assert (report.conclusion, report.findings) == ("neutral", ())
    assert reason in report.unchecked[0].reason
