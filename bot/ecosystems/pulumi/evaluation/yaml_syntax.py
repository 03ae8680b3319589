"""Pulumi's YAML programs, lowered to the forms that the evaluator reads."""

import re
from typing import Any

from bot.languages.programs import syntax
from bot.languages.programs.data_syntax import DataLowering, entries
from bot.languages.programs.syntax import Expr
from bot.languages.yaml.documents import Document
from bot.languages.yaml.nodes import Entry, Node
from bot.model.pulumi.resources import property_steps
from bot.model.text import Span

_INTERPOLATION = re.compile(r"(\$\$)|\$\{([^}]*)\}")


class ProgramLowering(DataLowering):
    """Names may be used above their definition, so each is worked out when it is first read."""

    def program(self, document: Document) -> Expr:
        definitions: list[Expr] = []
        reads: list[Expr] = []
        for section in ("config", "configuration", "variables", "resources"):
            holder, data = document.root.find(section), document.data.get(section)
            for key, entry in entries(holder.value, data) if holder else ():
                name = syntax.Name(entry.key_span, key)
                value = self._definition(section, key, entry, data[key])
                definitions.append(syntax.Assign(entry.span, name, value, True, True))
                reads += [name] if section == "resources" else []
        return syntax.Steps(document.span, (*definitions, *reads))

    def _definition(self, section: str, key: str, entry: Entry, data: Any) -> Expr:
        name = syntax.Literal(entry.key_span, key)
        if section == "variables":
            return self.lower(entry.value, data)
        if section != "resources":
            return syntax.builtin(entry.span, "config", name)
        return syntax.builtin(entry.span, "resource", name, self.lower(entry.value, data))

    def on_map(self, node: Node, data: dict[str, Any]) -> Expr:
        for key, entry in entries(node, data) if len(data) == 1 else ():
            if key.lower().startswith("fn::"):
                return syntax.builtin(node.span, key.lower(), self.lower(entry.value, data[key]))
        return super().on_map(node, data)

    def on_text(self, span: Span, text: str) -> Expr:
        parts: list[Expr] = []
        end = 0
        for found in _INTERPOLATION.finditer(text):
            parts.append(syntax.Literal(span, text[end : found.start()]))
            parts.append(syntax.Literal(span, "$") if found[1] else _reference(span, found[2]))
            end = found.end()
        if len(parts) == 2 and _INTERPOLATION.fullmatch(text):
            return parts[1]
        rest = syntax.Literal(span, text[end:])
        return syntax.builtin(span, "text", *parts, rest) if parts else rest


def _reference(span: Span, path: str) -> Expr:
    name, *steps = property_steps(path.strip()) or [""]
    if name == "pulumi" and steps:
        return syntax.builtin(span, f"pulumi.{steps[0]}")
    value: Expr = syntax.builtin(span, "name", syntax.Literal(span, name))
    for step in steps:
        value = syntax.Member(span, value, step)
    return value
