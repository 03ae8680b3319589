"""What of an object is worth a reviewer's time."""

import re
from collections.abc import Iterator
from typing import Any

from bot.model.values import dig, mapping, maps

_BOOKKEEPING = {
    "labels": re.compile(r"helm\.sh/chart|app\.kubernetes\.io/version|chart"),
    "annotations": re.compile(
        r"(?i)(.*[-./_])?checksum.*|.*[-./_](hash|sha256)|controller-gen\.kubebuilder\.io/version"
    ),
}
# Kustomize writes ten hexadecimal digits, with other letters for 0, 1, 3, a and e.
_CONTENT_HASH = re.compile(r"-[24-9bcdfghkmt]{10}$")
_NOT_A_CONSTRAINT = ("description", "properties", "items", "additionalProperties")
_MAX_NAMED = 8


def without_bookkeeping(holder: dict[str, Any]) -> dict[str, Any]:
    """Version labels and checksums go, from the object and from the templates in it."""
    shown = {
        key: without_bookkeeping(value) if isinstance(value, dict) else value
        for key, value in holder.items()
    }
    metadata = mapping(shown.get("metadata"))
    for section, pattern in _BOOKKEEPING.items():
        if isinstance(given := metadata.get(section), dict):
            kept = {key: value for key, value in given.items() if not pattern.fullmatch(str(key))}
            metadata[section] = kept or None
    return shown


def without_hash(name: str) -> str:
    return _CONTENT_HASH.sub("-", name)


def without_schemas(crd: dict[str, Any]) -> dict[str, Any]:
    spec = mapping(crd.get("spec"))
    versions = [version | {"schema": None} for version in maps(spec.get("versions"))]
    return crd | {"spec": spec | {"versions": versions, "validation": None}}


def schema_changes(before: dict[str, Any], after: dict[str, Any]) -> Iterator[str]:
    earlier = _schemas(before)
    for version, schema in _schemas(after).items():
        if schema == earlier.get(version):
            continue
        old, new = dict(_fields(earlier.get(version))), dict(_fields(schema))
        if not old:
            yield f"! {version}: a schema with {len(new) - 1} fields"
            continue
        changes = {
            f"- {version} loses": _outermost(old.keys() - new.keys()),
            f"+ {version} gains": _outermost(new.keys() - old.keys()),
            f"! {version} changes": [path for path in new if old.get(path, new[path]) != new[path]],
        }
        for start, paths in changes.items():
            yield from (f"{start} {path[1:] or 'its root'}" for path in paths[:_MAX_NAMED])
            if more := paths[_MAX_NAMED:]:
                yield f"{start} {len(more)} more fields"
        if not any(changes.values()):
            yield f"! {version}: only descriptions change"


def _schemas(crd: dict[str, Any]) -> dict[str, Any]:
    spec = mapping(crd.get("spec"))
    holders = {str(one.get("name")): one.get("schema") for one in maps(spec.get("versions"))}
    holders["every version"] = spec.get("validation")
    return {
        name: schema for name, it in holders.items() if (schema := dig(it, ["openAPIV3Schema"]))
    }


def _fields(schema: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each path, with its constraints."""
    if isinstance(schema, dict):
        yield path, {key: value for key, value in schema.items() if key not in _NOT_A_CONSTRAINT}
        for name, inner in mapping(schema.get("properties")).items():
            yield from _fields(inner, f"{path}.{name}")
        for key in ("items", "additionalProperties"):
            yield from _fields(schema.get(key), f"{path}.*")


def _outermost(paths: set[str]) -> list[str]:
    return sorted(path for path in paths if path.rpartition(".")[0] not in paths)
