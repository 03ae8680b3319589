"""A CRD's structural schema, and what the server makes of a value under it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from bot.cluster.schemas.catalog import listing_of
from bot.cluster.schemas.shapes import ANY, shape_of
from bot.cluster.values import entries, items
from bot.model import CRD, Field, FieldPath, KubernetesObject, OpenMap, Side, code, item_steps

Schema = dict[str, Any]

LIST_TYPE = "x-kubernetes-list-type"
LIST_KEYS = "x-kubernetes-list-map-keys"
KEEPS_UNKNOWN = "x-kubernetes-preserve-unknown-fields"
VALIDATIONS = "x-kubernetes-validations"
EMBEDS_OBJECT = "x-kubernetes-embedded-resource"

OBJECT_KEYS = ("apiVersion", "kind", "metadata")


class Custom(NamedTuple):
    """What a CRD says of one version of its kind."""

    schema: Schema
    is_namespaced: bool
    doubt: str
    """A sentence on why the cluster's own CRD may differ."""
    crd: KubernetesObject | None = None
    """None where the schema is the catalog's."""
    has_status: bool = True
    """A subresource keeps `status` out of an ordinary write."""

    def stored(self, body: dict[str, Any]) -> Any:
        """A field that the catalog lacks may be in a newer CRD, so it stays."""
        return _stored(body, self.schema, prunes=bool(self.crd), is_root=True)


def custom_of(obj: KubernetesObject, side: Side) -> Custom | None:
    """By a deployed CRD, else by the catalog, else by a copy among tests or examples."""
    if "." not in obj.group or shape_of(obj) != ANY or obj.type == CRD:
        return None
    definition, listing = side.definition_of(obj), listing_of(obj.type)
    is_deployed = definition and definition.is_deployed
    if listing and obj.version in listing.versions and not is_deployed:
        doubt = (
            f"That goes by {listing.source} as of {listing.day}, and the cluster's CRD may differ."
        )
        return Custom(listing.versions[obj.version], listing.scope == "Namespaced", doubt)
    if not (definition and (version := versions(crd := definition.crd).get(obj.version))):
        return None
    if not (schema := entries(version.at("schema.openAPIV3Schema").value)):
        return None
    doubt = "" if is_deployed else f"That goes by {code(crd.source.path)}, which may be outdated."
    has_status = not version.at("subresources.status").is_absent
    return Custom(schema, crd.at("spec.scope").text == "Namespaced", doubt, crd, has_status)


def versions(crd: KubernetesObject) -> dict[str, Field]:
    listed = crd.at("spec.versions").children()
    return {name: version for version in listed if (name := version["name"].text)}


def child_schema(schema: Schema, key: str) -> Schema | None:
    """None for a key that the schema does not describe."""
    found = entries(schema.get("properties")).get(key, schema.get("additionalProperties"))
    return found if isinstance(found, dict) else None


def _stored(value: Any, schema: Schema, prunes: bool, is_root: bool = False) -> Any:
    """The value with its defaults, and without unknown fields and nulls."""
    if isinstance(value, list):
        return [
            _stored(element, entries(schema.get("items")), prunes) if "items" in schema else element
            for element in value
        ]
    if not isinstance(value, dict):
        return value
    is_object = is_root or schema.get(EMBEDS_OBJECT)
    keeps_unknown = (
        not prunes or schema.get(KEEPS_UNKNOWN) or schema.get("additionalProperties") is True
    )
    kept = OpenMap() if isinstance(value, OpenMap) else {}
    for key in value | entries(schema.get("properties")):
        child, item = child_schema(schema, key), value.get(key)
        if child is None or (is_object and key in OBJECT_KEYS):
            if key in value and (keeps_unknown or (is_object and key in OBJECT_KEYS)):
                kept[key] = item
        elif item is None and key in value and child.get("nullable"):
            kept[key] = None
        elif (item := child.get("default") if item is None else item) is not None:
            kept[key] = _stored(item, child, prunes)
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
