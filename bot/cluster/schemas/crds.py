"""A CRD's structural schema, and what the server makes of a value under it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from bot.cluster.schemas.shapes import ANY, shape_of
from bot.cluster.values import entries, items
from bot.model import CRD, Field, FieldPath, KubernetesObject, Side, item_steps
from bot.model.environment import Definition

Schema = dict[str, Any]

LIST_TYPE = "x-kubernetes-list-type"
LIST_KEYS = "x-kubernetes-list-map-keys"
KEEPS_UNKNOWN = "x-kubernetes-preserve-unknown-fields"
VALIDATIONS = "x-kubernetes-validations"

_OBJECT_KEYS = ("apiVersion", "kind", "metadata")


class Custom(NamedTuple):
    """What a CRD says of one version of its kind."""

    definition: Definition
    version: Field
    schema: Schema


def custom_of(obj: KubernetesObject, side: Side) -> Custom | None:
    """By the nearest CRD. None for a built-in kind, and where no CRD has a schema for it."""
    is_custom = "." in obj.group and shape_of(obj) == ANY and obj.type != CRD
    definition = side.definition_of(obj) if is_custom else None
    if not (definition and (version := versions(definition.crd).get(obj.version))):
        return None
    schema = entries(version.at("schema.openAPIV3Schema").value)
    return Custom(definition, version, schema) if schema else None


def versions(crd: KubernetesObject) -> dict[str, Field]:
    listed = crd.at("spec.versions").children()
    return {name: version for version in listed if (name := version["name"].text)}


def child_schema(schema: Schema, key: str) -> Schema | None:
    """None for a key that the schema does not describe."""
    found = entries(schema.get("properties")).get(key, schema.get("additionalProperties"))
    return found if isinstance(found, dict) else None


def stored(value: Any, schema: Schema, is_root: bool = False) -> Any:
    """The value with its defaults, and without unknown fields and nulls."""
    if isinstance(value, list):
        return [
            stored(element, entries(schema.get("items"))) if "items" in schema else element
            for element in value
        ]
    if not isinstance(value, dict):
        return value
    is_object = is_root or schema.get("x-kubernetes-embedded-resource")
    keeps_unknown = schema.get(KEEPS_UNKNOWN) or schema.get("additionalProperties") is True
    kept = {}
    for key in value | entries(schema.get("properties")):
        child, item = child_schema(schema, key), value.get(key)
        if child is None or (is_object and key in _OBJECT_KEYS):
            if key in value and (keeps_unknown or (is_object and key in _OBJECT_KEYS)):
                kept[key] = item
        elif item is None and key in value and child.get("nullable"):
            kept[key] = None
        elif (item := child.get("default") if item is None else item) is not None:
            kept[key] = stored(item, child)
    return kept


def correlated(
    old: Any, new: Any, schema: Schema, path: FieldPath = ()
) -> Iterator[tuple[FieldPath, Schema, Any, Any]]:
    """Each place where head has a value that differs, with the old value that it continues."""
    if new is None or old == new:
        return
    yield path, schema, old, new
    if isinstance(new, dict):
        for key, value in new.items():
            if (child := child_schema(schema, key)) is not None:
                yield from correlated(entries(old).get(key), value, child, (*path, key))
    elif isinstance(new, list) and schema.get(LIST_TYPE) == "map":
        earlier = {map_key(entry, schema): entry for entry in items(old)}
        for step, item in zip(item_steps(new), new, strict=True):
            before = earlier.get(map_key(item, schema))
            yield from correlated(before, item, entries(schema.get("items")), (*path, step))


def map_key(item: Any, schema: Schema) -> str:
    return repr([entries(item).get(str(key)) for key in items(schema.get(LIST_KEYS))])
