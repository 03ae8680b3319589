"""What deploy/chart renders, and what it refuses."""

import subprocess

import pytest
import yaml

from bot import __version__
from bot.server.setup.settings import Settings
from bot.tools import programs
from tests.support.deploy import CHART, POSTGRESQL, SQLITE


def helm_template(*options, release="wedgewatch"):
    command = [programs.find("helm"), "template", release, CHART, *options]
    return subprocess.run(command, env={}, capture_output=True, text=True)


def render(*options, **more):
    run = helm_template(*options, **more)
    assert run.stderr == ""
    return {it["kind"]: it for it in yaml.safe_load_all(run.stdout)}


def pod_of(objects):
    pod = objects["Deployment"]["spec"]["template"]["spec"]
    return pod, pod["containers"][0]


@pytest.mark.parametrize(
    ("options", "kinds"),
    [
        ([SQLITE], {"PersistentVolumeClaim"}),
        ([SQLITE, "--set=sqlite.existingClaim=mine"], set()),
        ([POSTGRESQL], {"Ingress", "PodDisruptionBudget"}),
    ],
)
def test_the_values_choose_the_objects(options, kinds):
    assert render(*options).keys() == {"Deployment", "Service"} | kinds


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ([], "set image.repository"),
        ([SQLITE, "--set=replicas=2"], "SQLite serves one replica"),
        ([SQLITE, "--set=replica=2"], "replica"),
        ([SQLITE, "--set=database=mysql"], "postgresql"),
        ([SQLITE, "--set=env.WEDGEWATCH_PORT=80"], "remove env.WEDGEWATCH_PORT"),
        ([POSTGRESQL, "--set=credentialsSecret="], "set credentialsSecret"),
        ([POSTGRESQL, "--set=postgresql.urlSecret="], "set postgresql.urlSecret"),
    ],
)
def test_values_that_cannot_work_are_refused(options, complaint):
    run = helm_template(*options)
    assert run.returncode
    assert complaint in run.stderr


def test_the_server_reads_its_settings_as_the_pod_is_laid_out(monkeypatch):
    pod, container = pod_of(render(POSTGRESQL))
    for variable in container["env"]:
        if variable["name"].startswith("WEDGEWATCH_") and "value" in variable:
            monkeypatch.setenv(variable["name"], variable["value"])
    settings = Settings.from_environment()

    ports = {it["name"]: it["containerPort"] for it in container["ports"]}
    assert ports == {"http": settings.port, "metrics": settings.metrics_port}
    assert (settings.host, settings.allow_unconfined_renders) == ("0.0.0.0", False)
    assert container["securityContext"]["readOnlyRootFilesystem"]
    writable = {it["mountPath"] for it in container["volumeMounts"] if not it.get("readOnly")}
    assert writable == {str(settings.data_dir), "/tmp"}
    assert container["image"].endswith(f":{__version__}")
    assert pod["enableServiceLinks"] is False


def test_only_readiness_depends_on_the_database():
    _, container = pod_of(render(SQLITE))
    probes = {key: it["httpGet"]["path"] for key, it in container.items() if key.endswith("Probe")}
    assert probes == {
        "startupProbe": "/healthz",
        "livenessProbe": "/healthz",
        "readinessProbe": "/readyz",
    }


def test_values_stay_text():
    text = 'a: "b" #{{ c }}'
    objects = render(SQLITE, f"--set-literal=env.NOTE={text}", "--set-json=env.N=1e6", release="no")
    variables = {it["name"]: it["value"] for it in pod_of(objects)[1]["env"]}
    assert (variables["NOTE"], variables["N"]) == (text, "1000000")
    assert objects["Service"]["spec"]["selector"]["app.kubernetes.io/instance"] == "no"
