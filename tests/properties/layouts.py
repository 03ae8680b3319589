"""The same files, written in other ways. Nothing here uses the product's own readers."""

import ast
import json
import random
import re
from collections import Counter
from dataclasses import dataclass

import yaml
from hypothesis import strategies as st

# Whether any other scalar is quoted can decide what it means.
_WORD = re.compile(r"(?i)(?!(y|n|yes|no|on|off|true|false|null)$)[a-z][\w./-]*")
_BARE_IN_FLOW = re.compile(r"[\w./+~<-]+")
_NOT_PLAIN_YAML = re.compile(r"\{\{|wedgewatch:|<<:")


@dataclass(frozen=True)
class Layout:
    indent: int = 2
    indents_lists: bool = True
    dash_alone: bool = False
    flow_from: int | None = None
    """The depth from which maps and lists are in brackets."""
    breaks_flow: bool = False
    quote: str = ""
    quotes_keys: bool = False
    comments: bool = False
    key_order: int | None = None
    """A seed."""
    aliases: bool = False
    """A map or list that comes again is an alias of the first."""
    starts_with_dashes: bool = False
    ends_with_newline: bool = True
    crlf: bool = False
    bom: bool = False


layouts = st.builds(
    Layout,
    indent=st.sampled_from([2, 4, 3]),
    indents_lists=st.booleans(),
    dash_alone=st.booleans(),
    flow_from=st.none() | st.integers(0, 5),
    breaks_flow=st.booleans(),
    quote=st.sampled_from(["", '"', "'"]),
    quotes_keys=st.booleans(),
    comments=st.booleans(),
    key_order=st.none() | st.integers(0, 99),
    aliases=st.booleans(),
    starts_with_dashes=st.booleans(),
    ends_with_newline=st.booleans(),
    crlf=st.booleans(),
    bom=st.booleans(),
)


def laid_out(files, layout):
    return {path: text and _file(path, text, layout) for path, text in files.items()}


def documents(text):
    """The nodes of a file of plain YAML, or None."""
    if _NOT_PLAIN_YAML.search(text):
        return None
    try:
        nodes = list(yaml.compose_all(text, yaml.CBaseLoader))
    except yaml.YAMLError:
        return None
    return [it for it in nodes if it.value != ""]


def written(nodes, layout):
    # kubectl takes a file that starts with a brace for JSON.
    start = "---\n" if layout.starts_with_dashes or layout.flow_from == 0 else ""
    text = start + "---\n".join(
        _Writer(layout, it).value(it, 0, 0).lstrip(" \n") + "\n" for it in nodes
    )
    return _saved(text, layout)


def _file(path, text, layout):
    if path.endswith(".yaml") and "templates/" not in path and (nodes := documents(text)):
        return written(nodes, layout)
    if path.endswith(".py"):
        text = ast.unparse(ast.parse(text)) + "\n" if layout.flow_from is not None else text
        return _saved(_program(text, "#", layout), layout)
    if path.endswith((".ts", ".js", ".go")):
        return _saved(_program(text, "//", layout), layout)
    return text


def _program(text, comment, layout):
    if re.search("'''|\"\"\"|^[^`\n]*`[^`\n]*$", text, re.MULTILINE):
        return text
    text = re.sub(r"(?m)^ +", lambda it: it[0] * (layout.indent - 1), text)
    return re.sub(r"(?m)([,{(;])$", rf"\1 {comment} a, b: (c", text) if layout.comments else text


def _saved(text, layout):
    ends_in_block = re.search(r"(?m) \|$", text)
    text = text if layout.ends_with_newline or ends_in_block else text.rstrip("\n")
    return "\ufeff" * layout.bom + text.replace("\n", "\r\n" if layout.crlf else "\n")


def _content(node):
    if isinstance(node, yaml.ScalarNode):
        return node.value, bool(node.style)
    parts = node.value if node.id == "sequence" else [it for pair in node.value for it in pair]
    return node.id, *map(_content, parts)


def _blocks(node):
    if not isinstance(node, yaml.ScalarNode):
        yield _content(node)
        for it in node.value:
            yield from _blocks(it if node.id == "sequence" else it[1])


class _Writer:
    def __init__(self, layout, root):
        self.copies = Counter(_blocks(root) if layout.aliases else ())
        self.anchors = {}
        self.layout = layout
        self.remark = "  # a, b: [c" * layout.comments

    def value(self, node, depth, column):
        """What follows a colon or a dash, with its own entries at `column`."""
        if self.copies[content := _content(node)] < 2:
            return self.content(node, depth, column)
        if content in self.anchors:
            return f" *{self.anchors[content]}{self.remark}"
        self.anchors[content] = name = f"a{len(self.anchors)}"
        return f" &{name}{self.content(node, depth, column)}"

    def content(self, node, depth, column):
        layout = self.layout
        if isinstance(node, yaml.ScalarNode):
            if re.fullmatch(r"(\S.*\n)( *\S.*\n)*", node.value):
                return " |" + "".join(f"\n{' ' * column}  {it}" for it in node.value.splitlines())
            return f" {self.scalar(node)}".rstrip() + self.remark
        if not node.value or (layout.flow_from is not None and depth >= layout.flow_from):
            return f" {self.flow(node, column + layout.indent)}{self.remark}"
        margin = "\n" + " " * column
        if isinstance(node, yaml.SequenceNode):
            return "".join(f"{margin}-{self.item(it, depth + 1, column + 2)}" for it in node.value)
        lines = []
        for key, item in self.entries(node):
            is_flush = isinstance(item, yaml.SequenceNode) and not layout.indents_lists
            inner = self.value(item, depth + 1, column + layout.indent * (not is_flush))
            remark = self.remark if inner.startswith("\n") else ""
            lines.append(f"{margin}{self.key(key)}:{remark}{inner}")
        return f"\n{margin}# a: b".join(lines) if layout.comments else "".join(lines)

    def item(self, node, depth, column):
        text = self.value(node, depth, column)
        return text if self.layout.dash_alone or not text.strip() else f" {text.lstrip()}"

    def flow(self, node, column):
        if isinstance(node, yaml.ScalarNode):
            return self.scalar(node, in_flow=True) or "null"
        inner = column + self.layout.indent
        if isinstance(node, yaml.SequenceNode):
            (start, end), items = "[]", [self.flow(it, inner) for it in node.value]
        else:
            start, end = "{}"
            items = [f"{self.key(k, True)}: {self.flow(it, inner)}" for k, it in self.entries(node)]
        if not (self.layout.breaks_flow and items):
            return start + ", ".join(items) + end
        margin = f"{self.remark}\n{' ' * inner}"
        last = "," * self.layout.indents_lists
        return f"{start}{margin}{f',{margin}'.join(items)}{last}{self.remark}\n{' ' * column}{end}"

    def entries(self, node):
        entries = list({key.value: (key, it) for key, it in node.value}.values())
        if self.layout.key_order is not None:
            entries.sort(
                key=lambda it: random.Random(f"{self.layout.key_order}{it[0].value}").random()
            )
        return entries

    def key(self, node, in_flow=False):
        is_kept = _WORD.fullmatch(node.value) and not self.layout.quotes_keys
        return node.value if is_kept else self.scalar(node, in_flow)

    def scalar(self, node, in_flow=False):
        text, quote = node.value, self.layout.quote
        if _WORD.fullmatch(text):
            return f"{quote}{text}{quote}"
        is_bare = not node.style and "\n" not in text
        if is_bare and (not in_flow or not text or _BARE_IN_FLOW.fullmatch(text)):
            return text
        return json.dumps(text, ensure_ascii=False)
