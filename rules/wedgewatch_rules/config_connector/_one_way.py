"""Edits that admission lets through and the cloud refuses, although the field is not immutable."""

import json
import re
from collections.abc import Callable
from typing import Any


def _shrinks(old: Any, new: Any) -> bool:
    return isinstance(old, int) and isinstance(new, int) and new < old


def _version_falls(old: Any, new: Any) -> bool:
    before, after = (
        [int(number) for number in re.findall(r"\d{1,9}", str(text))] for text in (old, new)
    )
    return after < before


def _range_narrows(old: Any, new: Any) -> bool:
    from ipaddress import IPv4Network

    try:
        return not IPv4Network(old, strict=False).subnet_of(IPv4Network(new, strict=False))
    except ValueError:
        return False


def _is_rewritten(old: Any, new: Any) -> bool:
    return isinstance(old, list) and isinstance(new, list) and new[: len(old)] != old


def _loses_columns(old: Any, new: Any) -> bool:
    """A column may be added, or go from required to nullable, and nothing else."""
    synonyms = {"INT64": "INTEGER", "FLOAT64": "FLOAT", "BOOL": "BOOLEAN", "STRUCT": "RECORD"}

    def columns(fields: Any, above: str = "") -> dict[str, tuple[str, str]]:
        found = {}
        for column in fields:
            name, type_ = f"{above}{column['name']}".lower(), column["type"].upper()
            found[name] = synonyms.get(type_, type_), (column.get("mode") or "NULLABLE").upper()
            found |= columns(column.get("fields") or (), f"{name}.")
        return found

    try:
        before, after = columns(json.loads(old)), columns(json.loads(new))
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        return False
    return any(
        after.get(name) not in ((type_, mode), (type_, "NULLABLE" if mode == "REQUIRED" else mode))
        for name, (type_, mode) in before.items()
    )


ONE_WAY: dict[str, dict[str, tuple[Callable[[Any, Any], bool], str]]] = {
    "BigQueryTable": {"schema": (_loses_columns, "can only gain columns")},
    "ComputeDisk": {"size": (_shrinks, "can only grow")},
    "ComputeSubnetwork": {"ipCidrRange": (_range_narrows, "can only widen")},
    "RedisInstance": {"redisVersion": (_version_falls, "can only rise")},
    "SpannerDatabase": {"ddl": (_is_rewritten, "can only be appended to")},
    "StorageBucket": {
        "retentionPolicy.isLocked": (lambda old, new: old and not new, "cannot be undone")
    },
}
