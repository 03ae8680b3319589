"""Parses a template. It is lenient, since helm itself tells of what is malformed."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from bot.ecosystems.kubernetes.helm.templates import actions_in

_TOKEN = re.compile(
    r"""(?P<text>"(?:\\.|[^"\\])*+"|`[^`]*+`|'(?:\\.|[^'\\])++')"""
    r"|(?P<reference>\$\w*+(?:\.\w++)*+|(?:\.[^\W\d]\w*+)++|\.(?!\d))"
    r"|(?P<number>[-+]?\.?\d[\w.]*+)|(?P<word>\w++)|(?P<mark>:=|[=|(),])"
)
_WORDS = {"true": True, "false": False, "nil": None}
_MAX_NESTING = 40


@dataclass(eq=False, slots=True)
class Expression:
    start: int
    end: int


@dataclass(eq=False, slots=True)
class Literal(Expression):
    value: Any


@dataclass(eq=False, slots=True)
class Reference(Expression):
    base: "str | Expression"
    """`.`, a variable, or what stands in brackets."""
    fields: tuple[str, ...]


@dataclass(eq=False, slots=True)
class Call(Expression):
    name: str
    """A method's starts with a dot, and its first argument is the receiver."""
    arguments: list[Expression]
    is_piped: bool = False


@dataclass(eq=False, slots=True)
class Node:
    start: int
    end: int


@dataclass(eq=False, slots=True)
class Text(Node):
    pass


@dataclass(eq=False, slots=True)
class Statement(Node):
    expression: Expression | None = None
    variables: tuple[str, ...] = ()
    declares: bool = False


@dataclass(eq=False, slots=True)
class Block:
    """A file, a named template, or one arm of an `if`, a `with` or a `range`."""

    kind: str
    head: Statement
    body: list[Node] = field(default_factory=list)
    name: str = ""
    end: int = 0


@dataclass(eq=False, slots=True)
class Control(Node):
    arms: list[Block]
    """The last is an `else`, whether or not it is written."""


@dataclass(eq=False, slots=True)
class File:
    text: str
    top: Block
    definitions: list[Block]

    def blocks(self) -> Iterator[Block]:
        for outer in (self.top, *self.definitions):
            yield from blocks_within(outer)


def blocks_within(block: Block) -> Iterator[Block]:
    yield block
    for node in block.body:
        for arm in node.arms if isinstance(node, Control) else ():
            yield from blocks_within(arm)


def calls_in(expression: Expression | str | None) -> Iterator[Call]:
    if isinstance(expression, Reference):
        yield from calls_in(expression.base)
    elif isinstance(expression, Call):
        yield expression
        for argument in expression.arguments:
            yield from calls_in(argument)


@lru_cache(1024)
def parse(text: str) -> File:
    file = File(text, Block("file", Statement(0, 0), end=len(text)), [])
    stack: list[tuple[Block, Control | None]] = [(file.top, None)]
    position = 0
    for start, end, code in actions_in(text):
        block, control = stack[-1]
        block.body += [Text(position, start)] if text[position:start].strip() else []
        position, offset = end, text.find(code, start)
        tokens = (
            [] if code.startswith("/*") else list(_TOKEN.finditer(text, offset, offset + len(code)))
        )
        word = tokens[0][0] if tokens else "break"
        if word in ("define", "block") and tokens[1:]:
            named = Block("define", Statement(start, end), name=str(_literal(tokens[1][0])))
            file.definitions.append(named)
            stack.append((named, None))
        elif word in ("if", "with", "range") and len(stack) < _MAX_NESTING:
            arm = Block(word, _Parser(tokens[1:]).statement(start, end))
            block.body.append(opened := Control(start, end, [arm]))
            stack.append((arm, opened))
        elif word == "else" and control:
            block.end = start
            arm = Block([*tokens[:2]][-1][0], _Parser(tokens[2:]).statement(start, end))
            control.arms.append(arm)
            stack[-1] = arm, control
        elif word == "end" and stack[1:]:
            block.end = start if control else end
            stack.pop()
            if control:
                control.end = end
                unwritten = Block("else", Statement(start, start), end=start)
                control.arms += [unwritten] if block.kind != "else" else []
        elif word not in ("break", "continue"):
            block.body.append(_Parser(tokens).statement(start, end))
    file.top.body += [Text(position, len(text))] if text[position:].strip() else []
    return file


class _Parser:
    def __init__(self, tokens: list[re.Match[str]]) -> None:
        self._tokens = tokens[::-1]

    def statement(self, start: int, end: int) -> Statement:
        words = [token[0] for token in self._tokens[:-5:-1]]
        cut = next((at for at in (1, 3) if words[at : at + 1] in ([":="], ["="])), -1)
        del self._tokens[len(self._tokens) - cut - 1 :]
        variables = tuple(words[:cut:2]) if cut > 0 else ()
        return Statement(start, end, self._pipeline(0), variables, cut > 0 and words[cut] == ":=")

    def _pipeline(self, depth: int) -> Expression | None:
        if self._peek() == "template":
            word = self._tokens.pop()
            parts = list(filter(None, [self._operand(depth), self._pipeline(depth + 1)]))
            return Call(word.start(), parts[-1].end if parts else word.end(), "template", parts)
        result = self._command(depth)
        while result and self._peek() == "|":
            self._tokens.pop()
            if isinstance(stage := self._command(depth), Call):
                stage.arguments.append(result)
                stage.is_piped, result = True, stage
        return result

    def _command(self, depth: int) -> Expression | None:
        is_named = bool(self._tokens) and self._tokens[-1].lastgroup == "word"
        operands = list(iter(lambda: self._operand(depth), None))
        if not operands:
            return None
        first, end = operands[0], operands[-1].end
        if is_named and isinstance(first, Call):
            return Call(first.start, end, first.name, operands[1:])
        if operands[1:] and isinstance(first, Reference) and first.fields:
            receiver = Reference(first.start, first.end, first.base, first.fields[:-1])
            return Call(first.start, end, f".{first.fields[-1]}", [receiver, *operands[1:]])
        return first

    def _operand(self, depth: int) -> Expression | None:
        if self._peek() in ("", "|", ")") or depth > _MAX_NESTING:
            return None
        token = self._tokens.pop()
        word, (start, end) = token[0], token.span()
        if word == "(":
            inner = self._pipeline(depth + 1) or Literal(start, end, None)
            end = self._tokens.pop().end() if self._tokens else end
            is_followed = self._peek().startswith(".") and self._tokens[-1].start() == end
            fields = self._tokens.pop()[0] if is_followed else ""
            return Reference(start, end + len(fields), inner, tuple(fields.split(".")[1:]))
        if token.lastgroup == "reference":
            base, *names = word.split(".")
            return Reference(start, end, base or ".", tuple(filter(None, names)))
        if token.lastgroup == "word" and word not in _WORDS:
            return Call(start, end, word, [])
        return Literal(start, end, _literal(word))

    def _peek(self) -> str:
        return self._tokens[-1][0] if self._tokens else ""


def _literal(word: str) -> Any:
    with suppress(ValueError):
        return _WORDS[word] if word in _WORDS else json.loads(word)
    return word.strip("\"`'")
