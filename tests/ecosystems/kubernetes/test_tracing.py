"""A finding on a rendered object lands on the edit that caused it, and so does its fix."""

from bot.ecosystems.kubernetes.tracing import trials
from bot.files.hunks import hunks_between
from bot.model.text import TextFile
from tests.support.charts import NO_BUMPS, TEMPLATE, chart
from tests.support.reviews import edited
from tests.support.samples import DEPLOYMENT, SECRET_VALUE, SETTINGS

CHART = chart() | NO_BUMPS
WITH_ENV = CHART | {
    "chart/templates/api.yaml": TEMPLATE.replace(
        'containers: [{name: main, image: "shop/main:1"}]',
        "containers:\n        - name: main\n          env:\n"
        "            {{- toYaml .Values.env | nindent 12 }}",
    ),
    "chart/values.yaml": "tier: web\nenv:\n  - name: DEBUG\n    value: quiet\n",
}


def test_of_several_edits_that_look_alike_the_real_cause_is_blamed(change):
    base = CHART | {
        "chart/values.yaml": "decoy:\n  tier: web\nregion: west\ntier: web\nlast: web\n"
    }
    pull = change(base, edited(base, ": web", ": edge", "1.0.0", "1.0.1"))
    (finding,) = pull.review().findings
    assert (finding.path, finding.line) == ("chart/values.yaml", 4)


def test_a_deleted_override_is_blamed_where_it_stood(change):
    base = CHART | {"chart/values-prod.yaml": "region: east\ntier: edge\nsize: 3\n"}
    pull = change(base, edited(base, "tier: edge\n", "", "west", "north"))
    assert pull.verdicts() == [("immutable-field", "error", "chart/values-prod.yaml: region: east")]


def test_the_fix_goes_into_the_values_file_that_holds_the_value(change):
    pull = change(WITH_ENV, edited(WITH_ENV, "quiet", "true"))
    report = pull.review()

    (finding,) = report.findings
    assert pull.line_of(finding) == "chart/values.yaml: value: true"
    assert 'value: "true"' in pull.assert_fix_clears(finding, report)["chart/values.yaml"]


def test_the_fix_goes_into_the_patch_that_sets_the_value(change):
    patch = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: api}\nspec:\n  replicas: 3\n"
    scaler = (
        "apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata: "
        "{name: api}\nspec:\n  scaleTargetRef: {kind: Deployment, name: api}\n"
    )
    patches = "[{path: patch.yaml}]\n"
    base = {
        "app/api.yaml": DEPLOYMENT,
        "app/scaler.yaml": scaler,
        "app/patch.yaml": patch.replace("replicas", "minReadySeconds"),
        "app/kustomization.yaml": f"resources: [api.yaml, scaler.yaml]\npatches: {patches}",
    }
    pull = change(base, {"app/patch.yaml": base["app/patch.yaml"] + "  replicas: 3\n"})
    report = pull.review()

    assert pull.line_of(report.findings[0]) == "app/patch.yaml: replicas: 3"
    assert pull.assert_fix_clears(report.findings[0], report) == {
        "app/patch.yaml": base["app/patch.yaml"]
    }


def test_a_suppression_counts_on_the_blamed_line(report):
    base = CHART | {
        "chart/values.yaml": "# wedgewatch: ignore[immutable-field] always reinstalled\ntier: web\n"
    }
    result = report(base, edited(base, "tier: web", "tier: edge"))
    assert (result.findings, [entry.path for entry in result.suppressed]) == (
        (),
        ["chart/values.yaml"],
    )


def test_undoing_the_last_edit_of_a_value_is_only_a_warning(change):
    pull = change(CHART, CHART, history=[edited(CHART, "tier: web", "tier: edge")])
    assert pull.verdicts() == [("immutable-field", "warning", "chart/values.yaml: tier: web")]


def test_a_value_that_goes_into_a_secret_is_never_shown(report):
    secret = (
        "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\nstringData: "
        "{key: {{ .Values.region }}}\n"
    )
    user = TEMPLATE.replace("name: main,", "name: main, envFrom: [{secretRef: {name: db}}],")
    base = CHART | {"chart/templates/db.yaml": secret, "chart/templates/api.yaml": user}
    result = report(base, edited(base, "west", SECRET_VALUE))

    assert [(finding.rule, finding.path) for finding in result.findings] == [
        ("config-without-restart", "chart/values.yaml")
    ]
    assert SECRET_VALUE not in repr(result)


def test_a_new_overlay_is_not_blamed_for_what_its_base_had(report):
    faulty = DEPLOYMENT.replace("name: main,", "name: main, env: [{name: A, value: 1}],")
    base = {
        "base/api.yaml": faulty,
        "base/kustomization.yaml": "resources: [api.yaml]\n",
        "one/kustomization.yaml": "resources: [../base]\n",
    }
    assert (
        report(base, {"two/kustomization.yaml": "namespace: two\nresources: [../base]\n"}).findings
        == ()
    )


def test_past_the_limit_of_trials_the_finding_stays_on_the_template(change, monkeypatch):
    monkeypatch.setattr(trials, "MAX_TRIALS", 0)
    pull = change(CHART, edited(CHART, "tier: web", "tier: edge", "1.0.0", "1.0.1"))
    assert [finding.path for finding in pull.review().findings] == ["chart/templates/api.yaml"]


def test_a_skipped_chart_is_not_rendered(report):
    base = CHART | {SETTINGS: "skip: [chart]\n"}
    assert report(base, edited(base, "tier: web", "tier: edge")).targets == ()


def test_each_hunk_can_be_undone_alone():
    base, head = TextFile("f", "a\nb\nc\nd\ne"), TextFile("f", "new\na\nB\nC\nd\n")
    assert [hunk.undone()["f"] for hunk in hunks_between(base, head)] == [
        "a\nB\nC\nd\n",
        "new\na\nb\nC\nd\n",
        "new\na\nB\nc\nd\n",
        "new\na\nB\nC\nd\ne",
    ]
