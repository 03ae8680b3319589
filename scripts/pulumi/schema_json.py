"""Reads a provider's schema.json, which `pulumi package get-schema` prints."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scripts.pulumi.resources import Input, Kind, Package, Resource, SourceError, short_token

Json = dict[str, Any]

_SCALARS: dict[str, Kind] = {
    "boolean": "boolean",
    "string": "string",
    "integer": "number",
    "number": "number",
    "object": "map",
}


def read_schema(path: Path, version: str = "") -> Package:
    try:
        schema = json.loads(path.read_bytes())
    except ValueError as error:
        raise SourceError(f"{path} is not JSON: {error}") from None
    if not isinstance(schema, dict) or not {"name", "resources"} <= schema.keys():
        raise SourceError(f"{path} is not a Pulumi schema: it lacks `name` or `resources`")
    reader = _Reader(schema.get("types", {}), is_bridged="attribution" in schema)
    resources = [
        reader.resource(token, spec)
        for token, spec in schema["resources"].items()
        if not spec.get("isComponent")
    ]
    lookups = {
        short_token(token): list(spec.get("inputs", {}).get("required", ()))
        for token, spec in schema.get("functions", {}).items()
    }
    source = {
        f"pulumi-{schema['name']} schema.json": version or schema.get("version", "unversioned")
    }
    return Package(schema["name"], source, resources, reader.maps, lookups, has_flags=True)


class _Reader:
    def __init__(self, types: Json, is_bridged: bool) -> None:
        self.maps: set[str] = set()
        self._types = types
        self._is_bridged = is_bridged
        self._blocks: dict[str, dict[str, Input]] = {}
        self._flags: dict[Input, str] = {}

    def resource(self, token: str, spec: Json) -> Resource:
        inputs = dict(self._inputs(spec.get("inputProperties", {}), spec.get("requiredInputs", ())))
        # aws-native flags the output of the same name, and leaves the replacing to the engine.
        outputs = spec.get("properties", {})
        for name in inputs.keys() & spec.get("required", ()):
            inputs[name].is_computed = not inputs[name].is_required
        by_engine = [name for name in inputs if outputs.get(name, {}).get("replaceOnChanges")]
        return Resource(
            short_token(token),
            inputs,
            aliases=[
                short_token(alias["type"]) for alias in spec.get("aliases", ()) if "type" in alias
            ],
            replacing=[*by_engine, *self._flagged(inputs, ())],
        )

    def _inputs(self, properties: Json, required: list[str]) -> Iterator[tuple[str, Input]]:
        for name, spec in properties.items():
            item = spec.get("items", spec)
            item = item.get("oneOf", [item])[0]
            reference = item.get("$ref", "").removeprefix("#/types/")
            target = self._types.get(reference, item)
            kind = (
                "map" if reference.endswith("/Any") else _SCALARS.get(target.get("type"), "other")
            )
            found = Input(
                name, kind, "items" in spec, name in required, spec.get("description", "")
            )
            found.default = spec.get("default")
            if "properties" in target:
                found.kind, found.fields = "block", self._block(reference)
            if found.kind == "map":
                self.maps.add(name)
            if spec.get("replaceOnChanges"):
                self._flags[found] = name
            elif spec.get("willReplaceOnChanges"):
                self._flags[found] = name + "{}" * (self._is_bridged and found.kind == "block")
            yield name, found

    def _block(self, reference: str) -> dict[str, Input]:
        if reference not in self._blocks:
            self._blocks[reference] = {}
            spec = self._types[reference]
            fields = self._inputs(spec["properties"], spec.get("required", ()))
            self._blocks[reference].update(fields)
        return self._blocks[reference]

    def _flagged(self, inputs: dict[str, Input], above: tuple[Input, ...]) -> Iterator[str]:
        for found in (given for given in inputs.values() if given not in above):
            if found in self._flags:
                yield self._flags[found]
            yield from (
                f"{found.name}.{path}" for path in self._flagged(found.fields, (*above, found))
            )
