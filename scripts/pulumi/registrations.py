"""Finds the resources of a Terraform provider. Each provider registers them in its own way."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from scripts.pulumi.resources import SourceError
from scripts.terraform.evaluator import Composite, GoSourceEvaluator, Opaque
from scripts.terraform.packages import Packages, text
from scripts.terraform.schema import Attribute

_TYPE_NAME = re.compile(r'(?s)\bresource\.MetadataRequest.*ProviderTypeName \+ "(\w+)"')


class TerraformResource(NamedTuple):
    name: str
    schema: Attribute
    is_framework: bool = False


class Layout(NamedTuple):
    files: re.Pattern[str]
    resources_in: Callable[[GoSourceEvaluator, str], Iterator[TerraformResource]]


def terraform_resources(provider: str, texts: Mapping[str, str]) -> list[TerraformResource]:
    go = GoSourceEvaluator(Packages(texts))
    found = [
        resource
        for folder in go.packages.folders
        for resource in LAYOUTS[provider].resources_in(go, folder)
    ]
    if not found:
        raise SourceError(
            f"the clone registers no Terraform resource in the way that {provider} does"
        )
    return [resource for resource in found if resource.name]


def _aws(go: GoSourceEvaluator, folder: str) -> Iterator[TerraformResource]:
    service = go.lookup(folder, "servicePackage")
    for method in ("SDKResources", "FrameworkResources"):
        for entry in go.call(go.member(service, method)) or ():
            built = go.call(entry["Factory"])
            is_framework = method == "FrameworkResources"
            schema = _framework_schema(go, built) if is_framework else Attribute(go, built or {})
            if (entry.get("Region") or {}).get("IsOverrideEnabled") and schema.fields:
                # The provider adds this input, and an interceptor that replaces when it changes.
                region = Attribute(go, {"Optional": True, "Computed": True, "ForceNew": True})
                schema.fields.setdefault("region", region)
            yield TerraformResource(entry["TypeName"], schema, is_framework)


def _google(go: GoSourceEvaluator, folder: str) -> Iterator[TerraformResource]:
    for node, file in go.packages[folder].initializers:
        pending = [node]
        while pending:
            node = pending.pop()
            if node.type != "composite_literal":
                pending += node.named_children
            elif re.search(r"registry\.SchemaType(IAM)?Resource\b", text(node)):
                entry = go.expression(node, file)
                yield TerraformResource(entry["Name"], Attribute(go, entry["Schema"] or {}))
            elif text(node).startswith("registry.FrameworkResource{"):
                entry = go.expression(node, file)
                schema = _framework_schema(go, go.call(entry["Func"]))
                yield TerraformResource(entry["Name"], schema, is_framework=True)


def _azure(go: GoSourceEvaluator, folder: str) -> Iterator[TerraformResource]:
    def result(owner: Any, method: str) -> Any:
        return go.call(go.member(owner, method))

    service = go.lookup(folder, "Registration")
    for name, built in (result(service, "SupportedResources") or {}).items():
        yield TerraformResource(name, Attribute(go, built or {}))
    for typed in result(service, "Resources") or ():
        schema = Attribute(go, {"Schema": result(typed, "Arguments")})
        yield TerraformResource(result(typed, "ResourceType"), schema)
    for typed in result(service, "FrameworkResources") or ():
        yield TerraformResource(result(typed, "ResourceType"), _framework_schema(go, typed), True)


def _framework(go: GoSourceEvaluator, folder: str) -> Iterator[TerraformResource]:
    """For a provider whose resources are all plain types of the Plugin Framework."""
    for key, declaration in list(go.packages[folder].declarations.items()):
        if key.endswith(".Metadata") and (name := _TYPE_NAME.search(text(declaration.node))):
            schema = _framework_schema(go, go.lookup(folder, key.partition(".")[0]))
            yield TerraformResource(f"provider{name[1]}", schema, is_framework=True)


def _framework_schema(go: GoSourceEvaluator, resource: Any) -> Attribute:
    response = Composite()
    go.call(go.member(resource, "Schema"), Opaque(), Opaque(), response)
    return Attribute(go, response.get("Schema") or {})


LAYOUTS = {
    # A .goindex file is one declaration, as terraform-provider-aws-index publishes the source.
    "aws": Layout(re.compile(r"((index/)?internal|names)/.*(?<!_test)\.go(index)?"), _aws),
    "gcp": Layout(re.compile(r"google(-beta)?/.*(?<!_test)\.go"), _google),
    "azure": Layout(
        re.compile(r"(internal|helpers|vendor/.*/go-azure-helpers)/.*(?<!_test)\.go"), _azure
    ),
    **dict.fromkeys(
        ("cloudflare", "random", "tls"),
        Layout(re.compile(r"internal/(?!.*/migration/).*(?<!_test)\.go"), _framework),
    ),
}
