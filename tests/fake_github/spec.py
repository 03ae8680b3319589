"""Holds bodies to GitHub's OpenAPI description."""

import json
from functools import cache
from pathlib import Path

from openapi_schema_validator import OAS30Validator

SPEC = json.loads((Path(__file__).parents[2] / "fixtures/github/openapi.json").read_bytes())
_EMPTY = {"array": [], "boolean": False, "integer": 1, "number": 1, "string": "x"}


def violations(schema, body):
    validator = OAS30Validator({**_usable(schema), "components": SPEC["components"]})
    return [
        f"{error.json_path}: {error.message[:200]}"
        for error in validator.iter_errors(body)
        # The description's nullable enums do not list null.
        if not (error.instance is None and error.schema.get("nullable"))
    ]


def conforming(schema, values):
    """`values`, with dummies for whatever else is required. It may hold no undescribed key."""
    body = _filled(schema, values)
    problems = violations(schema, body)
    assert not problems, problems
    return body


def _usable(schema):
    # checks/create has a discriminator without a mapping, which the validator cannot follow.
    has_mapping = "mapping" in schema.get("discriminator", {})
    return {key: it for key, it in schema.items() if key != "discriminator" or has_mapping}


def _filled(schema, values):
    if mapping := schema.get("discriminator", {}).get("mapping"):
        schema = {"$ref": mapping[values["type"]]}
    schema = _resolved(schema)
    if isinstance(values, list):
        return [_filled(schema["items"], item) for item in values]
    if not isinstance(values, dict) or not schema.get("properties"):
        return values
    properties = schema["properties"]
    assert values.keys() <= properties.keys(), values.keys() - properties.keys()
    missing = (key for key in schema.get("required", []) if key not in values)
    dummies = {key: _dummy(properties.get(key, {})) for key in missing}
    return dummies | {key: _filled(properties[key], value) for key, value in values.items()}


def _dummy(schema):
    schema = _resolved(schema)
    if "enum" in schema:
        return schema["enum"][0]
    if schema.get("nullable"):
        return None
    return _EMPTY[schema["type"]] if schema.get("type") in _EMPTY else _filled(schema, {})


def _resolved(schema):
    if "$ref" in schema:
        return _component(schema["$ref"].rpartition("/")[2])
    if choices := schema.get("oneOf") or schema.get("anyOf"):
        return schema if "properties" in schema else _resolved(choices[0])
    merged = {"properties": {}, "required": []}
    for part in map(_resolved, schema.get("allOf", [])):
        merged["properties"] = part.get("properties", {}) | merged["properties"]
        merged["required"] += part.get("required", [])
    return merged if "allOf" in schema else schema


@cache
def _component(name):
    return _resolved(SPEC["components"]["schemas"][name])
