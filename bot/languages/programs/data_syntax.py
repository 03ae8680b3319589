"""YAML and JSON data, lowered to the forms that the evaluator reads."""

from typing import Any

from bot.languages.programs import syntax
from bot.languages.programs.syntax import Expr, Item
from bot.languages.yaml.nodes import Entry, Node
from bot.model.text import Span


class DataLowering:
    def lower(self, node: Node, data: Any) -> Expr:
        node = node.resolved
        if isinstance(data, dict):
            return self.on_map(node, data)
        if isinstance(data, list):
            pairs = zip(node.entries, data, strict=False)
            return syntax.Array(
                node.span,
                tuple(Item(entry.span, self.lower(entry.value, item)) for entry, item in pairs),
            )
        return (
            self.on_text(node.span, data)
            if isinstance(data, str)
            else syntax.Literal(node.span, data)
        )

    def on_map(self, node: Node, data: dict[str, Any]) -> Expr:
        items = (
            Item(entry.span, self.lower(entry.value, data[key]), key, False)
            for key, entry in entries(node, data)
        )
        return syntax.Record(node.span, tuple(items))

    def on_text(self, span: Span, text: str) -> Expr:
        return syntax.Literal(span, text)


def entries(node: Node, data: Any) -> list[tuple[str, Entry]]:
    found = ((key, node.find(key)) for key in (data if isinstance(data, dict) else ()))
    return [(key, entry) for key, entry in found if entry]
