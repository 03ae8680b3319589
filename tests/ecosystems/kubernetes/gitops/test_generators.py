"""ApplicationSets generate what Argo CD would, with stand-ins for what only it knows."""

import pytest

from tests.support.charts import manifest
from tests.support.reviews import edited
from tests.support.samples import DEPLOYMENT

HERE = {"repoURL": "https://git.test/shop.git"}
APPS = {f"apps/{name}/api.yaml": DEPLOYMENT for name in ("base", "east", "west")}


def application_set(generator, name="{{name}}", path="apps/base", **spec):
    template = {
        "metadata": {"name": name},
        "spec": {
            "project": "default",
            "source": HERE | {"path": path},
            "destination": {"namespace": name},
        },
    }
    spec |= {"generators": [generator], "template": template}
    return {"set.yaml": manifest("argoproj.io/v1alpha1", "ApplicationSet", "all", spec)}


def listing(*elements):
    return {"list": {"elements": list(elements)}}


def merge(*generators):
    return {"merge": {"mergeKeys": ["name"], "generators": list(generators)}}


def cluster(name, tier):
    return {
        f"argo/{name}.yaml": f"apiVersion: v1\nkind: Secret\nmetadata:\n  name: {name}\n"
        f"  labels: {{argocd.argoproj.io/secret-type: cluster, tier: {tier}}}\n"
        f"stringData: {{name: {name}, server: 'https://{name}.test', config: hunter2}}\n"
    }


@pytest.fixture
def deployers(report):
    """The names of the Applications that take a folder. Nothing may go unchecked."""

    def names(files, folder="base"):
        result = report(APPS | files, {f"apps/{folder}/api.yaml": DEPLOYMENT.replace(":1", ":2")})
        assert (result.findings, result.unchecked) == ((), ())
        return sorted(name.split()[1] for name in result.targets if name.startswith("Application "))

    return names


def test_merge_overrides_only_the_rows_of_its_first_child(deployers):
    first = listing({"name": "a", "dir": "base"}, {"name": "b", "dir": "base"})
    second = listing({"name": "b", "dir": "east"}, {"name": "c", "dir": "east"})
    files = application_set(merge(first, second), path="apps/{{dir}}")
    assert (deployers(files), deployers(files, "east")) == (["a"], ["b"])


def test_merge_over_unknown_clusters_gives_the_default_and_each_override(deployers):
    overrides = listing({"name": "eu-1", "values.dir": "east"})
    generator = merge({"clusters": {"values": {"dir": "base"}}}, overrides)
    files = application_set(generator, path="apps/{{values.dir}}")
    assert (deployers(files), deployers(files, "east")) == (["any-cluster"], ["eu-1"])


def test_an_override_for_another_environments_cluster_is_no_fault(outcome):
    generator = merge({"clusters": {"values": {"dir": "base"}}}, listing())
    files = APPS | {"other/far/api.yaml": DEPLOYMENT}
    base = files | application_set(generator, path="apps/{{values.dir}}")

    def with_override(folder):
        generator["merge"]["generators"][1] = listing({"name": "eu-1", "values.dir": folder})
        return outcome(base, head=application_set(generator, path="apps/{{values.dir}}"))

    assert with_override("far") == []
    assert with_override("typo") == ["it deploys `apps/typo`, which is not in this repository"]


def test_generators_nest(deployers):
    pairs = {"matrix": {"generators": [listing({"name": "a"}), listing({"dir": "base"})]}}
    generator = merge(pairs, listing({"name": "a", "dir": "west"}))
    assert deployers(application_set(generator, path="apps/{{dir}}"), "west") == ["a"]


def test_go_templates_have_sprig_and_argo_cds_own_functions(deployers):
    name = '{{ .name | normalize }}-{{ dig "size" "small" . | trunc 2 }}'
    files = application_set(listing({"name": "My_App"}), name, goTemplate=True)
    assert deployers(files) == ["my-app-sm"]


def test_a_template_patch_is_applied(deployers):
    patch = "{{ if .moved }}spec: {source: {path: apps/east}}{{ else }}{}{{ end }}"
    rows = listing({"name": "a", "moved": True}, {"name": "b", "moved": False})
    files = application_set(rows, "{{.name}}", goTemplate=True, templatePatch=patch)
    assert (deployers(files), deployers(files, "east")) == (["b"], ["a"])


def test_clusters_come_from_their_secrets(deployers):
    generator = {"clusters": {"selector": {"matchLabels": {"tier": "live"}}}}
    files = application_set(generator) | cluster("one", "live") | cluster("two", "trial")
    assert deployers(files) == ["one"]


def test_the_folders_that_fit_a_path_stand_for_the_clusters(deployers):
    assert deployers(application_set({"clusters": {}}, path="apps/{{name}}"), "east") == ["east"]


def test_a_live_generator_costs_only_its_own_values(deployers):
    files = application_set({"pullRequest": {"github": {"repo": "shop"}}}, "pr-{{number}}")
    assert deployers(files) == ["pr-any-number"]


def test_a_git_generator_reads_another_repository(change, elsewhere):
    search = {"repoURL": elsewhere.url, "revision": "main", "directories": [{"path": "cha*"}]}
    files = APPS | application_set({"git": search}, "{{path.basename}}")
    pull = change(files, edited(APPS, ":1", ":2"))
    assert "Application chart" in pull.review(**elsewhere.options).targets


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        (application_set(merge(listing({"name": "a"}))), "has one child"),
        (application_set({"matrix": {"generators": [listing()] * 3}}), "needs exactly two"),
        (application_set(merge(listing({"name": "a"}, {"name": "a"}), listing())), "twice"),
        (application_set(listing({"name": 1})), "is not text"),
        (application_set(listing({"name": "a"}), "{{ .name | nope }}", goTemplate=True), "nope"),
        (
            application_set(
                listing({}), "{{.name}}", goTemplate=True, goTemplateOptions=["missingkey=error"]
            ),
            "no parameter `name`",
        ),
    ],
    ids=["merge", "matrix", "merge key", "number", "function", "missing key"],
)
@pytest.mark.parametrize(
    "before", [application_set(listing({"name": "a"})), {}], ids=["edited", "new"]
)
def test_what_the_controller_refuses_is_an_error(report, before, broken, cause):
    (finding,) = report(APPS | before, broken).findings
    assert (finding.rule, finding.severity, finding.path) == ("render-failed", "error", "set.yaml")
    assert cause in finding.message
