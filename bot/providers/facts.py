"""What the tables say of a type. docs/pulumi-tables.md explains their keys."""

import re
from pathlib import Path
from typing import Any

from bot.model import Field, PulumiResource, load_table
from bot.model.pulumi.resources import HELM_INSTALL
from bot.providers.inputs import is_listed

PROVIDERS = ("aws", "aws-native", "azure", "azure-native", "gcp", "kubernetes")
"""Those whose tables cover every type. The others' cover the types that they have flags for."""
_TABLES = {path.stem for path in Path(__file__).with_name("tables").iterdir()}
_MAKES_OTHERS = re.compile(r"kubernetes:(helm\.sh|yaml|kustomize)\b|aws:lambda:CallbackFunction")


def _table(provider: str) -> dict[str, Any]:
    table: dict[str, Any] = (
        load_table(__file__, f"tables/{provider}.json") if provider in _TABLES else {}
    )
    return table


def has_table(resource: PulumiResource) -> bool:
    return resource.provider in PROVIDERS or bool(
        {"certain", "framework"} & row_of(resource).keys()
    )


def is_known_type(type_: str) -> bool:
    is_of_helm = bool(HELM_INSTALL.fullmatch(type_))
    return (
        is_of_helm or type_.startswith("pulumi:providers:") or is_listed(type_) or bool(_row(type_))
    )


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
    usual = (
        "metadata.name"
        if resource.at("metadata").is_set and resource.provider == "kubernetes"
        else "name"
    )
    return resource.at(row_of(resource).get("name", usual))


def replacing_paths(resource: PulumiResource) -> list[str]:
    """The inputs of which some change may force a replacement."""
    row = row_of(resource)
    return [*row.get("certain", ()), *row.get("likely", ()), *row.get("conditional", ())]


def may_make_others(resource: PulumiResource) -> bool:
    """As a package's component does, such as `awsx:ec2:Vpc`, whose children are not seen."""
    if resource.is_component or resource.is_lookup:
        return False
    is_plain = (
        resource.provider in PROVIDERS
        or resource.type.startswith("pulumi")
        or is_listed(resource.type)
    )
    return not is_plain or bool(_MAKES_OTHERS.match(resource.type))
