"""The declarations of a Go source tree, by package. A package is parsed when first asked for."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from posixpath import basename, dirname
from typing import NamedTuple

import tree_sitter
import tree_sitter_go
from tree_sitter import Node

_PARSER = tree_sitter.Parser(tree_sitter.Language(tree_sitter_go.language()))
_GROUPS = ("var_declaration", "var_spec_list", "const_declaration", "type_declaration")
_IMPORT = re.compile(r'^(?:import)?[ \t]*(\w*)[ \t]*"([\w./-]+)"[ \t]*(?://.*)?$', re.MULTILINE)
_FIRST_DECLARATION = re.compile(r"^(?=func|var|const|type)", re.MULTILINE)


class File(NamedTuple):
    folder: str
    imports: dict[str, str]
    """Import paths, by the name that the file knows them by."""


class Declaration(NamedTuple):
    node: Node
    file: File


@dataclass
class Package:
    declarations: dict[str, Declaration] = field(default_factory=dict)
    """A method is under `Type.method`."""
    initializers: list[Declaration] = field(default_factory=list)


class Packages:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._parsed: dict[str, Package] = {}
        self._texts: dict[str, list[str]] = defaultdict(list)
        for path in sorted(texts):
            self._texts[dirname(path)].append(_as_go(path, texts[path]))
        self.folders = list(self._texts)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for folder in self.folders:
            self._by_name[basename(folder)].append(folder)

    def __getitem__(self, folder: str) -> Package:
        if folder not in self._parsed:
            self._parsed[folder] = package = Package()
            for source in self._texts.get(folder, ()):
                _add(package, folder, source)
        return self._parsed[folder]

    def imported(self, path: str) -> str | None:
        """The folder of an import path. The two share an ending, wherever the module sits."""
        steps = path.split("/")
        folders = self._by_name.get(steps[-1], [])
        for start in range(max(len(steps) - 1, 1)):
            ending = "/" + "/".join(steps[start:])
            if found := [folder for folder in folders if f"/{folder}".endswith(ending)]:
                return min(found, key=len)
        return None


def text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def _as_go(path: str, source: str) -> str:
    """A .goindex file is one declaration. If that came out of a group, it lacks its keyword."""
    if not (cut := re.search(r"\b(var|type)\.(\w+)\.goindex$", path)):
        return source
    return re.sub(rf"^\t{cut[2]}\b", f"{cut[1]} {cut[2]}", source, count=1, flags=re.MULTILINE)


def _add(package: Package, folder: str, source: str) -> None:
    header = _FIRST_DECLARATION.split(source, maxsplit=1)[0]
    file = File(folder, {name or basename(path): path for name, path in _IMPORT.findall(header)})
    for name, node in _declarations(_PARSER.parse(source[len(header) :].encode()).root_node):
        if name == "init":
            package.initializers.append(Declaration(node, file))
        else:
            package.declarations[name] = Declaration(node, file)


def _declarations(parent: Node) -> Iterator[tuple[str, Node]]:
    for node in parent.named_children:
        if node.type in _GROUPS:
            yield from _declarations(node)
        elif name := text(node.child_by_field_name("name")):
            receiver = re.search(r"(\w+)(\[.*\])?\)", text(node.child_by_field_name("receiver")))
            yield f"{receiver[1]}.{name}" if receiver else name, node
