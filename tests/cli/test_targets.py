import json

import pytest

from tests.support.charts import chart, flux_kustomization
from tests.support.samples import CONFIG_MAP, DEPLOYMENT, SETTINGS

PROGRAM = 'import pulumi_aws as aws\naws.s3.Bucket("logs")\n'
FILES = {
    **chart(),
    **chart("examples/chart"),
    "chart/ci/edge.yaml": "tier: edge\n",
    "cluster/apps.yaml": flux_kustomization("apps", "./apps", prune=True, force=True),
    "apps/api.yaml": DEPLOYMENT,
    "remote/kustomization.yaml": "resources: [a.yaml, 'https://git.test/shop//app']\n",
    "remote/a.yaml": CONFIG_MAP,
    "broken/kustomization.yaml": "resources: [a.yaml, missing.yaml]\n",
    "broken/a.yaml": CONFIG_MAP,
    "loose/a.yaml": CONFIG_MAP,
    "stray/a.yaml": CONFIG_MAP + "  b: [\n",
    "infra/Pulumi.yaml": "name: infra\nruntime: python\n",
    "infra/Pulumi.dev.yaml": "config: {}\n",
    "infra/Pulumi.prod.yaml": "config: [\n",
    "infra/__main__.py": PROGRAM,
    "dotnet/Pulumi.yaml": "name: dotnet\nruntime: dotnet\n",
    "dotnet/Program.fs": "",
}


@pytest.fixture
def repo(checkout):
    return checkout({"README.md": ""}, FILES)


def test_json_has_each_target_with_its_applier_and_coverage(invoke, repo):
    run = invoke("targets", "--format=json", cwd=repo.folder)
    found = json.loads(run.stdout)
    targets = {it["name"]: it for it in found["targets"]}

    assert {
        name: (it["kind"], it["applier"]["tool"], it["resources"], it["coverage"])
        for name, it in targets.items()
    } == {
        "chart": ("chart", "helm", 1, "checked"),
        "chart with ci/edge.yaml": ("chart", "helm", 1, "checked"),
        "cluster": ("manifests", "kubectl", 1, "checked"),
        "Kustomization apps": ("Kustomization", "flux", 1, "checked"),
        "remote": ("kustomization", "kubectl", 1, "partly-checked"),
        "broken": ("kustomization", "kubectl", 0, "unchecked"),
        "loose": ("manifests", "kubectl", 1, "checked"),
        "infra/Pulumi.dev.yaml": ("Pulumi stack", "pulumi", 1, "checked"),
        "infra/Pulumi.prod.yaml": ("Pulumi stack", "pulumi", 1, "partly-checked"),
        "dotnet/Pulumi.yaml": ("Pulumi program", "pulumi", 0, "unchecked"),
    }
    assert len(targets) == len(found["targets"])
    assert "missing.yaml" in targets["broken"]["reasons"][0]
    assert targets["infra/Pulumi.dev.yaml"]["stack"] == "dev"
    assert [it["path"] for it in found["unreadable"]] == ["stray/a.yaml"]
    assert [it["path"] for it in found["passed_over"]] == ["examples/chart/Chart.yaml"]


def test_text_says_how_each_is_applied_and_why_one_is_unchecked(invoke, repo):
    run = invoke("targets", "--head=change", cwd=repo.folder)
    text = " ".join(run.stdout.split())

    assert (run.exit_code, run.stderr) == (0, "")
    assert "Applied by Flux, server-side, with pruning, recreating what cannot be updated" in text
    assert "Assumed to be applied by kubectl, client-side" in text
    assert ": Pulumi programs in F# are not read" in text
    assert "10 Targets: 6 checked, 2 partly checked, 2 unchecked." in text


def test_uncommitted_settings_count(invoke, checkout):
    repo = checkout({"a/a.yaml": CONFIG_MAP, SETTINGS: ""}, chart())
    (repo.folder / SETTINGS).write_text("skip: [chart]\ntargets: [{path: a, applier: flux}]\n")
    found = json.loads(invoke("targets", "--format=json", cwd=repo.folder).stdout)

    assert [(it["name"], it["applier"]["tool"]) for it in found["targets"]] == [("a", "flux")]
    assert found["passed_over"] == [{"path": "chart/Chart.yaml", "reason": "the settings skip it"}]


def test_a_repository_without_infrastructure(invoke, checkout):
    repo = checkout({"README.md": ""}, {"data.json": "{}"})
    assert invoke("targets", cwd=repo.folder).stdout == "No Targets.\n"


def test_many_targets_get_a_summary(invoke, change):
    files = {f"apps/{number}/kustomization.yaml": "resources: [/far]\n" for number in range(40)}
    folder = change(files, {}).repo.folder
    brief, whole = (
        invoke("targets", "--head=main", *more, cwd=folder).stdout for more in ([], ["--all"])
    )

    assert brief.startswith("40 Targets: 40 unchecked.") and brief.count("`/far`") == 1
    assert (brief.count("Kustomization"), whole.count("Kustomization")) == (0, 40)
