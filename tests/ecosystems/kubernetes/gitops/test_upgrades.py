"""Helm and Flux upgrade a release that is installed. Argo CD renders an install every time."""

import pytest

from tests.support.charts import LOCAL_CHART, NO_BUMPS, application, chart, helm_release
from tests.support.samples import CONFIG_MAP

CHART = chart() | NO_BUMPS
FLUX = {"release.yaml": helm_release(chart=LOCAL_CHART)}
ARGO = {"app.yaml": application(source={"repoURL": "https://git.test/shop.git", "path": "chart"})}
GUARD = "chart/templates/guard.yaml"
FAILS = '{{ if .Release.IsUpgrade }}{{ fail "reinstall" }}{{ end }}\n'
NEEDS_CLUSTER = FAILS.replace(
    ".Release.IsUpgrade", 'and .Release.IsUpgrade (not (lookup "v1" "Secret" "" "db"))'
)


@pytest.mark.parametrize(
    ("owner", "count"), [({}, 1), (FLUX, 1), (ARGO, 0)], ids=["helm", "flux", "argo"]
)
def test_a_chart_that_fails_only_in_an_upgrade(outcome, owner, count):
    found = outcome(CHART | owner, head={GUARD: FAILS})
    assert found == [f"error render-failed at {GUARD}: {FAILS.strip()}"] * count


def test_a_new_release_is_an_install(outcome):
    assert outcome(CHART | {GUARD: FAILS}, head=FLUX) == []


def test_an_upgrade_that_comes_to_need_the_cluster_is_unchecked(outcome):
    (reason,) = outcome(CHART | FLUX, head={GUARD: NEEDS_CLUSTER})
    assert reason.startswith("it is compared as an install")


def test_a_chart_whose_upgrade_always_needs_the_cluster_is_compared_as_an_install(outcome):
    found = outcome(CHART | FLUX | {GUARD: NEEDS_CLUSTER}, "tier: web", "tier: edge")
    assert found == ["error immutable-field at chart/values.yaml: tier: edge"]


def test_what_only_a_charts_new_users_get_is_unchecked(outcome):
    files = CHART | {GUARD: "{{ if .Release.IsInstall }}\n" + CONFIG_MAP + "{{ end }}\n"}
    assert outcome(files, "west", "east") == []
    assert outcome(files, "owner: shop", "owner: store") == [
        "`ConfigMap notes`, which only an install has, went unreviewed"
    ]
