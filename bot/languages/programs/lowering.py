"""What the fronts share to turn a tree-sitter tree into `syntax`."""

import re
from collections.abc import Callable, Iterable
from functools import partial, reduce
from typing import ClassVar

import tree_sitter
from tree_sitter import Node

from bot.files.failures import Unreadable
from bot.languages.programs import syntax
from bot.languages.programs.syntax import Expr, Function, Item
from bot.model.text import Span, TextFile

_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_LONE_RETURN = re.compile(r"\r(?!\n)")
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_OPERATORS = {"===": "==", "!==": "!=", "is": "==", "is not": "!=", "&&": "and", "||": "or"}
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}


class Lowering:
    """A node of type `x` goes to the method `on_x`. Without one, it is `Other`."""

    constants: ClassVar[dict[str, object]] = {}
    """Node types that stand for one value."""
    transparent: ClassVar[frozenset[str]] = frozenset()
    """Node types, such as parentheses and casts, that mean the same as their first child."""
    sequences: ClassVar[frozenset[str]] = frozenset()
    """Node types whose children are statements."""

    def __init__(self, file: TextFile) -> None:
        self.file = file

    def parse(self, grammar: object) -> Expr:
        source = self.respelled(_as_ascii(self.file.text)).encode()
        self._parser = tree_sitter.Parser(tree_sitter.Language(grammar))
        root = self._parser.parse(source).root_node
        if root.has_error:
            raise Unreadable("it has a syntax error", self.span(_first_error(root)))
        return self.lower(root)

    def respelled(self, source: str) -> str:
        """For syntax that is newer than the grammar: text of the same length that parses."""
        return source

    def lower_part(self, node: Node, before: str, after: str, field: str) -> Expr:
        """Parse bare tokens anew, between two pieces of code and at their own offset."""
        text = _as_ascii(self.text(node))
        root = self._parser.parse(
            f"{before.rjust(node.start_byte)}{text}{after}".encode()
        ).root_node
        is_sound = not root.has_error and len(before) <= node.start_byte
        return self.part(children(root)[0], field) if is_sound else self.unknown(node)

    def lower(self, node: Node) -> Expr:
        method: Callable[[Node], Expr] | None = getattr(self, f"on_{node.type}", None)
        if method:
            return method(node)
        if node.type in self.constants:
            return syntax.Literal(self.span(node), self.constants[node.type])
        if node.type in self.transparent:
            return self.lower(children(node)[0])
        if node.type in self.sequences:
            return self.steps(node, map(self.lower, children(node)))
        return self.other(node)

    def part(self, node: Node, field: str) -> Expr:
        """A lowered child, or nothing if the node has none of that name."""
        child = node.child_by_field_name(field)
        return self.lower(child) if child else self.nothing(node)

    def span(self, node: Node) -> Span:
        return Span(self.file, node.start_byte, node.end_byte)

    def text(self, node: Node | None) -> str:
        return self.file.text[node.start_byte : node.end_byte] if node else ""

    def text_of(self, node: Node, field: str) -> str:
        return self.text(node.child_by_field_name(field))

    def other(self, node: Node) -> Expr:
        return syntax.Other(self.span(node), tuple(map(self.lower, children(node))))

    def unknown(self, node: Node) -> Expr:
        return syntax.Other(self.span(node))

    def nothing(self, node: Node) -> Expr:
        return syntax.Literal(self.span(node), None)

    def steps(self, node: Node, statements: Iterable[Expr]) -> Expr:
        # Functions can be called from above their definition.
        ordered = sorted(
            statements,
            key=lambda statement: not (isinstance(statement, Function) and statement.name),
        )
        return syntax.Steps(self.span(node), tuple(ordered))

    def lazily(self, node: Node | None, lower: Callable[[Node], Expr] | None = None) -> Expr:
        if node is None:
            return syntax.Other(self.file.at(0))
        return syntax.Lazy(self.span(node), partial(lower or self.lower, node))

    def operation(self, node: Node, operator: str, *operands: Expr) -> Expr:
        if operator == "+":
            return syntax.Template(self.span(node), operands)
        return syntax.Operation(self.span(node), _OPERATORS.get(operator, operator), operands)

    def builtin(self, node: Node, name: str, *arguments: Expr) -> Expr:
        return syntax.builtin(self.span(node), name, *arguments)

    def choice(self, node: Node, subject: Expr, cases: Iterable[tuple[list[Expr], Expr]]) -> Expr:
        """A switch. A case without values is the default."""
        span, listed = self.span(node), list(cases)
        # The subject is evaluated once, under a name that no program can use.
        name = syntax.Name(span, " subject")
        chain = next((body for values, body in listed if not values), self.nothing(node))
        for values, body in reversed(listed):
            if tests := [self.operation(node, "==", name, value) for value in values]:
                test = reduce(lambda one, other: self.operation(node, "or", one, other), tests)
                chain = syntax.If(span, test, body, chain)
        # As the one round of a loop, it is what `break` leaves.
        return syntax.Loop(span, name, syntax.Array(span, (Item(span, subject),)), chain, True)

    def branches(self, node: Node, *blocks: Expr) -> Expr:
        return syntax.Branches(self.span(node), blocks)

    def perhaps(self, node: Node, *statements: Expr) -> Expr:
        """Statements that may or may not run, such as a loop's body."""
        return self.branches(node, self.steps(node, statements), self.nothing(node))

    def bind(self, node: Node, name: str, value: Expr, declares: bool = True) -> Expr:
        return syntax.Assign(self.span(node), syntax.Name(self.span(node), name), value, declares)

    def forget(self, pattern: Node | None, declares: bool = True) -> list[Expr]:
        """Assignments that make each variable of a pattern unknown."""
        return [
            self.bind(name, self.text(name), self.unknown(name), declares)
            for name in identifiers(pattern)
        ]

    def taken_apart(
        self, node: Node, pattern: Node | None, value: Expr, declares: bool = True
    ) -> Expr:
        """Gives each variable of a pattern an unknown part of a value."""
        parts = tuple(syntax.Part(self.on_identifier(name), None) for name in identifiers(pattern))
        span = self.span(node)
        return syntax.Assign(span, syntax.Pattern(span, parts), value, declares)

    def subscript(self, node: Node, owner: Expr, index: Expr) -> Expr:
        key = literal_key(index)
        return syntax.Member(self.span(node), owner, key, False, index if key is None else None)

    def entry(self, node: Node, key: Expr, value: Expr) -> Item:
        """One of a map, whose key may be computed."""
        known = literal_key(key)
        return Item(self.span(node), value, known, False, index=key if known is None else None)

    def yielded(self, node: Node, is_each: bool) -> Expr:
        span, value = self.span(node), next(map(self.lower, children(node)), self.nothing(node))
        if not is_each:
            return syntax.Yield(span, value)
        item = syntax.Name(span, " item")
        return syntax.Loop(span, item, value, syntax.Yield(span, item))

    def number(self, node: Node) -> Expr:
        for convert in (lambda text: int(text, 0), float):
            try:
                return syntax.Literal(self.span(node), convert(self.text(node)))
            except ValueError:
                continue
        return self.unknown(node)

    def on_break_statement(self, node: Node) -> Expr:
        return syntax.Jump(self.span(node), syntax.Exit.BREAK)

    def on_continue_statement(self, node: Node) -> Expr:
        return syntax.Jump(self.span(node), syntax.Exit.CONTINUE)

    def on_identifier(self, node: Node) -> Expr:
        return syntax.Name(self.span(node), self.text(node))


def children(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def identifiers(pattern: Node | None) -> list[Node]:
    if pattern and pattern.type in ("identifier", "shorthand_property_identifier_pattern"):
        return [pattern]
    return [found for child in children(pattern) for found in identifiers(child)]


def literal_key(expr: Expr) -> str | None:
    return str(expr.value) if isinstance(expr, syntax.Literal) else None


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: _ESCAPED.get(match[1], match[1]), text.replace("\r\n", "\n"))


def _as_ascii(text: str) -> str:
    """With one byte for each character, tree-sitter's offsets are also the text's."""
    plain = (
        text
        if text.isascii()
        else _NOT_ASCII.sub(lambda character: " " if character[0].isspace() else "_", text)
    )
    return _LONE_RETURN.sub("\n", plain)


def _first_error(node: Node) -> Node:
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return node
