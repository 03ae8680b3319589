"""Cuts a CRD's schema down to structure and constraints, and joins those of several releases."""

from typing import Any

from bot.model import walk

Schema = dict[str, Any]

_PROSE = ("description", "example", "externalDocs", "title", "$schema")
_ONE_SCHEMA = ("items", "additionalProperties", "not")
_MANY_SCHEMAS = ("allOf", "anyOf", "oneOf")
_RULES = "x-kubernetes-validations"
_OF_FLUX_OPERATOR = ("FluxInstance", "ResourceSet", "ResourceSetInputProvider")
_RULE_KEYS = ("rule", "optionalOldSelf")


def bare(schema: Schema) -> Schema:
    kept = {key: value for key, value in schema.items() if key not in _PROSE and value is not None}
    # No CRD may say this. A conversion to JSON Schema adds it.
    if kept.get("additionalProperties") is False:
        del kept["additionalProperties"]
    for key in _ONE_SCHEMA:
        if isinstance(kept.get(key), dict):
            kept[key] = bare(kept[key])
    for key in kept.keys() & _MANY_SCHEMAS:
        kept[key] = list(map(bare, kept[key]))
    if "properties" in kept:
        kept["properties"] = {name: bare(child or {}) for name, child in kept["properties"].items()}
    if _RULES in kept:
        kept[_RULES] = [
            {key: rule[key] for key in _RULE_KEYS if key in rule} for rule in kept[_RULES]
        ]
    return kept


def widen(schema: Schema, older: Schema) -> None:
    """Lets the schema take the fields and values that an older release of it took."""
    if schema.get("type") != older.get("type"):
        return
    if "required" in schema:
        stays = (
            [
                name
                for name in schema["required"]
                if name in older.get("required", ())
                or "default" in schema["properties"].get(name, ())
            ]
            if "properties" in schema
            else schema["required"]
        )
        schema["required"] = stays
    if "enum" in schema and "enum" in older:
        schema["enum"] += [value for value in older["enum"] if value not in schema["enum"]]
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict) and isinstance(older.get(key), dict):
            widen(schema[key], older[key])
    for name, child in older.get("properties", {}).items() if "properties" in schema else ():
        if name in schema["properties"]:
            widen(schema["properties"][name], child)
        else:
            schema["properties"][name] = {key: child[key] for key in child if key != "default"}


def with_flux_operators_kinds(schema: Schema) -> None:
    """Flux Operator installs notification-controller's CRDs with its own kinds added."""
    for _, part in walk(schema):
        if isinstance(part, list) and "HelmRelease" in part:
            part += [kind for kind in _OF_FLUX_OPERATOR if kind not in part]
