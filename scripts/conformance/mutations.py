"""Variants of an object that differ from it in one field. The server's own schema guides them."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from scripts.conformance.discovery import Json

Path = tuple[str | int, ...]
REMOVED = object()
_MAX_ENUM_VALUES = 6

# These name the object, belong to the server, or would give it an address to call.
_LEFT_ALONE = re.compile(
    r"apiVersion|kind|status|metadata\.(?!labels|annotations).*|.*\.metadata\.(?!labels|ann|name$).*"
    r"|spec\.(service|conversion\.webhook|versions\.\d+\.schema\..*)|.*\.status"
)
_SAMPLES: dict[str, list[Any]] = {
    "boolean": [True, False],
    "integer": [1, 0, 2, 3600],
    "number": [1.5, 0],
    "string": ["other", ""],
    "Quantity": ["1", "0"],
    "IntOrString": [1, "other"],
    "Time": ["2030-01-01T00:00:00Z"],
    "MicroTime": ["2030-01-01T00:00:00.000000Z"],
}


@dataclass(frozen=True)
class Mutant:
    edit: str
    obj: Json


@dataclass(frozen=True)
class Mutator:
    hints: Mapping[str, list[Any]]
    """Values that are worth trying, by field name, where the schema does not suggest them."""

    def mutants(self, seed: Json, schema: Json, stored: Json) -> list[Mutant]:
        """`stored` is the seed as the server keeps it, which shows the defaults to spell out."""
        edits = [*self._edits(seed, schema, ()), *_defaults(seed, stored, ())]
        mutants = [
            Mutant(described(path, value), with_value(seed, path, value))
            for path, value in edits
            if not _LEFT_ALONE.fullmatch(".".join(map(str, path)))
        ]
        distinct = {json.dumps(it.obj): it for it in [*mutants, *_renamings(seed)]}
        distinct.pop(json.dumps(seed), None)
        return list(distinct.values())

    def _edits(self, value: Any, schema: Json, path: Path) -> Iterator[tuple[Path, Any]]:
        if _LEFT_ALONE.fullmatch(".".join(map(str, path))):
            return
        if path not in ((), ("metadata",)):
            yield from ((path, it) for it in self._replacements(value, schema, path))
        if isinstance(value, dict):
            children = dict.fromkeys(value, _map_values(schema)) | schema.get("properties", {})
            for key, child in children.items():
                yield from self._edits(value.get(key), child, (*path, key))
        elif isinstance(value, list):
            for index, item in enumerate(value):
                yield from self._edits(item, schema.get("items", {}), (*path, index))

    def _replacements(self, value: Any, schema: Json, path: Path) -> Iterator[Any]:
        samples = self._samples(schema, next(it for it in reversed(path) if isinstance(it, str)))
        is_item = isinstance(path[-1], int)
        if value is not None:
            yield from [REMOVED] if is_item else [REMOVED, None]
        if isinstance(value, list):
            yield from ([], value[::-1], *([*value, *it] for it in samples if isinstance(it, list)))
        elif isinstance(value, dict):
            yield from ({}, *(it | value for it in samples if isinstance(it, dict)))
        else:
            yield from samples
            yield from _neighbours(value)

    def _samples(self, schema: Json, name: str, depth: int = 0) -> list[Any]:
        if schema.get("type") == "array":
            samples = self._samples(schema.get("items", {}), name, depth)
            return [*([it] for it in samples if it not in ("", {})), []]
        hinted = self.hints.get(name, [])
        if "enum" in schema:
            return list(schema["enum"])[:_MAX_ENUM_VALUES]
        if schema.get("type") != "object":
            sort = schema.get("title", schema.get("type", "IntOrString"))
            return [*hinted, *_SAMPLES.get(str(sort), [])]
        properties = schema.get("properties", {})
        keys = schema.get("required") or list(properties)[:1]
        least = {
            key: samples[0]
            for key in keys
            if depth < 5 and (samples := self._samples(properties[key], key, depth + 1))
        }
        if values := _map_values(schema):
            least = {"example.com/other": next(iter(self._samples(values, "", depth + 1)), "")}
        return [*hinted, least, {}]


def _map_values(schema: Json) -> Json:
    values = schema.get("additionalProperties")
    return values if isinstance(values, dict) else {}


def _neighbours(value: Any) -> list[Any]:
    """Values near the present one, and other spellings of it."""
    if type(value) is int:
        return [value + 1, value - 1, str(value)]
    if not isinstance(value, str):
        return []
    if size := re.fullmatch(r"(\d+)(Gi|Mi|m|)", value):
        count, unit = int(size[1]), size[2]
        equal = {"Gi": f"{count * 1024}Mi", "Mi": count * 2**20, "m": count / 1000, "": count}
        return [equal[unit], f"{count * 2}{unit}", f"{count // 2}{unit}", f"{count}{unit[:1]}"]
    return [f"{value}x", value.upper()]


def _defaults(written: Any, stored: Any, path: Path) -> Iterator[tuple[Path, Any]]:
    if isinstance(written, dict) and isinstance(stored, dict):
        for key, value in stored.items():
            yield from _defaults(written.get(key), value, (*path, key))
    elif isinstance(written, list) and isinstance(stored, list):
        for index, pair in enumerate(zip(written, stored, strict=False)):
            yield from _defaults(*pair, path=(*path, index))
    elif written is None:
        yield path, stored


def _renamings(seed: Json) -> Iterator[Mutant]:
    """A word that stands in several places changes in all, as a selector must with its labels."""
    text = json.dumps(seed)
    for word in dict.fromkeys(re.findall(r': "([a-z-]+)"', text)):
        if text.count(f': "{word}"') > 1:
            renamed = text.replace(f': "{word}"', f': "{word}x"')
            yield Mutant(f"every {word} = {word}x", json.loads(renamed))


def with_value(data: Any, path: Path, value: Any) -> Any:
    copy, step = data.copy(), path[0]
    if path[1:]:
        copy[step] = with_value(data[step], path[1:], value)
    elif value is REMOVED:
        del copy[step]
    else:
        copy[step] = value
    return copy


def described(path: Path, value: Any) -> str:
    name = ".".join(map(str, path))
    return f"no {name}" if value is REMOVED else f"{name} = {json.dumps(value)[:120]}"
