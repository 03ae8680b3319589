"""The layers of values that override a chart's own."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from bot.model import Field, walk


@dataclass(frozen=True)
class ValuesFile:
    path: str
    is_in_package: bool = False
    """The path is within a remote chart, and not the repository."""
    is_optional: bool = False


@dataclass(frozen=True)
class InlineValues:
    text: str
    written_at: Field | None = field(default=None, compare=False)
    key: tuple[str, ...] = ()
    """Where among the values `written_at` stands, if it is a single one."""

    @classmethod
    def at(cls, values: Field) -> "InlineValues":
        """From a map, or from text that holds one."""
        return cls(values.text or as_json(values.raw or {}), values)


Layer = ValuesFile | InlineValues


def as_json(data: Any) -> str:
    # Helm's YAML reader refuses the escapes that JSON has for emoji.
    return json.dumps(data, sort_keys=True, ensure_ascii=False, default=lambda _: "${unknown}")


def literal_flag(path: str, text: str) -> str:
    """Sets a value to text in which nothing is a separator."""
    return f"--set-string={path}=" + re.sub(r"[\\,\[\]{}]", r"\\\g<0>", text)


def merged(layers: Iterable[Any]) -> dict[str, Any]:
    whole: dict[str, Any] = {}
    for layer in layers:
        for key, value in layer.items():
            are_maps = isinstance(value, dict) and isinstance(whole.get(key), dict)
            whole[key] = merged([whole[key], value]) if are_maps else value
    return whole


def without(values: Any, key: tuple[str, ...]) -> Any:
    if not isinstance(values, dict) or key[0] not in values:
        return values
    rest = {name: value for name, value in values.items() if name != key[0]}
    return rest | {key[0]: without(values[key[0]], key[1:])} if key[1:] else rest


def printed_lists(values: Any) -> tuple[str, ...]:
    """How Go would print each list of several words, without its brackets."""
    lists = (value for _, value in walk(values) if isinstance(value, list) and value[1:])
    return tuple(" ".join(one) for one in lists if all(isinstance(item, str) for item in one))
