"""The documents of a YAML or JSON file."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import yaml

from bot.files.contents import Contents
from bot.files.failures import Unreadable
from bot.languages.yaml.builder import (
    MAX_ALIASED_NODES,
    MAX_DEPTH,
    MAX_NODES,
    TOO_DEEP,
    TOO_MANY_ALIASES,
    TOO_MANY_NODES,
    Builder,
    BuildError,
    NotJson,
    PastLimit,
    document_events,
)
from bot.languages.yaml.nodes import Node, compose, repeats_in
from bot.languages.yaml.scalars import Dialect, as_kubectl, through_json
from bot.model.kubernetes.repeats import Repeat
from bot.model.text import BOM, Span, TextFile

MAX_FILE_NODES = 1_000_000

# kubectl cuts a file at these lines before it parses, so each part may start with a BOM.
_SEPARATOR = re.compile(rf"^{BOM}?---[ \t]*(#.*)?(\r?\n|\Z){BOM}?", re.MULTILINE)
_CONTENT = re.compile(r"^[ \t]*[^#%\s]", re.MULTILINE)
_SPACE = re.compile(r"\s*")
# libyaml refuses the surrogate pairs with which JSON escapes an emoji.
_SURROGATE_ESCAPE = re.compile(r"(?<=\\u)[dD](?=[89a-fA-F])")


class UnfitForKubectl(Unreadable):
    """Good YAML, but not for a manifest."""


class _Built(NamedTuple):
    data: Any
    nodes: int
    aliased_nodes: int
    may_repeat_keys: bool


@dataclass(frozen=True, eq=False)
class Document:
    span: Span
    data: Any
    dialect: Dialect = as_kubectl
    is_json: bool = False
    index: int = 0
    """Which document of the span it is. Only a line such as `--- !tag` puts several in one."""
    may_repeat_keys: bool = False

    @property
    def repeats(self) -> list[Repeat]:
        return list(repeats_in(self.root)) if self.may_repeat_keys else []

    @cached_property
    def root(self) -> Node:
        """The place of every value. Few documents need it, so it takes a second parse."""
        text = self.span.text
        if self.is_json:
            text = _SURROGATE_ESCAPE.sub("0", text)
        return compose(self.span, text, self.dialect)[self.index]


def load_documents(file: TextFile, dialect: Dialect = as_kubectl) -> list[Document]:
    """Like kubectl, read text that starts with `{` as JSON, and failing that as YAML."""
    json_error = None
    if file.text.lstrip().startswith("{"):
        try:
            return list(_json_documents(file))
        except json.JSONDecodeError as error:
            reason = f"it is not valid JSON: {error.msg.removesuffix(' at').lower()}"
            json_error = Unreadable(reason, file.at(error.pos), refused=True)
    try:
        return list(_yaml_documents(file, dialect))
    except Unreadable as error:
        raise (json_error if json_error and file.path.endswith(".json") else error) from None


def load_part(span: Span) -> list[Document]:
    """The YAML that stands somewhere inside a file."""
    parsed = _parse(span, as_kubectl)
    return [
        Document(span, built.data, index=index, may_repeat_keys=built.may_repeat_keys)
        for index, built in enumerate(parsed)
    ]


def parts_of(file: TextFile) -> list[Span]:
    """What lies between the lines at which kubectl cuts a file."""
    # Searching for plain text is many times faster, and most long files are one document.
    may_have = file.text.startswith("---") or "\n---" in file.text or f"{BOM}---" in file.text
    separators = _SEPARATOR.finditer(file.text) if may_have else ()
    cuts = [
        0,
        *(at for separator in separators for at in separator.span()),
        len(file.text),
    ]
    return [Span(file, start, end) for start, end in zip(cuts[::2], cuts[1::2], strict=True)]


def load_mapping(file: TextFile, dialect: Dialect = as_kubectl) -> Document:
    """The first document of a file that must hold a map. An empty file is an empty map."""
    documents = [
        document for document in load_documents(file, dialect) if document.data is not None
    ]
    if not documents:
        return load_mapping(TextFile(file.path, "{}"), dialect)
    if not isinstance(documents[0].data, dict):
        raise Unreadable("it holds no map of keys", documents[0].root.span, refused=True)
    return documents[0]


def _json_documents(file: TextFile) -> Iterator[Document]:
    decoder = json.JSONDecoder(parse_float=lambda text: through_json(float(text)))
    position = _skip_space(file, 0)
    while position < len(file.text):
        try:
            data, end = decoder.raw_decode(file.text, position)
        except RecursionError:
            raise Unreadable(TOO_DEEP) from None
        except json.JSONDecodeError:
            raise
        except ValueError:
            raise Unreadable("it holds a number with thousands of digits") from None
        _check_size(data)
        yield Document(Span(file, position, end), data, is_json=True)
        position = _skip_space(file, end)


def _skip_space(file: TextFile, position: int) -> int:
    space = _SPACE.match(file.text, position)
    return space.end() if space else position


def _check_size(data: Any) -> None:
    level, nodes = [data] if isinstance(data, dict | list) else [], 0
    for _ in range(MAX_DEPTH):
        nodes += sum(len(node) * (2 if isinstance(node, dict) else 1) for node in level)
        if nodes > MAX_NODES:
            raise Unreadable(TOO_MANY_NODES)
        holders = (node.values() if isinstance(node, dict) else node for node in level)
        level = [inner for holder in holders for inner in holder if isinstance(inner, dict | list)]
        if not level:
            return
    raise Unreadable(TOO_DEEP)


def _yaml_documents(file: TextFile, dialect: Dialect) -> Iterator[Document]:
    nodes = aliased_nodes = 0
    for span in parts_of(file):
        for index, built in enumerate(_parse(span, dialect)):
            nodes, aliased_nodes = nodes + built.nodes, aliased_nodes + built.aliased_nodes
            if nodes > MAX_FILE_NODES:
                raise Unreadable(f"it is past the limit of {MAX_FILE_NODES:,} keys and values")
            if aliased_nodes > MAX_ALIASED_NODES:
                raise Unreadable(TOO_MANY_ALIASES, file.at(span.start))
            yield Document(span, built.data, dialect, False, index, built.may_repeat_keys)


def _parse(span: Span, dialect: Dialect) -> tuple[_Built, ...]:
    text = span.text
    try:
        return _build(text, dialect) if _CONTENT.search(text) else ()
    except BuildError as error:
        failure = UnfitForKubectl if isinstance(error, NotJson) else Unreadable
        at = span.file.at(span.start + error.offset)
        raise failure(error.reason, at, refused=not isinstance(error, PastLimit)) from None
    except yaml.reader.ReaderError as error:
        problem, offset = error.reason, len(text.encode()[: error.position].decode(errors="ignore"))
    except yaml.MarkedYAMLError as error:
        problem, offset = error.problem or "", _offending_offset(error, text)
    at = span.file.at(span.start + min(offset, len(text.rstrip())))
    if "nesting depth" in problem:
        raise Unreadable(TOO_DEEP, at)
    raise Unreadable(f"it is not valid YAML: {problem}", at, refused=True)


# Most documents of a changed file are the same on both sides.
@lru_cache(maxsize=4096)
def _build(text: str, dialect: Dialect) -> tuple[_Built, ...]:
    builders = (Builder(events, dialect) for events in document_events(text))
    return tuple(
        _Built(each.build(), each.nodes, each.aliased_nodes, each.may_repeat_keys)
        for each in builders
    )


def _offending_offset(error: yaml.MarkedYAMLError, text: str) -> int:
    """libyaml notices an unclosed quote or bracket lines later. The mistake is where it opens."""
    noticed = error.problem_mark.index if error.problem_mark else 0
    if error.context_mark is None:
        return noticed
    opened = error.context_mark.index
    context = error.context or ""
    opens_mid_line = text[opened + 1 :].partition("\n")[0].strip()
    left_open = "quoted" in context or "simple key" in context
    return opened if left_open or ("flow" in context and opens_mid_line) else noticed


def mapping_at(contents: Contents, path: str, dialect: Dialect = as_kubectl) -> Document | None:
    """None where the file is missing or holds no map."""
    try:
        return load_mapping(file, dialect) if (file := contents.text(path)) else None
    except Unreadable:
        return None
