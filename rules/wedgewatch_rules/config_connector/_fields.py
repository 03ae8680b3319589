"""Finds the table's paths in an object, and tells real values from stand-ins."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bot.model import Field, KubernetesObject, Maybe, OpenMap, Unknown, walk
from wedgewatch_rules.config_connector._kinds import kind_facts

_PLACEHOLDER = re.compile(
    r"\$\{.*\}|\$\(\w+\)|\{\{|^<[\w -]+>$|PLACEHOLDER|(CHANGE|REPLACE)[-_]?ME|\bPROJECT_ID\b"
)
_SETTER = re.compile(r"#.*(kpt-set|\$kustomize)")


class Reference(NamedTuple):
    field: Field
    kind: str
    namespace: str
    name: str


def fields_at(holder: Field, path: str) -> Iterator[Field]:
    """One for each list item on the way. `[]` marks a list."""
    first, is_list, rest = path.partition("[].")
    field = holder.at(first)
    if not is_list:
        yield field
        return
    for index in range(len(field.children())):
        yield from fields_at(field[index], rest)


def is_stand_in(field: Field) -> bool:
    """Whether something else fills in the value, or a part of it."""
    for address, value in walk(field.raw):
        if isinstance(value, Unknown | Maybe | OpenMap) or (
            isinstance(value, str) and _PLACEHOLDER.search(value)
        ):
            return True
        if value is not None and not isinstance(value, dict):
            span = field.resource.source.locate(field.at(address).address)
            if _SETTER.search(span.file.lines(span.line, span.line)):
                return True
    return False


def references_in(obj: KubernetesObject) -> Iterator[Reference]:
    """Those by name. The IAM kinds, and a few others, say themselves which kind they mean."""
    for address, value in walk(obj.at("spec").raw):
        if (
            isinstance(value, dict)
            and isinstance(value.get("name"), str)
            and "external" not in value
        ):
            field = obj.at(("spec", *address))
            path = "".join("[]" if isinstance(it, int) else f".{it}" for it in address)[
                1:
            ].removesuffix("[]")
            stated = field["kind"].text if path.endswith(("Ref", "Refs")) else None
            if kind := stated or kind_facts(obj.kind).get("references", {}).get(path):
                yield Reference(
                    field, kind, field["namespace"].text or obj.namespace, value["name"]
                )
