"""Schemas for a value: its own in values.schema.json, and that of the field it is printed as."""

import re
from collections.abc import Iterator
from functools import lru_cache

from bot.cluster.schemas.catalog import listing_of
from bot.cluster.schemas.crds import Schema
from bot.cluster.schemas.structures import built_in_structure
from bot.cluster.values import entries
from bot.ecosystems.kubernetes.helm.language.terms import EACH, ValuePath
from bot.model.kubernetes.objects import object_type
from bot.model.values import dig

_HEADER = re.compile(r"""(?m)^(apiVersion|kind): *["']?([\w./-]+)""")
_MAX_DEPTH = 9


def schema_of_value(root: Schema, path: ValuePath) -> Schema:
    schema = root
    for step in path:
        inner = schema.get("items") or schema.get("additionalProperties")
        schema = entries(inner if step == EACH else dig(schema, ["properties", step]))
        if str(schema.get("$ref", "")).startswith("#/"):
            schema = entries(dig(root, schema["$ref"].split("/")[1:]))
    return schema


@lru_cache(4096)
def schema_of_field(template: str, keys: tuple[str, ...]) -> Schema:
    """By the kind that a template names, and the innermost keys. Empty where that is unclear."""
    header = dict(reversed(_HEADER.findall(template))) if keys else {}
    version, kind = header.get("apiVersion", ""), header.get("kind", "")
    listing = listing_of(object_type(version, kind))
    whole = (
        listing.versions.get(version.partition("/")[2])
        if listing
        else built_in_structure(version, kind)
    )
    return next(
        (schema for above, schema in _fields(whole or {}) if above[: len(keys)] == keys), {}
    )


def _fields(whole: Schema) -> Iterator[tuple[tuple[str, ...], Schema]]:
    """The shallowest first, each with its keys from the inside out."""
    queue = [(tuple[str, ...](), whole)]
    for keys, schema in queue:
        yield keys, schema
        properties = entries((entries(schema.get("items")) or schema).get("properties"))
        queue += (((key, *keys), one) for key, one in properties.items() if len(keys) < _MAX_DEPTH)
