"""The Plan for people."""

import pytest
import yaml

from bot.model import PlanAction
from tests.support.charts import NO_BUMPS, chart
from tests.support.pulumi import project
from tests.support.reviews import edited
from tests.support.samples import DEPLOYMENT, SETTINGS


def manifest(kind, api="v1", name="a", **fields):
    metadata = {"name": name, **fields.pop("metadata", {})}
    body = {"apiVersion": api, "kind": kind, "metadata": metadata, **fields}
    return {f"k8s/{name}.yaml": yaml.safe_dump(body, sort_keys=False)}


def pod(**container):
    return manifest("Pod", spec={"containers": [{"name": "main", "image": "a", **container}]})


def config(**data):
    return manifest("ConfigMap", data=data)


def crd(**properties):
    schema = {"openAPIV3Schema": {"type": "object", "properties": properties}}
    versions = [{"name": "v1", "served": True, "storage": True, "schema": schema}]
    names = {"kind": "Widget", "plural": "widgets"}
    spec = {"group": "acme.io", "scope": "Cluster", "names": names, "versions": versions}
    api = "apiextensions.k8s.io/v1"
    return manifest("CustomResourceDefinition", api, "widgets.acme.io", spec=spec)


def ports(*numbers):
    return pod(ports=[{"containerPort": number} for number in numbers])


TEXT = "".join(f"line {number}\n" for number in range(20))
MAIN = "spec.containers[main]"
STRING = {"type": "string"}
EDITS = {
    "a value": (config(a="x"), config(a="8"), ["- data.a: x", '+ data.a: "8"']),
    "an item before others": (
        ports(80, 443),
        ports(22, 80, 443),
        [f"+ {MAIN}.ports[0]:", "+   containerPort: 22"],
    ),
    "an argument goes": (pod(args=["a", "b", "c"]), pod(args=["b", "c"]), [f"- {MAIN}.args[0]: a"]),
    "another order": (
        pod(env=[{"name": "A"}, {"name": "B"}]),
        pod(env=[{"name": "B"}, {"name": "A"}]),
        [f"! {MAIN}.env is in another order"],
    ),
    "a line of a file": (
        config(file=TEXT),
        config(file=TEXT.replace("line 19", "last")),
        ["  data.file: |", "    line 17", "    line 18", "-   line 19", "+   last"],
    ),
    "the end of a long line": (
        config(a="x " * 500 + "old"),
        config(a="x " * 500 + "new"),
        [f"- data.a: …{'x ' * 20}old", f"+ data.a: …{'x ' * 20}new"],
    ),
    "a Secret": (
        manifest("Secret", stringData={"a": "hunter-22"}),
        manifest("Secret", stringData={"a": "hunter-23", "b": "plain"}),
        ["! stringData.a changes in a hidden value", "+ stringData.b: •••"],
    ),
    "the value of a flag": (
        pod(args=["--password", "hunter-22"]),
        pod(args=["-v", "--password", "hunter-23"]),
        [f"+ {MAIN}.args[0]: -v", f"! {MAIN}.args[2] changes in a hidden value"],
    ),
    "a CRD": (
        crd(size=STRING, old=STRING),
        crd(size={"type": "integer"}, new={"type": "object", "properties": {"a": STRING}}),
        ["- v1 loses old", "+ v1 gains new", "! v1 changes size"],
    ),
    "a CRD's prose": (
        crd(size=STRING),
        crd(size=STRING | {"description": "How large"}),
        ["! v1: only descriptions change"],
    ),
    "a Pulumi resource": (
        project("nodejs", 'new aws.sqs.Queue("jobs", { delaySeconds: 1 });'),
        project("nodejs", 'new aws.sqs.Queue("jobs", { delaySeconds: 2 }, { dependsOn: [] });'),
        ["- delaySeconds: 1", "+ delaySeconds: 2"],
    ),
}


@pytest.mark.parametrize(("base", "head", "lines"), EDITS.values(), ids=EDITS)
def test_the_lines_of_an_update(report, base, head, lines):
    (diff,) = report(base, head).diffs
    assert (diff.action, list(diff.lines)) == (PlanAction.UPDATE, lines)


def test_a_copy_of_a_secret_is_hidden_in_a_new_object(report):
    secret = manifest("Secret", name="db", stringData={"word": "swordfish"})
    diffs = report({"README.md": ""}, secret | config(harmless="swordfish", mode="fast")).diffs

    assert {"+   harmless: •••", "+   mode: fast"} <= set(diffs[0].lines)
    assert "swordfish" not in repr(diffs)


def test_version_labels_and_checksums_are_folded_away_and_come_last(report):
    def files(version):
        labels, sums = {"helm.sh/chart": f"a-{version}"}, {"checksum/config": version}
        return (
            manifest("ConfigMap", name="a", metadata={"labels": labels})
            | manifest("ConfigMap", name="b", metadata={"annotations": sums})
            | manifest("ConfigMap", name="c", metadata={"labels": labels}, data={"a": version})
        )

    real, routine = report(files("v1"), files("v2")).diffs
    assert real.lines == ("- data.a: v1", "+ data.a: v2")
    assert (len(routine.resources), routine.lines) == (2, ())


def test_one_diff_in_many_clusters_shows_once_and_says_where(report):
    overlay = "resources: [../../base]\nnamePrefix: {}-\n"
    files = {"base/kustomization.yaml": "resources: [api.yaml]", "base/api.yaml": DEPLOYMENT}
    files |= {f"clusters/{it}/kustomization.yaml": overlay.format(it) for it in ("east", "west")}
    result = report(files, edited(files, "image: ", "image: mirror.test/"))

    assert [diff.places for diff in result.diffs] == [["east", "west"]]
    assert [(it.place, it.actions, it.restarted) for it in result.tallies] == [
        ("east", {PlanAction.UPDATE: 1}, 1),
        ("west", {PlanAction.UPDATE: 1}, 1),
    ]
    assert not result.needs_attention


def test_a_generated_config_map_reads_as_an_update(report):
    files = {"app/kustomization.yaml": "configMapGenerator: [{name: a, literals: [mode=slow]}]"}
    result = report(files, edited(files, "slow", "fast"))
    (diff,) = result.diffs

    assert (diff.action, result.needs_attention) == (PlanAction.UPDATE, False)
    assert {"- data.mode: slow", "+ data.mode: fast"} <= set(diff.lines)


def test_a_deletion_comes_first_and_is_worth_a_comment(report):
    files = chart() | NO_BUMPS | {"chart/templates/b.yaml": config(a="b")["k8s/a.yaml"]}
    result = report(files, {"chart/templates/b.yaml": None} | edited(files, "image: ", "image: a/"))

    assert [diff.action for diff in result.diffs] == [PlanAction.DELETE, PlanAction.UPDATE]
    assert (result.findings, result.comment_carries_plan) == ((), True)


def test_a_hook_that_only_gets_a_new_version_label_is_not(report):
    metadata = {"annotations": {"helm.sh/hook": "pre-upgrade"}, "labels": {"chart": "a-1"}}
    hook = manifest("ConfigMap", metadata=metadata)["k8s/a.yaml"]
    files = chart() | NO_BUMPS | {"chart/templates/b.yaml": hook}
    result = report(files, edited(files, "a-1", "a-2"))

    assert ([it.action for it in result.plan], result.needs_attention) == (["replace"], False)


@pytest.mark.parametrize(("head", "is_posted"), [(config(a="y"), True), ({"a.md": ""}, False)])
def test_a_setting_posts_every_plan(report, head, is_posted):
    files = config(a="x") | {SETTINGS: "always-post-plan: true"}
    assert report(files, head).needs_attention == is_posted
