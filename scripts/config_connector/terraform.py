"""The `ForceNew` fields of the Terraform provider that Config Connector vendors."""

import re
from collections.abc import Iterator, Mapping

from tree_sitter import Node

from scripts.terraform.packages import Package, Packages, text

PROVIDER = "third_party/github.com/hashicorp/terraform-provider-google-beta/google-beta/"

_REGISTERED = re.compile(r'"(google_\w+)":\s+(\w+)\.(Resource\w+)\(\)')
_ENTRY = re.compile(r'\w+\["(\w+)"\] =')

_Path = tuple[str, ...]


class Provider:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._packages = Packages(texts)
        self._resources = {
            name: (f"{PROVIDER}services/{package}", function)
            for source in texts.values()
            for name, package, function in _REGISTERED.findall(source)
        }

    def force_new(self, resource: str) -> set[_Path]:
        folder, function = self._resources.get(resource, ("", ""))
        return set(_follow(function, self._packages[folder], (), frozenset()))


def _follow(name: str, package: Package, path: _Path, seen: frozenset[str]) -> Iterator[_Path]:
    if name not in seen and (found := package.declarations.get(name)):
        part = found.node.child_by_field_name
        if definition := part("body") or part("value"):
            yield from _walk(definition, package, path, seen | {name})


def _walk(node: Node, package: Package, path: _Path, seen: frozenset[str]) -> Iterator[_Path]:
    if node.type == "keyed_element":
        key, value = text(node.named_children[0]), node.named_children[-1]
        if key == "ForceNew" and text(value) == "true" and path:
            yield path
        elif key.startswith('"') or key in ("Schema", "Elem"):
            below = (*path, key.strip('"')) if key.startswith('"') else path
            yield from _walk(value, package, below, seen)
    elif node.type == "assignment_statement" and (entry := _ENTRY.match(text(node))):
        yield from _walk(node.named_children[-1], package, (*path, entry[1]), seen)
    elif node.type == "identifier":
        yield from _follow(text(node), package, path, seen)
    else:
        for child in node.named_children:
            yield from _walk(child, package, path, seen)
