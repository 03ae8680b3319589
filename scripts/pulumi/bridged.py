"""The rows of a provider that Pulumi bridges from Terraform: aws, gcp and azure."""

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
    return {it.token: _row(it, found.get(it.token), package.has_flags) for it in package.resources}


def _row(resource: Resource, origin: TerraformResource | None, has_flags: bool) -> Row:
    row = Row(likely=set(_documented(resource.inputs)))
    if origin:
        row.framework = origin.is_framework
        _add_flags(row, resource.inputs, origin.schema, "", is_kept=False)
        attributes = {
            it.name: attribute for it, attribute in paired(resource.inputs, origin.schema)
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
        if is_kept or attribute.is_computed:
            row.computed.add(flagged)
        if (default := _default(found, attribute)) is not None:
            row.defaults[path] = default
        _add_flags(row, found.fields, attribute, f"{path}.", is_kept or attribute.is_computed)


def _default(found: Input, attribute: Attribute) -> Any:
    default = attribute.default
    if isinstance(default, Opaque):
        # A constant of the cloud's Go SDK is named after its value, which the description quotes.
        quoted = re.findall(r"`\"?([^`\"]+)\"?`", found.description)
        named = [it for it in quoted if folded(it) and folded(default.name).endswith(folded(it))]
        return max(named, key=len, default=None) if found.kind == "string" else None
    is_plain_switch = found.kind == "boolean" and not (
        attribute.is_computed or attribute.is_required
    )
    return False if default is None and is_plain_switch else default


def _documented(inputs: Mapping[str, Input], above: str = "") -> Iterator[str]:
    """Azure's descriptions say which inputs force a replacement. None goes deeper than this."""
    for found in inputs.values() if above.count(".") < 4 else ():
        if _FORCES_NEW.search(" ".join(found.description.split())):
            yield above + found.name + "{}" * (found.kind == "block")
        yield from _documented(found.fields, f"{above}{found.name}.")
