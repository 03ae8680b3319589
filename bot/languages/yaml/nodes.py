"""Where each value of a YAML document is written."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

import yaml

from bot.languages.yaml.builder import document_events, is_merge, key_text, scalar_value
from bot.languages.yaml.scalars import Dialect
from bot.model.kubernetes.repeats import Repeat
from bot.model.paths import Address
from bot.model.text import Span

_ANCHOR_AND_TAG = re.compile(r"([&!]\S*\s*)*")


class Shape(Enum):
    SCALAR = auto()
    MAP = auto()
    LIST = auto()


@dataclass(eq=False)
class Node:
    shape: Shape
    span: Span
    """The content, without an anchor or tag before it or comments after it."""
    is_flow: bool = False
    entries: list["Entry"] = field(default_factory=list)
    alias_of: "Node | None" = None

    @property
    def resolved(self) -> "Node":
        return self.alias_of or self

    def find(self, key: str | int) -> "Entry | None":
        """The entry that gives a key its value, which a merge may bring from another map."""
        entries = self.resolved.entries
        if isinstance(key, int):
            is_item = self.shape is Shape.LIST and 0 <= key < len(entries)
            return entries[key] if is_item else None
        for entry in reversed(entries):
            if entry.key == key:
                return entry
            if entry.key is None and (merged := _find_merged(entry.value.resolved, key)):
                return merged
        return None


@dataclass(eq=False)
class Entry:
    """A map's key and value, or a list's item."""

    parent: Node
    key: str | int | None
    """None for a merge."""
    key_span: Span
    """Empty for a list item."""
    value: Node

    @property
    def span(self) -> Span:
        end = max(self.key_span.end, self.value.span.end)
        return Span(self.key_span.file, self.key_span.start, end)


def _find_merged(merged: Node, key: str) -> Entry | None:
    sources = [entry.value for entry in merged.entries] if merged.shape is Shape.LIST else [merged]
    return next(filter(None, (source.find(key) for source in sources)), None)


def repeats_in(node: Node, at: Address = ()) -> Iterator[Repeat]:
    last = {entry.key: entry for entry in node.entries}
    for key, entry in last.items():
        if key is None:
            continue
        first = (
            next(other for other in node.entries if other.key == key)
            if len(last) < len(node.entries)
            else entry
        )
        if first is not entry:
            is_equal = first.value.span.text.split() == entry.value.span.text.split()
            yield Repeat((*at, key), first.key_span.line, is_equal)
        yield from repeats_in(entry.value, (*at, key))


def compose(span: Span, text: str, dialect: Dialect) -> list[Node]:
    """A tree for each document in `text`, which stands at `span` and is known to parse."""
    return [_Composer(span, events, dialect).node(events()) for events in document_events(text)]


class _Composer:
    def __init__(self, whole: Span, next_event: Callable[[], Any], dialect: Dialect) -> None:
        self._whole = whole
        self._next = next_event
        self._dialect = dialect
        self._anchors: dict[str, Node] = {}

    def node(self, event: Any) -> Node:
        span = self._span(event)
        if isinstance(event, yaml.AliasEvent):
            anchored = self._anchors[event.anchor or ""]
            return Node(anchored.shape, span, alias_of=anchored)
        if event.anchor or event.tag:
            prefix = _ANCHOR_AND_TAG.match(span.file.text, span.start, span.end)
            span = Span(span.file, prefix.end() if prefix else span.start, span.end)
        if isinstance(event, yaml.ScalarEvent):
            node = Node(
                Shape.SCALAR, Span(span.file, span.start, span.start + len(span.text.rstrip()))
            )
        else:
            shape = Shape.MAP if isinstance(event, yaml.MappingStartEvent) else Shape.LIST
            node = Node(shape, span, is_flow=bool(event.flow_style))
            self._fill(node)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _fill(self, node: Node) -> None:
        file = node.span.file
        while not isinstance(event := self._next(), yaml.CollectionEndEvent):
            if node.shape is Shape.LIST:
                key: str | int | None = len(node.entries)
                key_span, value = file.at(self._span(event).start), self.node(event)
            else:
                key, key_span = self._key(event), self._span(event)
                value = self.node(self._next())
            node.entries.append(Entry(node, key, key_span, value))
        end = self._span(event).end if node.is_flow else node.entries[-1].span.end
        node.span = Span(file, node.span.start, end)

    def _key(self, event: Any) -> str | None:
        node = self.node(event)
        if node.alias_of:
            return node.alias_of.span.text.strip("'\"")
        return None if is_merge(event) else key_text(scalar_value(event, self._dialect))

    def _span(self, event: Any) -> Span:
        start = self._whole.start
        return Span(self._whole.file, start + event.start_mark.index, start + event.end_mark.index)
