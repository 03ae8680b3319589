"""What the tables say of a type. docs/pulumi-tables.md explains their keys."""

import re
from typing import Any

from bot.model import Field, PulumiResource, load_table

PROVIDERS = ("aws", "aws-native", "azure", "azure-native", "gcp", "kubernetes")
# Model-written: packages without a table whose every type is one plain resource.
_WITHOUT_COMPONENTS = re.compile(
    r"(pulumi|random|tls|time|command|postgresql|mysql|github|gitlab|cloudflare|vault|azuread):"
)
_MAKES_OTHERS = re.compile(r"kubernetes:(helm\.sh|yaml|kustomize)\b|aws:lambda:CallbackFunction")


def _table(provider: str) -> dict[str, Any]:
    table: dict[str, Any] = (
        load_table(__file__, f"tables/{provider}.json") if provider in PROVIDERS else {}
    )
    return table


def has_table(resource: PulumiResource) -> bool:
    return resource.provider in PROVIDERS


def row_of(resource: PulumiResource) -> dict[str, Any]:
    return _row(resource.type)


def _row(type_: str) -> dict[str, Any]:
    row: dict[str, Any] = _table(type_.partition(":")[0]).get("types", {}).get(type_, {})
    return row


def are_aliases(one: str, other: str, is_component: bool) -> bool:
    """Whether the SDK takes one type for the other, or did in some release."""
    listed = [*_row(one).get("aliases", ()), *_row(other).get("aliases", ())]
    former = load_table(__file__, "former_aliases.yaml") if one != other else {}
    if one == other or one in listed or other in listed or former.get(one) == other:
        return True
    (provider, *_, kind), (other_provider, *_, other_kind) = (
        one.split(":") * 2,
        other.split(":") * 2,
    )
    # Without a table, a type that only moves between modules is given the benefit of the doubt.
    is_unlisted = provider not in PROVIDERS and not is_component
    return is_unlisted and (provider, kind) == (other_provider, other_kind)


def map_names(resource: PulumiResource) -> list[str] | None:
    """The inputs whose keys are the user's own. None for a provider without a table."""
    return _table(resource.provider).get("maps")


def physical_name(resource: PulumiResource) -> Field:
    return resource.at(row_of(resource).get("name", "name"))


def replacing_paths(resource: PulumiResource) -> list[str]:
    """The inputs of which some change may force a replacement."""
    row = row_of(resource)
    return [*row.get("certain", ()), *row.get("likely", ()), *row.get("conditional", ())]


def may_make_others(resource: PulumiResource) -> bool:
    """As a package's component does, such as `awsx:ec2:Vpc`, whose children are not seen."""
    if resource.is_component or resource.is_lookup:
        return False
    is_plain = has_table(resource) or _WITHOUT_COMPONENTS.match(resource.type)
    return not is_plain or bool(_MAKES_OTHERS.match(resource.type))
