"""Values as a CEL rule sees them.

The evaluator takes no durations or timestamps inside a map, so both are whole nanoseconds.
"""

import base64
import json
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Any

from bot.cluster.schemas.crds import LIST_TYPE, Schema, child_schema, map_key
from bot.cluster.values import entries

_ESCAPES = {"__": "__underscores__", ".": "__dot__", "-": "__dash__", "/": "__slash__"}
_RESERVED = frozenset(
    "true false null in as break const continue else for function if import let loop package "  # noqa: SIM905
    "namespace return var void while".split()
)
_NANOSECONDS = {"ns": 1, "us": 10**3, "µs": 10**3, "ms": 10**6, "s": 10**9}
_NANOSECONDS |= {"m": 60 * 10**9, "h": 3600 * 10**9, "d": 86400 * 10**9, "w": 604800 * 10**9}
_DURATION_PART = re.compile(rf"(\d+\.?\d*|\.\d+)({'|'.join(_NANOSECONDS)})")


def duration(text: str) -> int:
    unsigned = text.lstrip("+-")
    if unsigned != "0" and (not unsigned or _DURATION_PART.sub("", unsigned)):
        raise ValueError("not a duration")
    parts = (Decimal(count) * _NANOSECONDS[unit] for count, unit in _DURATION_PART.findall(text))
    return int(sum(parts)) * (-1 if text.startswith("-") else 1)


def timestamp(text: str) -> int:
    moment = datetime.fromisoformat(text)
    since_epoch = moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.fromtimestamp(0, UTC)
    return since_epoch // timedelta(microseconds=1) * 1000


_FORMATS: dict[str, Callable[[str], object]] = {
    "duration": duration,
    "date": timestamp,
    "date-time": timestamp,
    "byte": base64.b64decode,
}


def typed(value: Any, schema: Schema, escapes_names: bool = False) -> Any:
    """Sets and map lists come out sorted, since their order does not count in a comparison."""
    if isinstance(value, dict):
        return _typed_map(value, schema, escapes_names)
    if isinstance(value, list):
        if schema.get(LIST_TYPE) == "map":
            value = sorted(value, key=lambda element: map_key(element, schema))
        elif schema.get(LIST_TYPE) == "set":
            value = sorted(value, key=lambda element: json.dumps(element, sort_keys=True))
        return [typed(element, entries(schema.get("items")), escapes_names) for element in value]
    if isinstance(value, str) and (parse := _FORMATS.get(str(schema.get("format")))):
        with suppress(ValueError):
            return parse(value)
    return float(value) if type(value) is int and schema.get("type") == "number" else value


def _typed_map(value: dict[str, Any], schema: Schema, escapes_names: bool) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, item in value.items():
        is_property = key in entries(schema.get("properties"))
        if item is not None or not is_property:
            names = _names(key) if is_property and escapes_names else [key]
            result |= dict.fromkeys(
                names, typed(item, child_schema(schema, key) or {}, escapes_names)
            )
    return result


def _names(key: str) -> list[str]:
    if key in _RESERVED:
        return [key, f"__{key}__"]
    return [re.sub(r"__|[./-]", lambda match: _ESCAPES[match[0]], key)]
