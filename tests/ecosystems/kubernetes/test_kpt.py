"""kpt packages, with their setters applied."""

import pytest

from tests.support.reviews import edited
from tests.support.samples import DEPLOYMENT


def kptfile(*mutators):
    steps = "".join(f"  - {step}\n" for step in mutators)
    start = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: app}\n"
    return f"{start}pipeline:\n  mutators:\n{steps}"


SETTERS = "{image: gcr.io/kpt-fn/apply-setters:v0.2, configPath: setters.yaml}"
PACKAGE = {
    "app/Kptfile": kptfile(SETTERS),
    "app/setters.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: setters\n"
    '  annotations: {config.kubernetes.io/local-config: "true"}\n'
    "data:\n  name: shop\n  tier: old\n",
    "app/api.yaml": DEPLOYMENT.replace("name: api", "name: api # kpt-set: ${name}-api")
    .replace("matchLabels: {tier: web}", "matchLabels:\n      tier: web # kpt-set: ${tier}")
    .replace("labels: {tier: web}", "labels:\n        tier: web # kpt-set: ${tier}"),
}


def test_a_changed_setter_is_the_edit_behind_a_refusal(outcome):
    assert outcome(PACKAGE, "tier: old", "tier: new") == [
        "error immutable-field at app/setters.yaml: tier: new"
    ]


def test_a_changed_setter_renames(report):
    plan = report(PACKAGE, edited(PACKAGE, "name: shop", "name: store")).plan
    assert {(entry.resource, entry.action) for entry in plan} == {
        ("Deployment shop-api", "delete"),
        ("Deployment store-api", "create"),
    }


def test_the_sample_text_of_a_field_changes_nothing(report):
    assert report(PACKAGE, edited(PACKAGE, "tier: web", "tier: edge")).unchanged == (
        "app/api.yaml",
    )


def test_an_enclosing_package_has_the_last_word(outcome):
    outer = {
        "Kptfile": kptfile("{image: gcr.io/kpt-fn/apply-setters:v0.2, configMap: {tier: fixed}}")
    }
    assert outcome(PACKAGE | outer, "tier: old", "tier: new") == []


def test_a_function_that_is_not_followed_is_unchecked(outcome):
    files = PACKAGE | {"app/Kptfile": kptfile(SETTERS, "{image: acme.test/magic:v1}")}
    assert outcome(files, "tier: old", "tier: new") == [
        "warning immutable-field at app/setters.yaml: tier: new",
        "it is rendered without the kpt function `magic:v1`",
    ]


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_other_line_endings_change_nothing(report, ending):
    result = report(PACKAGE, edited(PACKAGE, "\n", ending))
    assert (result.plan, result.unchecked) == ((), ())


@pytest.mark.parametrize(
    ("more", "severity"), [("", "warning"), ("upstream: {type: git}\n", "error")]
)
def test_a_published_packages_setters_are_only_samples(report, more, severity):
    files = PACKAGE | {"app/CHANGELOG.md": "# 1.0.0", "app/Kptfile": kptfile(SETTERS) + more}
    (finding,) = report(files, edited(files, "tier: old", "tier: new")).findings
    assert finding.severity == severity
