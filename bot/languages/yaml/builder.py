"""Data from YAML text, built from libyaml's events by kubectl's rules.

PyYAML's own constructor is slower, and disagrees with kubectl on merges, keys and scalars.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from bot.languages.yaml.scalars import Dialect

MAX_DEPTH = 100
MAX_NODES = 500_000
MAX_ALIASED_NODES = 400_000
TOO_DEEP = f"it is nested deeper than the limit of {MAX_DEPTH} levels"
TOO_MANY_NODES = f"a document in it is past the limit of {MAX_NODES:,} keys and values"
TOO_MANY_ALIASES = f"its aliases expand past the limit of {MAX_ALIASED_NODES:,} values"

MERGE_KEY = "<<"
_TYPED_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("bool", "float", "int", "null")}


class BuildError(Exception):
    def __init__(self, reason: str, offset: int) -> None:
        super().__init__(reason)
        self.reason = reason
        self.offset = offset


class PastLimit(BuildError):
    """Past a limit of ours. kubectl may well read it."""


class NotJson(BuildError):
    """Good YAML that kubectl refuses, because it cannot become JSON."""


@dataclass(frozen=True)
class _Anchored:
    value: Any
    nodes: int
    height: int


def key_text(key: object) -> str:
    """A map key as JSON has it: `on` becomes `true`, and `1` becomes `"1"`."""
    return str(key).lower() if isinstance(key, bool) else str(key)


def scalar_value(event: yaml.ScalarEvent, dialect: Dialect) -> object:
    return dialect(event.value) if event.implicit[0] or event.tag in _TYPED_TAGS else event.value


def is_merge(event: yaml.Event) -> bool:
    return type(event) is yaml.ScalarEvent and event.value == MERGE_KEY and event.implicit[0]


def document_events(text: str) -> Iterator[Callable[[], Any]]:
    """For each document, a function that gives its next event. Read each to its end."""
    next_event = yaml.CBaseLoader(text).get_event
    while event := next_event():
        if isinstance(event, yaml.DocumentStartEvent):
            yield next_event


class Builder:
    """Builds one document."""

    def __init__(self, next_event: Callable[[], Any], dialect: Dialect) -> None:
        self._next = next_event
        self._dialect = dialect
        self._anchors: dict[str, _Anchored] = {}
        self.nodes = 0
        self._deepest = 0
        self.aliased_nodes = 0
        self.may_repeat_keys = False

    def build(self) -> Any:
        return self._value(self._next(), 0)

    def _value(self, event: Any, depth: int) -> Any:
        if type(event) is yaml.AliasEvent:
            return self._alias(event, depth)
        if event.anchor is None:
            return self._content(event, depth)
        nodes, deepest = self.nodes, self._deepest
        self._deepest = depth
        self._anchors.pop(event.anchor, None)
        value = self._content(event, depth)
        self._anchors[event.anchor] = _Anchored(value, self.nodes - nodes, self._deepest - depth)
        self._deepest = max(deepest, self._deepest)
        return value

    def _content(self, event: Any, depth: int) -> Any:
        self.nodes += 1
        if self.nodes > MAX_NODES:
            raise PastLimit(TOO_MANY_NODES, _offset(event))
        if type(event) is yaml.ScalarEvent:
            value = scalar_value(event, self._dialect)
            if type(value) is float and not math.isfinite(value):
                raise NotJson("JSON has no infinity or NaN", _offset(event))
            return value
        self._reach(depth + 1, event)
        if type(event) is yaml.MappingStartEvent:
            return self._mapping(depth + 1)
        items = []
        while type(event := self._next()) is not yaml.SequenceEndEvent:
            items.append(self._value(event, depth + 1))
        return items

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        while type(event := self._next()) is not yaml.MappingEndEvent:
            key = self._value(event, depth)
            value = self._value(self._next(), depth)
            if key == MERGE_KEY and is_merge(event):
                _merge(mapping, value, event)
            elif type(key) is str:
                self.may_repeat_keys |= key in mapping
                mapping[key] = value
            elif key is None or isinstance(key, dict | list):
                raise NotJson("a key is null, a map or a list", _offset(event))
            else:
                mapping[key_text(key)] = value
        return mapping

    def _alias(self, event: Any, depth: int) -> Any:
        anchored = self._anchors.get(event.anchor)
        if anchored is None:
            raise BuildError("an alias names no complete anchor before it", _offset(event))
        self._reach(depth + anchored.height, event)
        self.nodes += anchored.nodes + 1
        self.aliased_nodes += anchored.nodes
        # go-yaml's own test for excessive aliasing, as it stands for documents within our limit.
        if self.nodes > 1000 and self.aliased_nodes > 0.99 * self.nodes:
            raise BuildError("its aliases expand to over 100 times its size", _offset(event))
        if self.aliased_nodes > MAX_ALIASED_NODES:
            raise PastLimit(TOO_MANY_ALIASES, _offset(event))
        return anchored.value

    def _reach(self, depth: int, event: Any) -> None:
        if depth > MAX_DEPTH:
            raise PastLimit(TOO_DEEP, _offset(event))
        self._deepest = max(self._deepest, depth)


def _merge(mapping: dict[str, Any], merged: Any, event: Any) -> None:
    """Unlike the YAML standard, kubectl lets a merge override the keys before it."""
    for source in reversed(merged) if isinstance(merged, list) else [merged]:
        if not isinstance(source, dict):
            raise BuildError("`<<` merges something that is not a map", _offset(event))
        mapping.update(source)


def _offset(event: Any) -> int:
    offset: int = event.start_mark.index
    return offset
