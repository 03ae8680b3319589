"""`apply-setters`, which fills in the fields that bear a `# kpt-set: PATTERN` comment."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from bot.ecosystems.kubernetes.kpt.items import Item
from bot.ecosystems.kubernetes.rendering.units import NotRendered
from bot.files.failures import Unreadable
from bot.languages.yaml.documents import load_documents
from bot.languages.yaml.nodes import Entry, Node, Shape
from bot.languages.yaml.scalars import as_kubectl
from bot.languages.yaml.source import YamlSource
from bot.model import KubernetesObject, code
from bot.model.paths import Address
from bot.model.text import Span, TextFile

_COMMENT = re.compile(r"[:,]?[ \t]+(?:&\S+[ \t]+)?# kpt-set: ([^\r\n]*)")
_BLOCK_HEADER = re.compile(r"[|>][-+\d]*")
_NAME = re.compile(r"\$\{([^}]{0,253})\}")


class Mark(NamedTuple):
    """A field with a setter comment."""

    address: Address
    pattern: str
    span: Span
    is_list: bool
    is_plain: bool
    """It has no quotes, so its new text may read as a number or a boolean."""

    @property
    def names(self) -> list[str]:
        return _NAME.findall(self.pattern)


def marks_in(obj: KubernetesObject) -> list[Mark]:
    source = obj.source
    if not (isinstance(source, YamlSource) and "# kpt-set: " in source.document.span.text):
        return []
    depth = len(source.prefix)
    return [
        mark._replace(address=mark.address[depth:])
        for mark in _marks_below(source.document.root, ())
        if mark.address[:depth] == source.prefix
    ]


def apply(item: Item, mark: Mark, setters: Mapping[str, str]) -> bool:
    """False where the function fails for want of a value."""
    if setters.keys().isdisjoint(mark.names):
        return True
    if mark.is_list:
        item.put(mark.address, _as_list(mark, setters))
        return True
    values = _read_back(mark.pattern, str(item.at(*mark.address))) | dict(setters)
    if not values.keys() >= {*mark.names}:
        return False
    text = _NAME.sub(lambda name: values[name[1]], mark.pattern)
    item.put(mark.address, as_kubectl(text) if mark.is_plain and text else text)
    return True


def _marks_below(node: Node, above: Address) -> Iterator[Mark]:
    for entry in node.entries:
        if entry.key is not None and not entry.value.alias_of:
            address, value = (*above, entry.key), entry.value
            if value.shape is not Shape.MAP and (comment := _comment_on(entry)):
                span = Span(value.span.file, comment.start(1), comment.end(1))
                is_plain = not value.span.text.startswith(("'", '"', "|", ">"))
                yield Mark(address, comment[1].strip(), span, value.shape is Shape.LIST, is_plain)
            yield from _marks_below(value, address)


def _comment_on(entry: Entry) -> re.Match[str] | None:
    value, text = entry.value, entry.value.span.file.text
    if value.shape is Shape.LIST and not value.is_flow:
        return _COMMENT.match(text, entry.key_span.end) if isinstance(entry.key, str) else None
    header = _BLOCK_HEADER.match(text, value.span.start)
    return _COMMENT.match(text, header.end() if header else value.span.end)


def _read_back(pattern: str, value: str) -> dict[str, str]:
    """The values that a field's text implies, for the setters that are given none.

    Each name takes as much as it can, so the texts between the names are found from the right.
    """
    first, *rest = _NAME.split(pattern)
    names, texts = rest[::2], rest[1::2]
    start = value.find(first)
    if start < 0:
        return {}
    left, parts = value[start + len(first) :], []
    for text in reversed(texts):
        if (at := left.rfind(text)) < 0:
            return {}
        parts.append(left[at + len(text) :])
        left = left[:at]
    found = [left, *reversed(parts[1:])]
    return dict(zip(names, found, strict=True)) if all(found) else {}


def _as_list(mark: Mark, setters: Mapping[str, str]) -> Any:
    def failure(reason: str) -> NotRendered:
        path, line = mark.span.file.path, mark.span.line
        return NotRendered(f"`apply-setters` {reason}", is_verdict=True, path=path, line=line)

    if not (name := _NAME.fullmatch(mark.pattern)):
        raise failure(f"takes only one whole setter for a list, and not {code(mark.pattern)}")
    try:
        documents = load_documents(TextFile("", setters[name[1]] or "[]"))
    except Unreadable:
        documents = []
    if not (documents and isinstance(documents[0].data, list)):
        raise failure(f"needs a list as the value of {code(name[1])}")
    return documents[0].data
