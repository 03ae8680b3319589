"""The `ForceNew` fields of the Terraform provider that Config Connector vendors."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from posixpath import basename, dirname

import tree_sitter
import tree_sitter_go
from tree_sitter import Node

PROVIDER = "third_party/github.com/hashicorp/terraform-provider-google-beta/google-beta/"

_REGISTERED = re.compile(r'"(google_\w+)":\s+(\w+)\.(Resource\w+)\(\)')
_ENTRY = re.compile(r'\w+\["(\w+)"\] =')

_Path = tuple[str, ...]


class Provider:
    def __init__(self, texts: Mapping[str, str]) -> None:
        parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_go.language()))
        self._definitions: dict[str, dict[str, Node]] = defaultdict(dict)
        self._resources: dict[str, tuple[str, str]] = {}
        for path, text in texts.items():
            self._resources |= {
                name: (package, it) for name, package, it in _REGISTERED.findall(text)
            }
            root = parser.parse(text.encode()).root_node
            self._definitions[basename(dirname(path))].update(_definitions(root))

    def force_new(self, resource: str) -> set[_Path]:
        package, function = self._resources.get(resource, ("", ""))
        node = self._definitions[package].get(function)
        return set(self._walk(node, package, (), frozenset())) if node else set()

    def _walk(self, node: Node, package: str, path: _Path, seen: frozenset[str]) -> Iterator[_Path]:
        if node.type == "keyed_element":
            key, value = _text(node.named_children[0]), node.named_children[-1]
            if key == "ForceNew" and _text(value) == "true" and path:
                yield path
            elif key.startswith('"') or key in ("Schema", "Elem"):
                below = (*path, key.strip('"')) if key.startswith('"') else path
                yield from self._walk(value, package, below, seen)
        elif node.type == "assignment_statement" and (entry := _ENTRY.match(_text(node))):
            yield from self._walk(node.named_children[-1], package, (*path, entry[1]), seen)
        elif node.type == "identifier":
            name = _text(node)
            if name not in seen and (definition := self._definitions[package].get(name)):
                yield from self._walk(definition, package, path, seen | {name})
        else:
            for child in node.named_children:
                yield from self._walk(child, package, path, seen)


def _definitions(root: Node) -> Iterator[tuple[str, Node]]:
    for node in root.named_children:
        if node.type in ("var_declaration", "var_spec_list"):
            yield from _definitions(node)
        elif body := node.child_by_field_name("body") or node.child_by_field_name("value"):
            yield _text(node.child_by_field_name("name")), body


def _text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""
