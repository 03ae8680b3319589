"""`json!`, `vec!` and `format!`, whose arguments tree-sitter leaves as bare tokens."""

import re
from itertools import groupby

from tree_sitter import Node

from bot.languages.programs import syntax
from bot.languages.programs.lowering import Lowering, literal_key
from bot.languages.programs.syntax import Expr, Item
from bot.model.text import Span

_HOLE = re.compile(r"\{[^{}]*\}")


class MacroReader:
    def __init__(self, lowering: Lowering) -> None:
        self._lowering = lowering

    def read(self, name: str, tokens: Node) -> Expr:
        parts = _between_commas(tokens)
        if name == "json" and len(parts) == 1:
            return self._json(parts[0])
        if name == "vec":
            return self._lowering.lower_part(tokens, "const _: _ = ", ";", "value")
        if name == "format" and parts and (text := literal_key(self._json(parts[0]))):
            return self._formatted(text, tokens)
        return self._lowering.unknown(tokens)

    def _json(self, tokens: list[Node]) -> Expr:
        first, lowering = tokens[0], self._lowering
        if len(tokens) > 1:
            return syntax.Other(self._span(tokens))
        if lowering.text(first) == "null":
            return lowering.nothing(first)
        if first.type != "token_tree":
            return lowering.lower(first)
        parts, bracket = _between_commas(first), lowering.text(first)[0]
        if bracket == "{":
            return syntax.Record(lowering.span(first), tuple(map(self._entry, parts)))
        if bracket == "[":
            return syntax.Array(
                lowering.span(first),
                tuple(Item(self._span(part), self._json(part)) for part in parts),
            )
        return lowering.unknown(first)

    def _entry(self, tokens: list[Node]) -> Item:
        is_plain = len(tokens) > 2 and self._lowering.text(tokens[1]) == ":"
        key = literal_key(self._json(tokens[:1])) if is_plain else None
        return Item(self._span(tokens), self._json(tokens[2:] or tokens), key, is_identifier=False)

    def _formatted(self, text: str, at: Node) -> Expr:
        span, parts = self._lowering.span(at), list[Expr]()
        for piece, hole in zip(_HOLE.split(text), [*_HOLE.findall(text), None], strict=True):
            parts.append(syntax.Literal(span, piece))
            if hole:
                name = hole[1:-1]
                parts.append(syntax.Name(span, name) if name.isidentifier() else syntax.Other(span))
        return syntax.Template(span, tuple(parts))

    def _span(self, tokens: list[Node]) -> Span:
        return Span(self._lowering.file, tokens[0].start_byte, tokens[-1].end_byte)


def _between_commas(tree: Node) -> list[list[Node]]:
    tokens = (token for token in tree.children[1:-1] if not token.is_extra)
    return [
        list(run)
        for is_comma, run in groupby(tokens, key=lambda token: token.type == ",")
        if not is_comma
    ]
