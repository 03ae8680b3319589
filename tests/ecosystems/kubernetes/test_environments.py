"""What a rule is told about the things that a change leaves alone."""

import pytest

from bot.model import Answer, Effect, KubernetesObject, Problem, Rule, Severity
from bot.review import pipeline
from bot.review.packs import load_rules
from tests.support.charts import (
    NO_BUMPS,
    application,
    chart,
    flux_kustomization,
    flux_source,
    helm_release,
    manifest,
    packaged,
)
from tests.support.reviews import edited

BROKER_TYPE = "Broker.mq.example.com"
BROKER = manifest("mq.example.com/v1", "Broker", "main", {"size": 1})
QUEUE = manifest("mq.example.com/v1", "Queue", "orders", {"broker": "main"})
YES, NO, CANNOT_TELL = Answer


def broker_chart(template=BROKER, values="name: main\nenabled: false\n"):
    return {
        "mq/Chart.yaml": "apiVersion: v2\nname: mq\nversion: 1.0.0\n",
        "mq/values.yaml": values,
        "mq/templates/broker.yaml": template,
    }


def overlay(name, more=""):
    return {
        "mq/base/kustomization.yaml": "resources: [broker.yaml]\n",
        "mq/base/broker.yaml": BROKER,
        f"mq/overlays/{name}/kustomization.yaml": f"resources: [../../base]\n{more}",
    }


def remote_release(url):
    source = {"chart": "shop", "sourceRef": {"kind": "HelmRepository", "name": "charts"}}
    return {
        "flux/source.yaml": flux_source("HelmRepository", url=url),
        "flux/release.yaml": helm_release(chart={"spec": source}),
    }


@pytest.fixture
def with_rule(monkeypatch):
    def register(function, **options):
        rule = Rule("asks", "It asks.", Severity.ERROR, Effect.LOOPS)
        rule.condition(KubernetesObject, "Queue.mq.example.com", **options)(function)
        monkeypatch.setattr(pipeline, "load_rules", lambda: load_rules() | {rule.id: rule})

    return register


@pytest.fixture
def ask(change, with_rule):
    """Adds a Queue to production, and returns what its Environment says."""

    def answer(files, type_=BROKER_TYPE, name="main", namespace=None, **options):
        answers = []

        def check(queue, side):
            answers.append(side.environment_of(queue).has(type_, name, namespace))
            return ()

        with_rule(check)
        change(files | NO_BUMPS, {"prod/queue.yaml": QUEUE}).review(**options)
        (only,) = answers
        return only

    return answer


TEMPLATED = BROKER.replace("name: main", "name: {{ .Values.name }}")
DEPLOYED_CHART = {
    "flux/release.yaml": helm_release(
        chart={"spec": {"chart": "./mq", "sourceRef": {"kind": "GitRepository", "name": "here"}}},
        values={"name": "main"},
    ),
    **broker_chart(TEMPLATED, "name: other\n"),
}
REPOSITORIES = {
    "nothing": ({}, NO),
    "a loose file": ({"broker.yaml": BROKER}, YES),
    "a loose file of staging": ({"staging/broker.yaml": BROKER}, NO),
    "an example": ({"examples/broker.yaml": BROKER}, NO),
    "a file that cannot be read": ({"broker.yaml": BROKER + "  a: [\n"}, CANNOT_TELL),
    "a chart's template": (broker_chart(TEMPLATED), YES),
    "a chart with another name": (broker_chart(TEMPLATED, "name: other\n"), NO),
    "a chart with production's values": (
        broker_chart(TEMPLATED, "name: other\n") | {"mq/values-prod.yaml": "name: main\n"},
        YES,
    ),
    "a chart with staging's values": (
        broker_chart(TEMPLATED, "name: other\n") | {"mq/values-staging.yaml": "name: main\n"},
        NO,
    ),
    "a chart that computes the kind": (
        broker_chart(BROKER.replace("Broker", '{{ "broker" | title }}')),
        YES,
    ),
    "a chart whose option is off": (
        broker_chart("{{ if .Values.enabled }}\n" + BROKER + "{{ end }}\n"),
        CANNOT_TELL,
    ),
    "a chart that names it after a release that is not known": (
        broker_chart(BROKER.replace("name: main", "name: {{ .Release.Name }}")),
        CANNOT_TELL,
    ),
    "a chart that fails": (broker_chart(TEMPLATED + '{{ fail "no" }}'), CANNOT_TELL),
    "an unrelated chart": (chart(), NO),
    "a release's values": (DEPLOYED_CHART, YES),
    "a release below a Flux Kustomization": (
        DEPLOYED_CHART | {"root.yaml": flux_kustomization("all", "./flux")},
        YES,
    ),
    "a default that the chart's only release overrides": (
        edited(DEPLOYED_CHART, "name: main", "name: main2")
        | broker_chart(TEMPLATED)
        | {"root.yaml": flux_kustomization("all", "./flux")},
        NO,
    ),
    "a release whose chart is patched in": (
        broker_chart(TEMPLATED, "name: other\n")
        | {
            "flux/release.yaml": DEPLOYED_CHART["flux/release.yaml"].replace("./mq", "./nothing"),
            "flux/kustomization.yaml": "resources: [release.yaml]\npatches: [{path: chart.yaml}]\n",
            "flux/chart.yaml": helm_release(chart={"spec": {"chart": "./mq"}}),
        },
        YES,
    ),
    "production's overlay": (overlay("prod"), YES),
    "only staging's overlay": (overlay("staging"), NO),
    "an overlay that renames it": (overlay("prod", "namePrefix: eu-\n"), NO),
    "a file that its kustomization does not list": (
        {"mq/kustomization.yaml": "resources: []\n", "mq/broker.yaml": BROKER},
        CANNOT_TELL,
    ),
    "a remote base": (
        {"mq/kustomization.yaml": "resources: ['https://127.0.0.1/mq.yaml']\n"},
        CANNOT_TELL,
    ),
    "a chart that cannot be fetched": (remote_release("https://127.0.0.1:1"), CANNOT_TELL),
    "Helmfile": ({"helmfile.yaml": "releases: [{name: a, chart: b/c}]\n"}, CANNOT_TELL),
    "Terraform that installs a chart": ({"a.tf": 'resource "helm_release" "a" {}'}, CANNOT_TELL),
    "other Terraform": ({"a.tf": 'resource "aws_vpc" "a" {}'}, NO),
}


@pytest.mark.parametrize(("files", "expected"), REPOSITORIES.values(), ids=REPOSITORIES)
def test_it_says_no_only_where_it_has_seen_all_that_could_make_one(ask, files, expected):
    assert ask(files) is expected


def test_a_chart_from_elsewhere_is_fetched_to_answer(ask, charts):
    charts.publish(
        "3.0.0", packaged(chart("shop", version="3.0.0") | {"shop/templates/b.yaml": BROKER})
    )
    files, options = remote_release(charts.url), {"chart_hosts": (charts.host,)}

    assert ask(files, **options) is YES
    assert ask(files, name="other", **options) is NO


def test_an_object_that_names_no_namespace_may_be_in_any(ask):
    assert ask({"broker.yaml": BROKER}, namespace="shop") is CANNOT_TELL
    assert ask(overlay("prod", "namespace: shop\n"), namespace="shop") is YES
    assert ask(overlay("prod", "namespace: mq\n"), namespace="shop") is NO


def test_a_secret_may_come_from_a_generator_or_a_controller(ask):
    generator = "secretGenerator: [{name: db, options: {disableNameSuffixHash: true}}]\n"
    external = manifest("external-secrets.io/v1", "ExternalSecret", "a", {"target": {"name": "db"}})

    assert ask({"app/kustomization.yaml": generator}, "Secret", "db") is YES
    assert ask({"db.yaml": external}, "Secret", "db") is CANNOT_TELL
    assert ask({"db.yaml": external}, "Secret", "a") is NO


def test_the_cluster_and_the_appliers_make_objects_too(ask):
    creates = {"syncOptions": ["CreateNamespace=true"]}
    argo = overlay("prod") | {
        "app.yaml": application(source={"path": "mq/overlays/prod"}, syncPolicy=creates)
    }
    claims = {"volumeClaimTemplates": [{"metadata": {"name": "data"}}]}
    database = {"db.yaml": manifest("apps/v1", "StatefulSet", "db", claims)}

    assert ask({}, "ServiceAccount", "default") is CANNOT_TELL
    assert ask(argo, "Namespace", "shop") is CANNOT_TELL
    assert ask(argo, "Namespace", "other") is NO
    assert ask(database, "PersistentVolumeClaim", "data-db-0") is CANNOT_TELL
    assert ask(database, "PersistentVolumeClaim", "data") is NO


def test_past_the_budget_it_cannot_tell(ask, monkeypatch):
    monkeypatch.setattr("bot.ecosystems.kubernetes.environments.untouched.MAX_RENDERS", 0)

    assert ask(overlay("prod")) is ask(broker_chart(TEMPLATED)) is CANNOT_TELL


def test_only_what_may_hold_the_answer_is_rendered(ask, monkeypatch):
    monkeypatch.setattr("bot.ecosystems.kubernetes.environments.untouched.MAX_RENDERS", 1)
    others = chart("one") | chart("two") | overlay("staging") | overlay("dev")

    assert ask(others | overlay("prod")) is YES
    assert ask(others | overlay("prod"), name="other") is NO


def test_an_answer_is_no_boolean():
    with pytest.raises(TypeError, match="three values"):
        assert not NO


def broker_is_missing(queue, side):
    wanted = queue.at("spec.broker")
    if wanted.text not in [one.name for one in queue.neighbours_among(side.objects(BROKER_TYPE))]:
        yield Problem(wanted, "It waits for ever.", wanted.text)


def test_an_error_that_rests_on_an_incomplete_list_only_warns(report, with_rule):
    with_rule(broker_is_missing)
    (finding,) = report(remote_release("https://127.0.0.1:1"), {"queue.yaml": QUEUE}).findings

    assert finding.severity == "warning"
    assert "HelmRelease shop/shop" in finding.message


@pytest.mark.parametrize(
    ("files", "old", "new"),
    [
        (overlay("prod"), "[broker.yaml]", "[]"),
        (overlay("prod"), "../base]", "../base]\nnameSuffix: -eu"),
        (broker_chart(TEMPLATED), "name: main", "name: other"),
    ],
)
def test_a_watched_object_that_goes_stirs_an_untouched_chart(report, with_rule, files, old, new):
    with_rule(broker_is_missing, watches=(BROKER_TYPE,))
    user = chart("app") | {
        "app/templates/queue.yaml": QUEUE.replace("orders", "{{ .Values.tier }}")
    }
    findings = report(files | user | NO_BUMPS, edited(files, old, new)).findings

    assert [
        (finding.severity, finding.resource) for finding in findings if finding.rule == "asks"
    ] == [("error", "Queue web")]


def test_a_definition_is_found_in_an_untouched_charts_template(change, with_rule):
    spec = {"group": "mq.example.com", "names": {"kind": "Queue"}}
    crd = manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", "NAME", spec)
    found = []
    with_rule(lambda queue, side: found.append(side.definition_of(queue).crd.name) or ())
    files = broker_chart(crd.replace("NAME", "{{ .Values.name }}"))
    change(files, {"queue.yaml": QUEUE}).review()

    assert found == ["main"]
