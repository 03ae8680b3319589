"""The rows of a provider that Pulumi bridges from Terraform, as most are."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from scripts.pulumi.origins import origins, paired
from scripts.pulumi.registrations import TerraformResource
from scripts.pulumi.resources import Input, Package, Resource, folded
from scripts.pulumi.rows import Row, protection
from scripts.terraform.evaluator import Opaque
from scripts.terraform.schema import Attribute

_FORCES_NEW = re.compile(r"(^|[.?] )Changing (this|this value|the name) forces a new [\w ]+(\.|$)")


def bridged_rows(package: Package, terraform: Sequence[TerraformResource]) -> dict[str, Row]:
    found = origins(package.resources, terraform)
    return {
        resource.token: _row(resource, found.get(resource.token), package.has_flags)
        for resource in package.resources
    }


def _row(resource: Resource, origin: TerraformResource | None, has_flags: bool) -> Row:
    row = Row(likely=set() if origin else set(_documented(resource.inputs)))
    if origin:
        row.framework = origin.is_framework
        _add_flags(row, resource.inputs, origin.schema, "", is_kept=False)
        attributes = {
            given.name: attribute for given, attribute in paired(resource.inputs, origin.schema)
        }
        guard = protection(resource)
        if guard and guard.input in attributes:
            default = attributes[guard.input].default
            guard.default = default if isinstance(default, bool) else guard.default
        row.protection = guard
    if has_flags and not row.framework:
        # A schema.json is the newer word, but has no flag that is set by a function, like region's.
        row.certain &= {"region"}
    row.certain.update(resource.replacing)
    row.computed.update(name for name, found in resource.inputs.items() if found.is_computed)
    return row


def _add_flags(
    row: Row, inputs: Mapping[str, Input], block: Attribute, above: str, is_kept: bool
) -> None:
    """`is_kept` is true inside a block that keeps its live values when it is left out."""
    for found, attribute in paired(inputs, block):
        path = above + found.name
        flagged = f"{path}{{}}" if found.kind == "block" and attribute.forces_new else path
        if attribute.forces_new or attribute.requires_replace:
            row.certain.add(flagged)
        # The bridge fills in a name, and in Azure the resource group's location.
        is_filled_in = attribute.is_required and not found.is_required and found.default is None
        if is_kept or attribute.is_computed or is_filled_in:
            row.computed.add(flagged)
        if (default := _default(found, attribute, is_kept)) is not None:
            row.defaults[path] = default
        _add_flags(row, found.fields, attribute, f"{path}.", is_kept or attribute.is_computed)


def _default(found: Input, attribute: Attribute, is_kept: bool) -> Any:
    default = attribute.default
    if isinstance(default, Opaque):
        # A constant of the cloud's Go SDK is named after its value, which the description quotes.
        quoted = re.findall(r"`\"?([^`\"]+)\"?`", found.description)
        named = [
            word for word in quoted if folded(word) and folded(default.name).endswith(folded(word))
        ]
        return max(named, key=len, default=None) if found.kind == "string" else None
    has_zero_value = not (is_kept or attribute.is_computed or attribute.is_required)
    return False if default is None and found.kind == "boolean" and has_zero_value else default


def _documented(inputs: Mapping[str, Input]) -> Iterator[str]:
    """For a type that is newer than the Go source. Nested blocks often get another's words."""
    for found in inputs.values():
        if _FORCES_NEW.search(" ".join(found.description.split())):
            yield found.name + "{}" * (found.kind == "block")
