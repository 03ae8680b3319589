"""The shapes in which Terraform providers write their schemas."""

import pytest

from scripts.pulumi.registrations import terraform_resources
from scripts.terraform.evaluator import GoSourceEvaluator
from scripts.terraform.packages import Packages
from scripts.terraform.schema import Attribute

HEADER = """package store
import (
    "maps"
    "example.com/provider/names"
    shared "example.com/provider/internal/common"
)
"""
COMMON = """package common
func Location() *schema.Schema { return &schema.Schema{Required: true, ForceNew: true} }
func Merge(a, b map[string]*schema.Schema) map[string]*schema.Schema {
    merged := make(map[string]*schema.Schema)
    for k, v := range a { merged[k] = v }
    for k, v := range b { merged[k] = v }
    return merged
}
"""


def schema_of(body, declarations=""):
    source = f"{HEADER}{declarations}\nfunc resource() *schema.Resource {{\n{body}\n}}"
    go = GoSourceEvaluator(
        Packages({"internal/store/r.go": source, "internal/common/c.go": COMMON})
    )
    return Attribute(go, go.call(go.lookup("internal/store", "resource")))


def forced(block, above=""):
    own = {above + name for name, attribute in block.fields.items() if attribute.forces_new}
    return own.union(
        *(forced(attribute, f"{above}{name}.") for name, attribute in block.fields.items())
    )


def returning(entries):
    return f"return &schema.Resource{{Schema: map[string]*schema.Schema{{{entries}}}}}"


@pytest.mark.parametrize(
    ("body", "declarations", "expected"),
    [
        pytest.param(returning('"a": {ForceNew: true}, "b": {}'), "", {"a"}, id="literal"),
        pytest.param(returning('"a": shared.Location()'), "", {"a"}, id="another package"),
        pytest.param(returning("names.AttrARN: {ForceNew: true}"), "", {"ARN"}, id="outside key"),
        pytest.param(
            returning('"a": field(true), "b": field(false)'),
            "func field(fixed bool) *schema.Schema { return &schema.Schema{ForceNew: fixed} }",
            {"a"},
            id="flag as an argument",
        ),
        pytest.param(
            'inner := map[string]*schema.Schema{"b": {ForceNew: true}}\n'
            + returning('"a": {Elem: &schema.Resource{Schema: inner}}'),
            "",
            {"a.b"},
            id="a local counts where it is used",
        ),
        pytest.param(
            "return &schema.Resource{Schema: shared.Merge(maps.Clone(one), other)}",
            'var one = map[string]*schema.Schema{"a": {ForceNew: true}, "b": {ForceNew: true}}\n'
            'var other = map[string]*schema.Schema{"b": {}}',
            {"a"},
            id="merged maps",
        ),
        pytest.param(
            'r := base()\nif !features.Next() { r.Schema["a"].ForceNew = false }\n'
            'if features.Next() { r.Schema["b"].ForceNew = false }\n'
            'delete(r.Schema, "c")\nreturn r',
            "func base() *schema.Resource {"
            + returning('"a": shared.Location(), "b": shared.Location(), "c": shared.Location()')
            + "}",
            {"b"},
            id="later edits, with feature flags off",
        ),
        pytest.param(
            returning('"a": loop()'),
            "func loop() *schema.Schema { return &schema.Schema{ForceNew: true, Elem: loop()} }",
            {"a"},
            id="recursion",
        ),
    ],
)
def test_force_new(body, declarations, expected):
    assert forced(schema_of(body, declarations)) == expected


def test_what_keeps_its_live_value_when_left_out():
    fields = schema_of(
        returning("""
        "computed": {Optional: true, Computed: true},
        "removable": {Optional: true, DiffSuppressFunc: func(k, old, new string) bool {
            return new == ""
        }},
        "caseless": {Optional: true, DiffSuppressFunc: suppress.CaseDifference},
        "plain": {Optional: true},
        """)
    ).fields

    assert {name for name, attribute in fields.items() if attribute.is_computed} == {
        "computed",
        "removable",
    }


def test_aws_framework_resources_in_one_declaration_a_file():
    files = {
        "method.servicePackage.FrameworkResources": """
func (p *servicePackage) FrameworkResources(ctx context.Context) []*types.Entry {
    return []*types.Entry{{Factory: newVault, TypeName: "aws_vault",
        Region: unique.Make(types.Region{IsOverrideEnabled: true})}}
}""",
        "type.servicePackage": "type servicePackage struct{}",
        "type.vault": "type vault struct{}",
        "var.kindKey": '\tkindKey = "kind"',
        "func.newVault": "func newVault(_ Context) (Resource, error) { return &vault{}, nil }",
        "method.vault.Schema": """
func (r *vault) Schema(ctx context.Context, request Request, response *Response) {
    response.Schema = schema.Schema{Attributes: map[string]schema.Attribute{
        kindKey: schema.StringAttribute{
            Default: stringdefault.StaticString("cold"),
            PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplace()}},
        "engine": schema.StringAttribute{
            PlanModifiers: []planmodifier.String{stringplanmodifier.RequiresReplaceIf(older)}},
    }}
}""",
    }
    header = 'package x/y\nimport (\n\t"unique"\n\t"a/stringplanmodifier"\n\t"a/stringdefault"\n)\n'
    texts = {f"index/internal/vault/{name}.goindex": header + text for name, text in files.items()}

    [(name, schema, is_framework)] = terraform_resources("aws", texts)

    assert (name, is_framework) == ("aws_vault", True)
    assert schema.fields["kind"].requires_replace
    assert schema.fields["kind"].default == "cold"
    assert not schema.fields["engine"].requires_replace
    assert schema.fields["region"].forces_new


def test_azure_typed_resources_with_a_shared_base():
    source = """package db
type Registration struct{}
type base struct{}
type Server struct { base base }
func (r Registration) Resources() []sdk.Resource { return []sdk.Resource{Server{}} }
func (b base) arguments() map[string]*Schema { return map[string]*Schema{"zone": {ForceNew: true}} }
func (r Server) ResourceType() string { return "azurerm_server" }
func (r Server) Arguments() map[string]*Schema { return r.base.arguments() }
"""
    [found] = terraform_resources("azure", {"internal/services/db/server.go": source})

    assert (found.name, forced(found.schema)) == ("azurerm_server", {"zone"})
