"""Installs and upgrades deploy/chart on a real API server. There is no kubelet, so no pod runs."""

import asyncio
import base64
import shutil

import pytest

from bot.server.setup.settings import Settings
from bot.server.setup.stored import credentials_text
from tests.support.deploy import CHART, POSTGRESQL, SQLITE

pytestmark = [pytest.mark.asyncio(loop_scope="session"), pytest.mark.xdist_group("cluster")]

DEPLOYMENT = "/apis/apps/v1/namespaces/{}/deployments/wedgewatch"
CLAIM = "/api/v1/namespaces/{}/persistentvolumeclaims/wedgewatch"
INSTALL = ("upgrade", "--install", "--create-namespace", "wedgewatch")


@pytest.fixture
def next_release(tmp_path):
    chart = shutil.copytree(CHART, tmp_path / "chart")
    (chart / "Chart.yaml").write_text(
        "apiVersion: v2\nname: wedgewatch\nversion: 99.0.0\nappVersion: 99.0.0\n"
    )
    return chart


@pytest.mark.parametrize(("name", "values"), [("sqlite", SQLITE), ("postgresql", POSTGRESQL)])
async def test_it_upgrades_to_the_next_release(cluster, namespace, next_release, name, values):
    own = namespace(f"release-{name}")
    assert await own.helm(*INSTALL, CHART, values) == ""
    assert await own.helm(*INSTALL, next_release, values) == ""

    deployment = await cluster.call("GET", DEPLOYMENT.format(own.name))
    (container,) = deployment["spec"]["template"]["spec"]["containers"]
    assert deployment["metadata"]["generation"] == 2
    assert container["image"] == "registry.example.com/wedgewatch:99.0.0"


async def test_the_volume_outlives_a_switch_of_database_and_an_uninstall(cluster, namespace):
    own = namespace("switch")
    steps = [
        ((*INSTALL, CHART, SQLITE), "Recreate"),
        ((*INSTALL, CHART, POSTGRESQL), "RollingUpdate"),
        ((*INSTALL, CHART, SQLITE), "Recreate"),
        (("uninstall", "wedgewatch"), None),
        ((*INSTALL, CHART, SQLITE), "Recreate"),
    ]
    claims = set()
    for command, strategy in steps:
        assert await own.helm(*command) == ""
        deployment = await cluster.call("GET", DEPLOYMENT.format(own.name))
        assert deployment.get("spec", {}).get("strategy", {}).get("type") == strategy
        claims.add((await cluster.call("GET", CLAIM.format(own.name)))["metadata"]["uid"])
    assert len(claims) == 1


async def test_stored_credentials_move_into_a_secret(cluster, namespace, tmp_path, monkeypatch):
    own, file = namespace("moving"), tmp_path / "app.env"
    file.write_text(credentials_text({"app_id": 17, "private_key": "-- a --\nb+/=\n"}))
    assert await own.helm(*INSTALL, CHART, SQLITE) == ""
    assert await own.kubectl("create", "secret", "generic", "app", f"--from-env-file={file}") == ""
    switch = "--set=database=postgresql,replicas=3,credentialsSecret=app,postgresql.urlSecret=db"
    assert await own.helm(*INSTALL, CHART, "--reset-then-reuse-values", switch) == ""

    pod = (await cluster.call("GET", DEPLOYMENT.format(own.name)))["spec"]["template"]["spec"]
    name = pod["containers"][0]["envFrom"][0]["secretRef"]["name"]
    secret = await cluster.call("GET", f"/api/v1/namespaces/{own.name}/secrets/{name}")
    for variable, value in secret["data"].items():
        monkeypatch.setenv(variable, base64.b64decode(value).decode())
    settings = Settings.from_environment()
    assert (settings.app_id, settings.pem) == (17, "-- a --\nb+/=\n")


async def test_its_pod_meets_the_restricted_security_standard(cluster, namespace):
    own = namespace("restricted")
    assert await own.helm(*INSTALL, CHART, POSTGRESQL) == ""
    level = "pod-security.kubernetes.io/enforce=restricted"
    assert await own.kubectl("label", "namespace", own.name, level) == ""
    assert await own.kubectl("create", "serviceaccount", "default") == ""
    pod = (await cluster.call("GET", DEPLOYMENT.format(own.name)))["spec"]["template"]
    pod["metadata"]["name"] = "trial"
    pods = f"/api/v1/namespaces/{own.name}/pods?dryRun=All"

    # Admission learns of the label a moment later, so wait until it refuses what it should.
    as_root = pod | {"spec": pod["spec"] | {"securityContext": {}}}
    for _ in range(1000):
        if refusal := (await cluster.call("POST", pods, as_root)).get("message"):
            break
        await asyncio.sleep(0.05)
    assert "violates PodSecurity" in refusal
    assert (await cluster.call("POST", pods, pod))["kind"] == "Pod"
