"""Spells a fix in a YAML program."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bot.ecosystems.pulumi.evaluation.construction import Construction
from bot.languages.programs.syntax import Literal
from bot.languages.yaml.documents import load_mapping
from bot.languages.yaml.scalars import as_yaml_1_2
from bot.languages.yaml.source import YamlSource
from bot.model import FieldEdit, PulumiResource
from bot.model.paths import Address
from bot.model.pulumi.resources import OPTIONS
from bot.model.text import Span, Splice


def is_yaml(span: Span) -> bool:
    return span.file.path.endswith((".yaml", ".yml"))


def spell_in_yaml(made: Construction, edits: Sequence[FieldEdit]) -> list[Splice] | None:
    key = made.parts.name_code
    assert isinstance(key, Literal)
    document = load_mapping(made.span.file, as_yaml_1_2)
    moved = [
        replace(
            edit,
            field=replace(edit.field, address=_as_written(edit.field.address)),
            value=_as_data(edit),
        )
        for edit in edits
    ]
    if any(edit.value == {} for edit in moved):
        return None
    # By convention the options come last.
    order = dict.fromkeys(("type", "name", "properties", "options"))
    return YamlSource(document, ("resources", str(key.value))).spell(moved, order)


def _as_written(address: Address) -> Address:
    return ("options", *address[1:]) if address[:1] == (OPTIONS,) else ("properties", *address)


def _as_data(edit: FieldEdit) -> Any:
    """An alias is empty where YAML cannot say it."""
    former, resource = edit.value, edit.field.resource
    if not (isinstance(former, PulumiResource) and isinstance(resource, PulumiResource)):
        return edit.value
    old, new = former.urn, resource.urn
    is_moved = old.types != new.types
    if not isinstance(old.name, str) or (is_moved and old.types != new.types[-1:]):
        return {}
    return ({"name": old.name} if old.name != new.name else {}) | (
        {"noParent": True} if is_moved else {}
    )
