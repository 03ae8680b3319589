"""A stack's settings, from its own file and from the project's."""

from dataclasses import dataclass, field
from typing import Any

from bot.ecosystems.pulumi.discovery.programs import Program
from bot.languages.programs import syntax
from bot.languages.programs.data_syntax import DataLowering
from bot.languages.programs.recipes import recipe_of
from bot.languages.programs.syntax import Expr
from bot.languages.yaml.documents import Document
from bot.languages.yaml.nodes import Node
from bot.model.pulumi.resources import ENVIRONMENT
from bot.model.text import Span

_DECLARATION_KEYS = {"type", "default", "value", "description", "secret", "items"}


@dataclass
class StackConfig:
    name: str = ""
    """Empty for a stack that the repository does not show."""
    project: str = ""
    values: dict[str, Expr] = field(default_factory=dict)
    is_open: bool = True
    """Values may come from elsewhere too, such as an ESC environment."""
    declared: dict[str, Span] = field(default_factory=dict)
    """The keys that the project declares without a default."""
    place: Span | None = None
    """Where the stack's file lists its values."""
    recipes: dict[str, int] = field(default_factory=dict)
    """Of each value that is written, even where another may override it."""

    def full_key(self, key: str) -> str:
        namespace, colon, name = key.replace(":config:", ":").partition(":")
        return f"{namespace}:{name}" if colon else f"{self.project}:{key}"


def read_config(program: Program, stack: str) -> StackConfig:
    config = StackConfig(stack, program.name)
    path = program.stack_files.get(stack)
    file = program.side.contents.text(path) if path else None
    is_blank = file and not any(
        line.strip()[:1] not in ("", "#") for line in file.text.splitlines()
    )
    document = program.side.document(path) if path and not is_blank else None
    config.is_open = not is_blank and (document is None or ENVIRONMENT in document.data)
    config.place = file.at(0) if file else None
    for key, node, data in _entries(program.project, "config", "configuration"):
        if isinstance(data, dict) and data.keys() <= _DECLARATION_KEYS:
            given = next((source for source in ("value", "default") if source in data), None)
            if not (given and (entry := node.find(given))):
                config.declared[config.full_key(key)] = node.span.first_line()
                continue
            node, data = entry.value, data[given]
        config.recipes[config.full_key(key)] = recipe_of(repr(data))
        # An environment, or a stack that is not seen, can override the project's value.
        if not config.is_open:
            config.values[config.full_key(key)] = _lowered(node, data)
    for key, node, data in _entries(document, "config"):
        config.values[config.full_key(key)] = _lowered(node, data)
        config.recipes[config.full_key(key)] = recipe_of(repr(data))
    if document and ENVIRONMENT in document.data:
        config.recipes[ENVIRONMENT] = recipe_of(repr(document.data[ENVIRONMENT]))
    return config


def _entries(document: Document | None, *sections: str) -> list[tuple[str, Node, Any]]:
    found = []
    for section in sections:
        data = document.data.get(section) if document else None
        if document and isinstance(data, dict) and (holder := document.root.find(section)):
            entries = ((key, holder.value.find(key)) for key in data)
            found += [(key, entry.value, data[key]) for key, entry in entries if entry]
    return found


def _lowered(node: Node, data: Any) -> Expr:
    # A setting is text until the program asks for a number, so 1.10 is not 1.1.
    if isinstance(data, float):
        return syntax.Literal(node.span, node.resolved.span.text)
    return _ConfigLowering().lower(node, data)


class _ConfigLowering(DataLowering):
    def on_map(self, node: Node, data: dict[str, Any]) -> Expr:
        return syntax.Other(node.span) if list(data) == ["secure"] else super().on_map(node, data)
