"""CustomResourceDefinitions and APIServices, whose Go types live outside kubernetes/api."""

from collections.abc import Iterator
from typing import Any

from bot.cluster.refusal import Refusal, invalid, missing, not_among
from bot.cluster.schemas.crds import KEEPS_UNKNOWN, LIST_KEYS, LIST_TYPE, Schema
from bot.cluster.schemas.structures import INT_OR_STRING
from bot.cluster.values import dig, each, entries, holds_open, is_open, items, known
from bot.model import CRD, code
from bot.model.paths import Address

_Struct = dict[str, Any]

_TYPES = ("array", "boolean", "integer", "number", "object", "string")
_SCOPES = ("Cluster", "Namespaced")


def _lacking(obj: _Struct, *paths: str) -> list[Refusal]:
    return [missing(tuple(path.split("."))) for path in paths if not dig(obj, path)]


def _named(obj: _Struct, *paths: str) -> Iterator[Refusal]:
    parts = [known(dig(obj, path), str) for path in paths]
    wanted, name = ".".join(map(str, parts)), known(dig(obj, "metadata.name"), str)
    if all(parts) and name not in (None, wanted):
        yield invalid(("metadata", "name"), f"must be {code(wanted)}").among([wanted])


def _crd(crd: _Struct) -> Iterator[Refusal]:
    spec = crd.get("spec")
    if crd.get("apiVersion") != "apiextensions.k8s.io/v1" or is_open(spec):
        return
    yield from _lacking(
        crd, "spec.group", "spec.names.plural", "spec.names.kind", "spec.scope", "spec.versions"
    )
    yield from _named(crd, "spec.names.plural", "spec.group")
    if known(dig(spec, "scope"), str) not in (None, *_SCOPES):
        yield not_among(("spec", "scope"), _SCOPES)
    versions = list(each(spec, "versions"))
    stored = [version.get("storage") for _, version in versions]
    if versions and stored.count(True) != 1 and not holds_open(stored):
        yield invalid(("spec", "versions"), "must have exactly one with `storage: true`")
    for at, version in versions:
        here = ("spec", *at)
        yield from (
            found.below(*here) for found in _lacking(version, "name", "schema.openAPIV3Schema")
        )
        if schema := entries(dig(version, "schema.openAPIV3Schema")):
            yield from _structural(schema, (*here, "schema", "openAPIV3Schema"))


def _structural(schema: Schema, at: Address) -> Iterator[Refusal]:
    type_, properties = schema.get("type"), entries(schema.get("properties"))
    if type_ is None and not (schema.get(INT_OR_STRING) or schema.get(KEEPS_UNKNOWN)):
        yield missing((*at, "type"))
    elif type_ is not None and type_ not in _TYPES and not is_open(type_):
        yield not_among((*at, "type"), _TYPES)
    if type_ == "array" and "items" not in schema:
        yield missing((*at, "items"), "for an array")
    if schema.get(LIST_TYPE) == "map" and not items(schema.get(LIST_KEYS)):
        yield missing((*at, LIST_KEYS), "for a list that is a map")
    if properties and schema.get("additionalProperties") not in (None, True):
        yield invalid((*at, "additionalProperties"), "cannot stand beside `properties`")
    if schema.get("uniqueItems") is True:
        yield invalid((*at, "uniqueItems"), "cannot be `true`")
    children = {("properties", key): child for key, child in properties.items()}
    for steps, child in children.items():
        yield from _structural(child, (*at, *steps)) if isinstance(child, dict) else ()
    for key in ("items", "additionalProperties"):
        yield from _structural(schema[key], (*at, key)) if isinstance(schema.get(key), dict) else ()


def _api_service(service: _Struct) -> Iterator[Refusal]:
    if not is_open(service.get("spec")):
        yield from _named(service, "spec.version", "spec.group")


CHECKS = {CRD: _crd, "apiregistration/v1.APIService": _api_service}
