"""The structure of any object as one kind of schema, whether Go types or a CRD define it."""

from functools import cache

from bot.cluster.schemas.crds import KEEPS_UNKNOWN, Custom, Schema
from bot.cluster.schemas.shapes import ANY, Shape, metadata_shape, shape_named, shape_of
from bot.cluster.values import entries
from bot.model import KubernetesObject

INT_OR_STRING = "x-kubernetes-int-or-string"
GO_TYPE, RELEASES = "x-go-type", "x-releases"
ANYTHING: Schema = {KEEPS_UNKNOWN: True}

_SCALARS: dict[str, Schema] = {
    "string": {"type": "string"},
    "bytes": {"type": "string"},
    "time": {"type": "string"},
    "bool": {"type": "boolean"},
    "int32": {"type": "integer"},
    "int64": {"type": "integer"},
    "int-or-string": {INT_OR_STRING: True},
    "quantity": {},
    "any": ANYTHING,
}


def structure_of(obj: KubernetesObject, custom: Custom | None) -> Schema:
    """Of a kind with no schema, only `metadata` is known."""
    if (shape := shape_of(obj)) != ANY:
        return _from_go(shape)
    schema = custom.schema if custom else ANYTHING
    fixed = dict.fromkeys(("apiVersion", "kind", "status"), ANYTHING)
    own = entries(schema.get("properties")) | fixed | {"metadata": _from_go(metadata_shape())}
    return schema | {"properties": own}


def built_in_structure(api_version: str, kind: str) -> Schema:
    return _from_go(shape_named(api_version, kind))


@cache
def _from_go(shape: Shape) -> Schema:
    if shape.is_list:
        schema = {"type": "array", "items": _from_go(shape.element)}
    elif shape.is_map:
        schema = {"type": "object", "additionalProperties": _from_go(shape.element)}
    elif shape.fields is not None:
        fields = {key: _from_go(field) for key, field in shape.accepted.items()}
        schema = {"type": "object", "properties": fields}
    else:
        schema = _SCALARS[shape.type] | ({"enum": list(shape.choices)} if shape.choices else {})
    return schema | {GO_TYPE: shape.type, RELEASES: shape.releases}
