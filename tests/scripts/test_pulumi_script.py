"""`python -m scripts.pulumi`, on tiny made-up providers."""

import json
import zipfile

import pytest
from click.testing import CliRunner

from scripts.pulumi import corrections
from scripts.pulumi.__main__ import main
from tests.support.git import GitRepo

GOOGLE = """package store
func init() {
    registry.Schema{Name: "google_store_vault", Type: registry.SchemaTypeResource,
        Schema: vault()}.Register()
}
func vault() *schema.Resource {
    return &schema.Resource{Schema: map[string]*schema.Schema{
        "vault_name": {Required: true, ForceNew: true},
        "zone": {Optional: true, Computed: true, ForceNew: true},
        "tier": {Optional: true, ForceNew: true, Default: api.TierColdLine},
        "note": {Optional: true, ForceNew: true, Default: "Managed by Terraform"},
        "encrypted": {Optional: true, ForceNew: true},
        "size": {Optional: true},
        "labels": {Optional: true},
        "deletion_protection": {Optional: true, Default: true},
        "policy": {Optional: true, ForceNew: true, Elem: &schema.Resource{
            Schema: map[string]*schema.Schema{"key_id": {ForceNew: true}, "days": {}}}},
    }}
}
"""
KUBERNETES = """package provider
var forceNew = _groups{"apps": _versions{"v1": _kinds{"Deployment": deployment}}}
var deployment = append(properties{".spec.selector"}, below(".spec.ports[*]")...)
func below(prefix string) properties { return properties{prefix + ".name"} }
"""


def arguments(name, inputs, defaults=""):
    """An input class as the SDK generator writes it. Each input is (name, type, description)."""
    signature = ", ".join(f"{name.lower()}=None" for name, _, _ in inputs)
    getters = "".join(
        f'    @property\n    @pulumi.getter(name="{name}")\n'
        f"    def {name.lower()}(self) -> pulumi.Input[{kind}]:\n        {description!r}\n"
        for name, kind, description in inputs
    )
    return (
        f"@pulumi.input_type\nclass {name}Args:\n"
        f"    def __init__(__self__, *, {signature}):\n        pass\n{defaults}{getters}"
    )


def resource(token, inputs, options="", defaults=""):
    name = token.rpartition(":")[2]
    return arguments(name, inputs, defaults) + (
        f"class {name}(pulumi.CustomResource):\n    def _internal_init(__self__):\n"
        f"        pulumi.ResourceOptions({options})\n"
        f"        super({name}, __self__).__init__({token!r}, resource_name)\n"
    )


VAULT_SDK = {
    "store/vault.py": resource(
        "gcp:store/vault:Vault",
        [
            ("name", "str", ""),
            ("zone", "str", ""),
            ("tier", "str", "One of `HOT` or `COLD_LINE`."),
            ("note", "str", ""),
            ("encrypted", "bool", ""),
            ("size", "int", ""),
            ("labels", "Mapping[str, str]", ""),
            ("deletionProtection", "bool", ""),
            ("policies", "Sequence['VaultPolicyArgs']", ""),
        ],
        options='aliases=[pulumi.Alias(type_="gcp:store/safe:Safe")]',
        defaults="        if note is None:\n            note = 'Managed by Pulumi'\n",
    ),
    "store/_inputs.py": arguments("VaultPolicy", [("keyId", "str", ""), ("days", "int", "")]),
    "store/newer.py": resource(
        "gcp:store/newer:Newer",
        [
            ("disk", "str", "The disk. Changing this forces a new resource to be created."),
            ("sku", "str", "Changing this forces a new resource when it is lowered, or not."),
        ],
    ),
}


class Script:
    def __init__(self, folder):
        self.folder = folder

    def wheel(self, provider, files):
        path = self.folder / "sdk.whl"
        with zipfile.ZipFile(path, "w") as archive:
            manifest = json.dumps({"name": provider, "version": "1.2.3"})
            for name, text in {"pulumi-plugin.json": manifest, **files}.items():
                archive.writestr(f"pulumi_sdk/{name}", text)
        return path

    def schema(self, content):
        (path := self.folder / "schema.json").write_text(json.dumps(content))
        return path

    def clone(self, files):
        repository = GitRepo(self.folder / "clone")
        repository.commit("main", {"go.mod": "module github.com/made/up/v2\n", **files})
        repository.git("tag", "v4.5.6")
        return "--source", repository.folder

    def correct(self, line):
        corrections.CORRECTIONS.write_text(f"- {line}")

    def run(self, *given):
        return CliRunner().invoke(main, [*map(str, given), "--output", str(self.folder / "out")])

    def table(self, *given):
        result = self.run(*given)
        assert result.exit_code == 0, result.output or result.exception
        [written] = (self.folder / "out").iterdir()
        return json.loads(written.read_text())

    def vault(self):
        return self.wheel("gcp", VAULT_SDK), *self.clone({"google/services/store/v.go": GOOGLE})


@pytest.fixture
def script(tmp_path, monkeypatch):
    (tmp_path / "out").mkdir()
    (tmp_path / "corrections.yaml").write_text("[]")
    monkeypatch.setattr(corrections, "CORRECTIONS", tmp_path / "corrections.yaml")
    return Script(tmp_path)


def test_a_bridged_provider_joins_its_sdk_to_the_go_source(script):
    assert script.table(*script.vault()) == {
        "sources": {"pulumi-gcp": "1.2.3", "made/up": "v4.5.6"},
        "maps": ["labels"],
        "types": {
            "gcp:store:Newer": {"likely": ["disk"]},
            "gcp:store:Vault": {
                "certain": [
                    *("encrypted", "name", "note", "policies.keyId", "policies{}", "tier", "zone")
                ],
                "defaults": {"encrypted": False, "note": "Managed by Pulumi", "tier": "COLD_LINE"},
                "computed": ["name", "zone"],
                "name": "name",
                "aliases": ["gcp:store:Safe"],
                "protection": {"input": "deletionProtection", "default": True},
            },
        },
    }


def test_corrections_add_demote_and_drop(script):
    script.correct(
        '{type: "gcp:store:Vault", likely: [tier], drop: [zone], conditional: {size: lowered},'
        " source: made up}"
    )

    row = script.table(*script.vault())["types"]["gcp:store:Vault"]

    assert (row["likely"], row["conditional"]) == (["tier"], {"size": "lowered"})
    assert not {"tier", "zone"} & set(row["certain"])
    assert row["computed"] == ["name"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{type: "gcp:store:Gone", source: x}', "has no type gcp:store:Gone"),
        ('{type: "gcp:store:Vault", certain: [policies.hours], source: x}', "policies.hours"),
        ('{type: "gcp:store:Vault", certain: [size]}', "missing required field `source`"),
    ],
)
def test_a_stale_or_unsourced_correction_is_refused(script, line, message):
    script.correct(line)

    result = script.run(*script.vault())

    assert result.exit_code == 1
    assert message in result.output


def test_aws_native_keeps_the_paths_that_its_constructors_declare(script):
    inputs = [("queueName", "str", ""), ("keys", "Sequence[str]", ""), ("env", "Any", "")]
    options = 'replace_on_changes=["queueName", "keys[*]", "env.*"]'
    files = {
        "sqs/queue.py": resource("aws-native:sqs:Queue", inputs, options),
        "sqs/quiet.py": resource("aws-native:sqs:Quiet", [("name", "str", "")]),
    }

    assert script.table(script.wheel("aws-native", files))["types"] == {
        "aws-native:sqs:Queue": {"certain": ["env", "keys", "queueName"], "name": "queueName"}
    }


def test_azure_native_replaces_on_the_parts_of_the_url(script):
    inputs = [
        ("serverName", "str", ""),
        ("format", "str", ""),
        ("location", "str", "The geo-location where the resource lives"),
    ]
    getter = """
def get_server_output(server_name: pulumi.Input[Optional[str]] = None,
                      format: pulumi.Input[Optional[Optional[str]]] = None):
    __args__['serverName'] = server_name
    __args__['format'] = format
    pulumi.runtime.invoke('azure-native:db:getServer', __args__)
"""
    versioned = 'aliases=[pulumi.Alias(type_="azure-native:db/v20200101:Server")]'
    files = {
        "db/server.py": resource("azure-native:db:Server", inputs, versioned),
        "db/get_server.py": getter,
    }

    assert script.table(script.wheel("azure-native", files))["types"] == {
        "azure-native:db:Server": {
            "certain": ["serverName"],
            "likely": ["location"],
            "computed": ["location", "serverName"],
            "name": "serverName",
        }
    }


def test_kubernetes_takes_the_table_of_its_provider(script):
    inputs = [("metadata", "'_meta.v1.ObjectMetaArgs'", "")]
    files = {
        "apps/v1/Deployment.py": resource("kubernetes:apps/v1:Deployment", inputs),
        "apps/v1/DeploymentPatch.py": resource("kubernetes:apps/v1:DeploymentPatch", inputs),
        "meta/v1/_inputs.py": arguments("ObjectMeta", [("name", "str", "")]),
    }
    source = script.clone({"provider/pkg/provider/diff.go": KUBERNETES})

    types = script.table(script.wheel("kubernetes", files), *source)["types"]

    assert {token: row["certain"] for token, row in types.items()} == {
        "kubernetes:apps/v1:Deployment": [
            *("metadata.name", "metadata.namespace", "spec.ports.name", "spec.selector")
        ]
    }


def vault_schema():
    rule = {"$ref": "#/types/gcp:store/Rule:Rule"}
    inputs = {
        "name": {"type": "string", "willReplaceOnChanges": True},
        "zone": {"type": "string", "willReplaceOnChanges": True},
        "tier": {"type": "string"},
        "note": {"type": "string", "default": "none", "willReplaceOnChanges": True},
        "labels": {"type": "object", "additionalProperties": {"type": "string"}},
        "policies": {"type": "array", "items": rule, "willReplaceOnChanges": True},
    }
    fields = {"keyId": {"type": "string", "willReplaceOnChanges": True}, "unless": rule}
    return {
        "name": "gcp",
        "version": "9.9.9",
        "attribution": "Based on a Terraform provider.",
        "types": {"gcp:store/Rule:Rule": {"type": "object", "properties": fields}},
        "resources": {"gcp:store/vault:Vault": {"inputProperties": inputs}},
    }


def test_a_schema_json_is_enough_by_itself(script):
    table = script.table(script.schema(vault_schema()))

    assert (table["sources"], table["maps"]) == ({"pulumi-gcp schema.json": "9.9.9"}, ["labels"])
    assert table["types"]["gcp:store:Vault"] == {
        "certain": [
            *("name", "note", "policies.keyId", "policies.unless.keyId", "policies{}", "zone")
        ],
        "defaults": {"note": "none"},
        "name": "name",
    }


def test_a_schema_json_outranks_the_go_source_which_adds_what_is_computed(script):
    source = script.clone({"google/services/store/v.go": GOOGLE})

    row = script.table(script.schema(vault_schema()), *source)["types"]["gcp:store:Vault"]

    assert "tier" not in row["certain"]
    assert row["computed"] == ["name", "zone"]


def test_a_wrong_source_is_named(script):
    (text := script.folder / "notes.whl").write_text("notes")
    wheel = script.wheel("gcp", VAULT_SDK)

    assert "is not a wheel" in script.run(text).output
    assert "is not a Pulumi schema" in script.run(script.schema([])).output
    assert "no table for" in script.run(script.schema({"name": "x", "resources": {}})).output
    assert "name a clone with --source" in script.run(wheel).output
    assert "registers no Terraform resource" in script.run(wheel, *script.clone({})).output
    assert not list((script.folder / "out").iterdir())
