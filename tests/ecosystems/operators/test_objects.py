"""Objects that Go and Rust code builds."""

import pytest

from bot.languages.programs.lowering import Lowering
from tests.support.reviews import edited

API_VERSION = "iam.cnrm.cloud.google.com/v1beta1"

GO = """\
package identity

import (
	iam "github.com/GoogleCloudPlatform/k8s-config-connector/pkg/clients/generated/apis/iam/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const kind = "IAMServiceAccount"

func Bind(account string) error {
	binding := &iam.IAMPolicyMember{
		ObjectMeta: metav1.ObjectMeta{Name: "ledger"},
		Spec: iam.IAMPolicyMemberSpec{
			Role: "roles/viewer",
			ResourceRef: refs.IAMResourceRef{
				Kind:     kind,
				External: account,
			},
		},
	}
	// later
	return c.Patch(ctx, binding, client.Apply)
}
"""
UNSTRUCTURED = f"""\
package identity

func Bind(account string) error {{
	binding := &unstructured.Unstructured{{Object: map[string]any{{
		"apiVersion": "{API_VERSION}",
		"kind":       "IAMPolicyMember",
		"metadata":   map[string]any{{"name": "ledger"}},
		"spec": map[string]any{{
			"resourceRef": map[string]any{{"kind": "IAMServiceAccount", "external": account}},
		}},
	}}}}
	// later
	return c.Patch(ctx, binding, client.Apply)
}}
"""
TYPES = """\
#[derive(CustomResource, Serialize)]
#[kube(group = "iam.cnrm.cloud.google.com", version = "v1beta1", kind = "IAMPolicyMember")]
#[serde(rename_all = "camelCase")]
pub struct BindingSpec {
    pub resource_ref: Subject,
}

#[derive(Default, Serialize)]
pub struct Subject {
    #[serde(rename = "apiVersion")]
    pub group_version: Option<String>,
    pub kind: String,
    pub external: Option<String>,
}
"""
RUST = """\
use crate::types::{BindingSpec, IAMPolicyMember, Subject};

pub async fn bind(account: &str) -> Result<()> {
    let mut binding = IAMPolicyMember::new("ledger", BindingSpec {
        resource_ref: Subject {
            kind: "IAMServiceAccount".into(),
            external: Some(account.to_owned()),
            ..Default::default()
        },
    });
    // later
    api.patch("ledger", &params, &Patch::Apply(&binding)).await?;
    Ok(())
}
"""
JSON = f"""\
pub async fn bind(account: &str) {{
    let mut binding = serde_json::json!({{
        "apiVersion": "{API_VERSION}",
        "kind": "IAMPolicyMember",
        "metadata": {{ "name": format!("ledger-{{account}}") }},
        "spec": {{
            "resourceRef": {{ "kind": "IAMServiceAccount", "external": account }},
        }},
    }});
    // later
    api.patch("ledger", &params, &Patch::Apply(&binding)).await;
}}
"""
CRATE = {"Cargo.toml": '[dependencies]\nkube = "1"\n', "src/types.rs": TYPES}
FORMS = {
    "typed Go": {"bind.go": GO},
    "unstructured Go": {"bind.go": UNSTRUCTURED},
    "typed Rust": {"src/bind.rs": RUST},
    "json!": {"src/bind.rs": JSON},
}


def verdicts(report):
    assert report.unchecked == ()
    return [(finding.rule, finding.severity) for finding in report.findings]


@pytest.mark.parametrize(
    ("form", "fixed"),
    [
        ("typed Go", f'\t\t\t\tAPIVersion: "{API_VERSION}",\n\t\t\t\tKind:       kind,\n'),
        ("unstructured Go", f'{{"apiVersion": "{API_VERSION}", "kind": "IAMServiceAccount"'),
        ("typed Rust", f'group_version: Some("{API_VERSION}".into()),\n            kind'),
        ("json!", f'{{ "apiVersion": "{API_VERSION}", "kind": "IAMServiceAccount"'),
    ],
    ids=FORMS,
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"], ids=["LF", "CRLF"])
def test_a_missing_field_is_a_warning_with_a_fix_in_that_language(change, form, fixed, newline):
    pull = change(CRATE, {path: text.replace("\n", newline) for path, text in FORMS[form].items()})
    report = pull.review()

    assert verdicts(report) == [("kcc-iam-ref-api-version", "warning")]
    (text,) = pull.assert_fix_clears(report.findings[0], report).values()
    assert fixed.replace("\n", newline) in text


@pytest.mark.parametrize(
    ("form", "later"),
    [
        ("typed Go", "binding.Spec.ResourceRef.APIVersion = version"),
        ("typed Go", "complete(binding)"),
        ("typed Go", "defaults.Fill(&binding.Spec)"),
        ("unstructured Go", 'unstructured.SetNestedField(binding.Object, v, "spec", "x")'),
        ("unstructured Go", "complete(binding)"),
        ("typed Rust", "binding.spec.resource_ref.group_version = Some(version);"),
        ("typed Rust", "complete(&mut binding);"),
        ("json!", 'binding["spec"]["resourceRef"]["apiVersion"] = version;'),
    ],
)
def test_a_field_that_later_code_can_set_is_not_absent(report, form, later):
    assert verdicts(report(CRATE, edited(FORMS[form], "// later", later))) == []


@pytest.mark.parametrize(
    "edit",
    [
        ("..Default::default()", "..template"),
        ("#[derive(Default, Serialize)]", "impl Default for Subject {}"),
        ("pub async fn", "#[cfg(test)]\npub async fn"),
    ],
    ids=["unknown rest", "own Default", "test code"],
)
def test_an_incomplete_literal_or_a_test_is_silent(report, edit):
    files = CRATE | FORMS["typed Rust"]
    assert verdicts(report({}, files | edited(files, *edit))) == []


def test_a_type_without_the_field_gets_no_fix(report):
    types = edited(CRATE, '    #[serde(rename = "apiVersion")]\n', "")
    (finding,) = report(CRATE | types, FORMS["typed Rust"]).findings
    assert finding.fix is None


def test_only_a_server_side_apply_makes_it_a_warning(report):
    created = edited(
        FORMS["typed Go"], "c.Patch(ctx, binding, client.Apply)", "c.Create(ctx, binding)"
    )
    assert verdicts(report({}, created)) == [("kcc-iam-ref-api-version", "notice")]

    returned = edited(FORMS["typed Go"], "c.Patch(ctx, binding, client.Apply)", "binding")
    beside = {"apply.go": "package identity\n\nvar patch = client.Apply\n"}
    assert verdicts(report(beside, returned)) == [("kcc-iam-ref-api-version", "warning")]


DEPLOYMENTS = {
    "app.go": """\
package app

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

func labels() map[string]string { return map[string]string{"tier": "web"} }

var deployment = appsv1.Deployment{
	ObjectMeta: metav1.ObjectMeta{Name: "api"},
	Spec: appsv1.DeploymentSpec{
		Selector: &metav1.LabelSelector{MatchLabels: labels()},
		Template: corev1.PodTemplateSpec{Spec: corev1.PodSpec{
			Containers: []corev1.Container{{Name: "main", Image: image}},
		}},
	},
}
""",
    "src/app.rs": """\
use k8s_openapi::api::apps::v1::{Deployment, DeploymentSpec};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, ObjectMeta};

fn deployment() -> Deployment {
    let labels = BTreeMap::from([("tier".into(), "web".into())]);
    Deployment {
        metadata: ObjectMeta { name: Some("api".into()), ..Default::default() },
        spec: Some(DeploymentSpec {
            selector: LabelSelector { match_labels: Some(labels.clone()), ..Default::default() },
            ..Default::default()
        }),
        status: None,
    }
}
""",
}


@pytest.mark.parametrize("path", DEPLOYMENTS)
def test_the_api_servers_rules_apply_and_never_block(change, path):
    base = {path: DEPLOYMENTS[path]}
    ((rule, severity, line),) = change(base, edited(base, '"web"', '"edge"')).verdicts()
    assert (rule, severity, '"edge"' in line) == ("immutable-field", "warning", True)


def test_unrelated_code_is_silent_and_is_not_parsed(report, monkeypatch):
    parsed, parse = [], Lowering.parse
    monkeypatch.setattr(
        Lowering,
        "parse",
        lambda *arguments: parsed.append(arguments[0].file.path) or parse(*arguments),
    )
    base = CRATE | FORMS["typed Go"] | FORMS["typed Rust"]
    result = report(base, {"sum.go": "package identity\n", "src/sum.rs": "fn sum() {}\n"})

    assert (result.conclusion, result.needs_attention, parsed) == ("success", False, [])


def test_code_that_does_not_parse_is_unchecked_without_a_comment(report):
    result = report({}, {"bind.go": GO + "}"})
    assert (result.conclusion, result.needs_attention) == ("neutral", False)


SERVICE = """\
package web

import corev1 "k8s.io/api/core/v1"

func ports() []corev1.ServicePort { return lookUp(corev1.ServicePort{Port: 80}) }

func Service(owner *Owner) *corev1.Service {
	service := &corev1.Service{
		ObjectMeta: metav1.ObjectMeta{Name: "web"},
		Spec:       corev1.ServiceSpec{ClusterIP: owner.Address, Type: "ClusterIP"},
	}
	service.Spec.Selector = owner.Labels
	log.Info("built")
	return service
}
"""


@pytest.mark.parametrize(
    ("old", "new", "subject"),
    [
        ("owner.Address", "owner.Host", "`Service`"),
        ("owner.Labels", "owner.Tags", "`Spec.Selector`"),
        ("Port: 80", "Port: 81", "`ServicePort`"),
    ],
)
def test_an_edit_that_no_object_shows_is_unchecked_without_a_comment(report, old, new, subject):
    result = report({"web.go": SERVICE}, {"web.go": SERVICE.replace(old, new)})

    assert (result.conclusion, result.needs_attention) == ("neutral", False)
    assert [subject in entry.reason for entry in result.unchecked] == [True]


@pytest.mark.parametrize(("old", "new"), [("built", "made"), ("service", "svc"), ("\t", "  ")])
def test_an_edit_that_shapes_no_object_is_green(report, old, new):
    result = report({"web.go": SERVICE}, {"web.go": SERVICE.replace(old, new)})
    assert result.conclusion == "success"
