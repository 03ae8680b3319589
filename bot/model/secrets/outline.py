"""Which keys each value of a file stands under, by indentation and brackets alone.

No parser would do, because the file may be a template or a program, or may be broken.
"""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

_DOCUMENT_START = re.compile(r"---(\s|$)")
_LEAD = re.compile(r"[ \t\ufeff]*+(?P<comment>(?:#+|//)[ \t]*+)?(?P<dashes>(?:-(?:[ \t]++|$))*+)")
_KEY = re.compile(
    r"""(?:export[ ])?["']?(?P<key>[\w./-]++(?::++[\w./-]++)*+)["']?"""
    r"(?:[ \t]*+:(?=\s|$)|[ \t]++=(?=\s)|=)[ \t]*+(?:[&!][\w!-]*+(?:[ \t]++|$))*+"
)
_COMMENT = re.compile(r"\s++#\s*+")
_BLOCK = re.compile(r"[|>][+\d-]{0,2}\s*+(#.*)?$")
_FLOW = re.compile(r"""\[(?![\w .-]+\]\s*\w)|\{(?!\{)|[\]}],?$|"[^"]*+"\s*+:""")
_STRING = r""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?"""
_SCALAR = re.compile(rf"(?:{_STRING})(?=\s+#|\s*$)|(?:\S|\s++(?!#))++")
_IN_DATA = re.compile(
    rf"(?P<key>{_STRING}|[\w./-]++(?=:\s))\s*+:|(?P<text>{_STRING})|(?<=\s)#(?P<comment>.*)"
    r"|(?P<bare>(?:\{\{[^{}]*+\}\}|\$\{[^{}]*+\}|[^\s,\[\]{}])(?:\{\{[^{}]*+\}\}|[^,\[\]{}])*+)"
    r"|(?P<open>[\[{])|(?P<close>[\]}])|(?P<comma>,)"
)
_IN_CODE = re.compile(
    rf"(?P<key>{_STRING}|\w++)\]?(?:(?:: ?| )(?:string|str))?\s*+(?::=|:(?!:)|=(?![=>]))"
    rf"|(?P<long>\"\"\"|'''|`(?![^`]*+`))|(?P<text>{_STRING}|`[^`]*+`)|(?://|#\s)(?P<comment>.*)"
    r"|(?P<callee>\w*+)(?P<open>[\[{(])|(?<![(\[])(?P<bare>\d++\b)|\w++|(?P<close>[\]})])|(?P<comma>[,;])"
)


@dataclass(eq=False, slots=True)
class Node:
    """A key, a list's item or a pair of brackets."""

    parent: "Node | None"
    key: str = ""
    callee: str | None = None
    """For brackets, the name before them, if any."""

    @property
    def is_item(self) -> bool:
        """Of a list, unlike the brackets that follow a key."""
        is_bracket = self.callee is not None
        return not self.key and not (is_bracket and self.parent and self.parent.key)


class Leaf(NamedTuple):
    node: Node
    start: int
    end: int
    """Without its quotes."""
    is_comment: bool = False


@dataclass
class Outline:
    nodes: list[Node] = field(default_factory=list)
    """Each after its parent. One without a parent is a document."""
    leaves: list[Leaf] = field(default_factory=list)
    inner_lines: list[Leaf] = field(default_factory=list)
    """The whole lines within a long string, where what looks like a key may be a secret."""


def outline_of(text: str, is_code: bool) -> Outline:
    reader, offset = _Reader(is_code), 0
    for line in text.split("\n"):
        reader.read(line.rstrip(), offset)
        offset += len(line) + 1
    return reader.outline


class _Reader:
    def __init__(self, is_code: bool) -> None:
        self.outline, self._is_code = Outline(), is_code
        self._holders = [(-1, self._node(None))]
        self._line, self._offset = "", 0
        self._long_string: tuple[str, Node] | None = None
        self._string: tuple[int, Node] | None = None
        self._commented_item: Node | None = None
        self._is_complete = False
        """The last key has its value, so a comment that follows is not a part of it."""

    def read(self, line: str, offset: int) -> None:
        self._line, self._offset = line, offset
        lead = _LEAD.match(line)
        assert lead
        if self._long_string:
            quote, node = self._long_string
            end = line.find(quote)
            self._leaf(node, 0, len(line) if end < 0 else end)
            self._long_string = self._long_string if end < 0 else None
        elif _DOCUMENT_START.match(line):
            self._holders = [(-1, self._node(None))]
            self._string = self._commented_item = None
        elif line:
            self._note_string(len(line) - len(line.lstrip()))
            if lead["comment"] or (
                line.startswith("{{", lead.start("dashes")) and not self._is_code
            ):
                self._aside(lead)
            else:
                self._entry(lead)

    def _note_string(self, column: int) -> None:
        if self._string and 2 * column > self._string[0]:
            span = self._offset + column, self._offset + len(self._line)
            self.outline.inner_lines.append(Leaf(self._string[1], *span))
        elif not self._line.startswith("{{", column):
            self._string = None

    def _aside(self, lead: re.Match[str]) -> None:
        """A comment or a template's action, whose indentation means nothing."""
        node = self._holders[-1][1]
        node = node.parent if self._is_complete and node.parent else node
        if lead["dashes"]:
            self._commented_item = self._node(node)
        node = self._commented_item or node
        if key := _KEY.match(self._line, lead.end()):
            self._scalar(self._node(node, key["key"]), key.end())
        else:
            self._leaf(node, lead.end(), len(self._line), is_comment=bool(lead["comment"]))

    def _entry(self, lead: re.Match[str]) -> None:
        line, position = self._line, lead.end()
        # A list may stand at its key's own indentation.
        indent = 2 * lead.start("dashes") + bool(lead["dashes"])
        while self._holders[-1][0] >= indent:
            self._holders.pop()
        node = self._holders[-1][1]
        if lead["dashes"]:
            node = self._node(node)
            self._holders.append((indent, node))
        if not self._is_code and (key := _KEY.match(line, position)):
            node, indent, position = self._node(node, key["key"]), 2 * position, key.end()
        if self._is_code or _FLOW.match(line, position):
            node = self._tokens(node, position)
        elif position < len(line) and line[position] != "#":
            self._string = self._string or (indent, node)
            if not _BLOCK.match(line, position):
                self._scalar(node, position)
        self._holders.append((indent, node))
        self._is_complete = bool(node.key) and line[position : position + 1] not in "#|>"
        self._commented_item = None

    def _scalar(self, node: Node, position: int) -> None:
        if found := _SCALAR.match(self._line, position):
            is_json = found[0].endswith('",')
            self._leaf(node, position, found.end() - is_json)
            if comment := _COMMENT.match(self._line, found.end()):
                self._leaf(node, comment.end(), len(self._line), is_comment=True)

    def _tokens(self, node: Node, position: int) -> Node:
        """Returns what is still open at the end of the line."""
        frames = [node.parent if node.key and node is not self._holders[-1][1] else node]
        for token in (_IN_CODE if self._is_code else _IN_DATA).finditer(self._line, position):
            match token.lastgroup:
                case "key":
                    node = self._node(node, token["key"].strip("\"'"))
                case "text" | "bare":
                    self._leaf(node, *token.span())
                case "comment":
                    self._leaf(node, *token.span("comment"), is_comment=True)
                case "open":
                    frames.append(node)
                    frames.append(node := self._node(node))
                    node.callee = token["callee"] if self._is_code else ""
                case "close" if len(frames) > 1:
                    frames.pop()
                    node = frames.pop() or node
                case "comma":
                    node = frames[-1] or node
                case "long":
                    end = self._line.find(token[0], token.end())
                    self._leaf(node, token.end(), len(self._line) if end < 0 else end)
                    self._long_string = (token[0], node) if end < 0 else None
                    break
        return node

    def _node(self, parent: Node | None, key: str = "") -> Node:
        self.outline.nodes.append(node := Node(parent, key))
        return node

    def _leaf(self, node: Node, start: int, end: int, is_comment: bool = False) -> None:
        text = self._line[start:end].rstrip()
        is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "\"'`"
        start, end = start + is_quoted, start + len(text) - is_quoted
        if start < end:
            leaf = Leaf(node, self._offset + start, self._offset + end, is_comment)
            self.outline.leaves.append(leaf)
