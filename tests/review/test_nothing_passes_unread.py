"""A green check means that every changed infrastructure file was reviewed."""

import pytest

from bot.ecosystems.kubernetes.kustomize import builds
from bot.ecosystems.kubernetes.sources import index
from bot.model.settings import SETTINGS_PATH
from tests.support.git import Submodule
from tests.support.reviews import edited

WEB = """\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector: {matchLabels: {app: old}}
  template:
    metadata: {labels: {app: old}}
    spec: {containers: [{name: web, image: nginx}]}
"""
REFUSED = WEB.replace("old", "new")
CHART = "apiVersion: v2\nname: web\nversion: 0.0.0\n"
POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:bb\nsize 300\n"
OLD_PIN, NEW_PIN = Submodule("a" * 40), Submodule("b" * 40)


def flux(name, path):
    return (
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n"
        f"metadata: {{name: {name}}}\n"
        f"spec: {{path: {path}, prune: true, interval: 1h,\n"
        "  sourceRef: {kind: GitRepository, name: here}}\n"
    )


def chart(folder):
    return {
        f"{folder}/Chart.yaml": CHART,
        f"{folder}/values.yaml": "label: old\n",
        f"{folder}/templates/web.yaml": WEB.replace("old", "'{{ .Values.label }}'"),
    }


def rules(report):
    return [(finding.rule, finding.severity) for finding in report.findings]


def assert_blocked(report):
    assert rules(report) == [("immutable-field", "error")]


def assert_unchecked(report, path, reason):
    assert (report.conclusion, report.findings) == ("neutral", ())
    assert [(entry.path, reason in entry.reason) for entry in report.unchecked] == [(path, True)]


@pytest.mark.parametrize(
    ("path", "others"),
    [
        ("k8s/test/web.yaml", {"k8s/prod/web.yaml": WEB}),
        ("deploy/test-eu/web.yaml", {"deploy/prod-eu/apps/web.yaml": WEB}),
        ("clusters/prod/apps/docs/web.yaml", {}),
        ("apps/docs/web.yaml", {}),
        ("examples/web.yaml", {"root.yaml": flux("root", "examples")}),
        ("tests/web.yaml", {"live/kustomization.yaml": "resources: [../tests/web.yaml]"}),
        (
            "docs/c/web.yaml",
            {
                "root.yaml": flux("root", "docs/a"),
                "docs/a/a.yaml": flux("a", "docs/b"),
                "docs/b/b.yaml": flux("b", "docs/c"),
            },
        ),
        (
            "docs/b/web.yaml",
            {
                "live/kustomization.yaml": "resources: [../docs/a.yaml]",
                "docs/a.yaml": flux("a", "docs/b"),
            },
        ),
    ],
)
def test_evidence_outweighs_a_folders_name(report, path, others):
    result = report({path: WEB, **others}, {path: REFUSED})
    assert_blocked(result)
    assert not result.unchecked


def test_a_chart_may_be_called_docs(report):
    assert_blocked(report(chart("charts/docs"), {"charts/docs/values.yaml": "label: new"}))


@pytest.mark.parametrize("folder", ["k8s/test", "examples", "k8s/examples", "releases"])
def test_what_is_passed_over_is_named_once(report, folder):
    files = {f"{folder}/v1.2.3/a.yaml": WEB, f"{folder}/v1.2.3/b/c.yaml": WEB}
    result = report(files, edited(files, "old", "new"))
    assert_unchecked(result, f"{folder}/v1.2.3", f"nothing shows that `{folder}` is deployed")
    assert not result.needs_attention


def test_a_passed_over_chart_is_named(report):
    result = report(chart("examples/web"), {"examples/web/values.yaml": "label: new"})
    assert_unchecked(result, "examples/web/values.yaml", "`examples`")


@pytest.mark.parametrize(
    "head",
    [
        {"k8s/web.yaml": REFUSED, "k8s/Chart.yaml": CHART},
        {
            "k8s/web.yaml": REFUSED,
            "k8s/Chart.yaml": CHART,
            "k8s/templates/a.yaml": "{{ $f := .Files }}",
        },
        {"k8s/web.yaml": None, "k8s/test/web.yaml": REFUSED},
    ],
)
def test_a_change_cannot_hide_its_own_error(report, head):
    assert_blocked(report({"k8s/web.yaml": WEB}, head))


def test_removing_prod_does_not_hide_test(report):
    base = {"k8s/prod/a.yaml": "a: 1", "k8s/test/web.yaml": WEB}
    assert_blocked(report(base, {"k8s/prod/a.yaml": None, "k8s/test/web.yaml": REFUSED}))


def test_a_move_out_of_scope_is_named(report):
    result = report({"k8s/web.yaml": WEB}, {"k8s/web.yaml": None, "examples/web.yaml": WEB})
    assert_unchecked(result, "examples/web.yaml", "later reviews")


def test_a_manifest_that_lies_in_a_charts_folder_is_read(report):
    assert_blocked(report(chart("c") | {"c/extra.yaml": WEB}, {"c/extra.yaml": REFUSED}))


def test_a_manifest_that_a_template_embeds_is_not_applied(report):
    embeds = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
    embeds += 'data: {a: {{ .Files.Get "files/a.yaml" | quote }} }'
    base = chart("c") | {"c/files/a.yaml": WEB, "c/templates/a.yaml": embeds}
    assert report(base, {"c/files/a.yaml": REFUSED}).conclusion == "success"


@pytest.mark.parametrize(
    ("path", "text", "reason"),
    [
        ("main.tf", 'resource "a" "b" {}', "Terraform"),
        ("live/terragrunt.hcl", "inputs = {}", "Terraform"),
        ("deploy/apps.yaml", "releases:\n  - name: a\n    chart: b/c", "Helmfile"),
        ("bootstrap/crds.yaml", "helmDefaults:\n  wait: true", "Helmfile"),
        ("lib/web.libsonnet", "{}", "Jsonnet"),
        ("stack.yaml", "Resources:\n  A: {Type: AWS::S3::Bucket}", "CloudFormation"),
        ("k8s/web.yaml.j2", WEB, "template language"),
        ("k8s/web.tpl", WEB, "template language"),
        ("k8s/web.yaml", POINTER, "large file"),
        ("k8s/web.yaml", b"\0GITCRYPT\0abc", "git-crypt"),
        ("k8s/web.yaml", "$ANSIBLE_VAULT;1.1;AES256\n6162", "Ansible Vault"),
        (
            "k8s/hidden.yaml",
            "a: ENC[AES256_GCM,data:a]\nsops: {mac: 'ENC[AES256_GCM,data:b]'}",
            "SOPS",
        ),
        ("deploy/web-values.yaml", "anything: 1", "values"),
        ("deploy/prod.yaml", "label: new", "values"),
        ("deploy/other.yaml", "replicaCount: 2", "values"),
        ("c/prod.yaml", "label: a\nmore: 2", "values"),
        ("k8s/new.yaml", "apiVersion: v1\nkind: Service\nmetadata: {}", "`metadata.name`"),
        ("k8s/new.yaml", "apiVersion: v1\nkind:\nmetadata: {name: a}", "`kind`"),
        ("k8s/new.yaml", "apiVersion:\nkind: Service\nmetadata: {name: a}", "`apiVersion`"),
    ],
)
def test_what_no_reader_knows_is_unchecked(report, path, text, reason):
    assert_unchecked(report(chart("c") | {"k8s/web.yaml": WEB}, {path: text}), path, reason)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("docs/guide.md", WEB),
        ("main.go", "package main"),
        ("mkdocs.yml", "site_name: a\nnav: []"),
        (".github/workflows/ci.yaml", "on: push\njobs: {}"),
        ("c/tests/web_test.yaml", "suite: a\ntests: [{set: {label: b}}]"),
        ("tests/data.json", '{"kind": "a"}'),
        ("nginx.conf.j2", "listen {{ port }};"),
        ("theme", NEW_PIN),
    ],
)
def test_what_is_no_infrastructure_is_clean(report, path, text):
    result = report(chart("c") | {"theme": OLD_PIN}, {path: text})
    assert (result.conclusion, result.unchecked) == ("success", ())


def test_a_chart_called_cluster_has_tests_like_any_other(report):
    partial = "apiVersion: batch/v1\nkind: Job\nmetadata: {name: a}\n"
    result = report(chart("charts/cluster"), {"charts/cluster/test/assert.yaml": partial})
    assert result.findings == ()


def test_a_values_file_may_end_in_values(report):
    base = chart("c") | {"c/prod-values.yaml": "label: a"}
    assert_blocked(report(base, {"c/prod-values.yaml": "label: b"}))


def test_a_library_that_nothing_uses_is_unchecked(report):
    base = {"lib/Chart.yaml": f"{CHART}type: library", "lib/templates/_a.tpl": "a"}
    assert_unchecked(report(base, {"lib/templates/_a.tpl": "b"}), "lib/templates/_a.tpl", "library")


@pytest.mark.parametrize("name", ["app.properties", "run.py"])
def test_a_generators_file_outside_its_folder_is_followed(report, name):
    generator = f"configMapGenerator: [{{name: a, files: [../config/{name}]}}]"
    base = {"k8s/kustomization.yaml": generator, f"config/{name}": "a"}
    assert report(base, {f"config/{name}": "b"}).targets == ("k8s",)


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"k8s/kustomization.yaml": "resources: [../c/charts/sub/base]"}, "k8s"),
        ({"root.yaml": flux("root", "c/charts/sub/base")}, "root.yaml"),
        (chart("c"), "c"),
    ],
)
def test_the_bump_of_a_deployed_submodule_is_unchecked(report, files, place):
    result = report(files | {"c/charts/sub": OLD_PIN}, {"c/charts/sub": NEW_PIN})
    assert_unchecked(result, place, "`c/charts/sub`, which is a submodule")


@pytest.mark.parametrize(
    ("more", "listed", "reason"),
    [
        ({"sub": OLD_PIN}, "../sub/base", "submodule"),
        ({"k8s/big.yaml": POINTER}, "big.yaml", "large file"),
        ({".gitignore": "secret.yaml"}, "secret.yaml", ".gitignore"),
    ],
)
def test_a_build_that_lacks_what_the_applier_has_is_no_error(report, more, listed, reason):
    base = {"k8s/kustomization.yaml": "resources: [web.yaml]", "k8s/web.yaml": WEB, **more}
    result = report(base, {"k8s/kustomization.yaml": f"resources: [web.yaml, {listed}]"})
    assert_unchecked(result, "k8s", reason)


LIVE = {"root.yaml": flux("root", "live"), "live/web.yaml": WEB}


@pytest.mark.parametrize(
    "head",
    [
        {"new/kustomization.yaml": "resources: [missing.yaml]"},
        chart("new") | {"new/templates/a.yaml": "{{ if }}"},
        chart("new") | {"new/templates/a.yaml": "{{ .Values.a.b }}"},
        {"live/more.yaml": flux("more", "mistyped")},
    ],
)
def test_a_new_target_that_cannot_build_is_an_error(report, head):
    assert rules(report(LIVE, head)) == [("render-failed", "error")]


@pytest.mark.parametrize(
    ("base", "head"),
    [
        ({}, chart("new") | {"new/templates/a.yaml": '{{ required "set a" .Values.a }}'}),
        (
            {},
            chart("new")
            | {"new/templates/a.yaml": "# {{ .Values.a.b }}", "new/ci/a.yaml": "a: {}"},
        ),
        ({}, {"live/more.yaml": flux("more", "theirs").replace("here", "elsewhere")}),
        (
            {"a/kustomization.yaml": "resources: [missing.yaml]"},
            {"a/kustomization.yaml": None, "b/kustomization.yaml": "resources: [missing.yaml]"},
        ),
    ],
)
def test_a_new_target_that_may_build_elsewhere_is_unchecked(report, base, head):
    result = report(LIVE | base, head)
    assert (result.conclusion, result.findings) == ("neutral", ())


def test_targets_past_the_depth_limit_are_unchecked(report):
    chain = {f"d{n}/next.yaml": flux(f"k{n}", f"d{n + 1}") for n in range(12)}
    result = report(chain | {"d12/web.yaml": WEB}, {"d10/next.yaml": flux("k10", "d12")})
    assert any("deep" in entry.reason for entry in result.unchecked)


def test_a_local_config_object_is_not_judged(report):
    text = (
        "apiVersion: v1\nkind: ConfigMap\ndata: {days: '30'}\n"
        "metadata: {name: a, annotations: {config.kubernetes.io/local-config: 'true'}}\n"
    )
    result = report({"a.yaml": text}, {"a.yaml": text.replace("'30'", "30")})
    assert_unchecked(result, "a.yaml", "local-config")


def test_a_reader_that_crashes_costs_one_target(report, monkeypatch):
    def crash(*_):
        raise KeyError("hunter2")

    read = index.read_manifest
    monkeypatch.setattr(builds.Build, "render", crash)
    monkeypatch.setattr(
        index, "read_manifest", lambda path, *more: (crash if "bad" in path else read)(path, *more)
    )
    base = {"k/kustomization.yaml": "namePrefix: old", "bad/web.yaml": WEB, "good/web.yaml": WEB}
    result = report(base, edited(base, "old", "new"))
    assert_blocked(result)
    assert [entry.path for entry in result.unchecked] == ["bad/web.yaml", "k"]
    assert all("crashed with `KeyError`," in entry.reason for entry in result.unchecked)


def test_what_the_settings_skip_is_named_and_passes(report):
    result = report({SETTINGS_PATH: "skip: [k8s/]", "k8s/web.yaml": WEB}, {"k8s/web.yaml": REFUSED})
    assert (result.conclusion, result.skipped) == ("success", ("k8s/web.yaml",))


@pytest.mark.parametrize("folder", ["hack/new-cluster/templates", "portal/skeleton"])
def test_a_scripts_templates_are_unchecked_and_no_error(report, folder):
    path = f"{folder}/kustomization.yaml"
    assert_unchecked(
        report({"README.md": ""}, {path: "resources: [../base]"}), path, "nothing shows"
    )
