"""A crate's own structs: what serde calls their fields, and which `#[kube]` makes objects."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from posixpath import basename, splitext

import tree_sitter
import tree_sitter_rust
from tree_sitter import Node

from bot.files.contents import Contents
from bot.files.paths import folder_of, folders_above, join

_SETTING = re.compile(r'(\w+)(?:\s*=\s*"([^"]*)")?')
_MAX_SEARCHED_FILES = 2000


@dataclass(frozen=True)
class Member:
    json_name: str | None
    """None where it is never serialised."""
    is_flattened: bool
    type: str


@dataclass(frozen=True)
class Definition:
    members: dict[str, Member]
    has_own_default: bool
    """Its `Default` is written by hand, and so may set anything."""
    resource: tuple[str, str] | None = None
    """The `apiVersion` and `kind` of the object that `#[kube]` derives under this name."""


def camel_case(name: str) -> str:
    first, *rest = name.strip("_").split("_")
    return first + "".join(step.capitalize() for step in rest)


class Crate:
    def __init__(self, path: str, contents: Contents) -> None:
        self._path, self._contents = path, contents
        roots = (
            folder for folder in folders_above(path) if contents.has(join(folder, "Cargo.toml"))
        )
        self._source = join(next(roots, folder_of(folder_of(path))), "src")
        self._files: dict[str, dict[str, Definition]] = {}
        self._found: dict[tuple[str, ...], Definition | None] = {}

    def definition(self, path: tuple[str, ...]) -> Definition | None:
        if path not in self._found:
            candidates = (
                self._definitions_in(candidate).get(path[-1]) for candidate in self._files_for(path)
            )
            self._found[path] = next(filter(None, candidates), None)
        return self._found[path]

    def _files_for(self, path: tuple[str, ...]) -> Iterator[str]:
        """The file that the path names, and then, for re-exports and globs, any that may fit."""
        stem = splitext(self._path)[0]
        module = folder_of(stem) if basename(stem) in ("mod", "lib", "main") else stem
        for step in path[:-1]:
            module = (
                self._source
                if step == "crate"
                else folder_of(module)
                if step == "super"
                else join(module, step)
            )
        yield from [self._path] if len(path) == 1 else [f"{module}.rs", f"{module}/mod.rs"]
        declares = re.compile(rf'(struct\s+|=\s*"){re.escape(path[-1])}\b')
        sources = [
            candidate
            for candidate in self._contents.under(self._source)
            if candidate.endswith(".rs")
        ]
        texts = self._contents.texts(sources[:_MAX_SEARCHED_FILES])
        yield from (found_in for found_in, file in texts.items() if declares.search(file.text))

    def _definitions_in(self, path: str) -> dict[str, Definition]:
        if path not in self._files:
            file = self._contents.text(path)
            parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_rust.language()))
            text = file.text if file else ""
            self._files[path] = dict(_definitions(parser.parse(text.encode()).root_node, text))
        return self._files[path]


def _definitions(holder: Node, text: str) -> Iterator[tuple[str, Definition]]:
    for node, attributes in _with_attributes(holder):
        body, name = node.child_by_field_name("body"), _text(node.child_by_field_name("name"))
        if body and node.type == "mod_item":
            yield from _definitions(body, text)
        elif body and node.type == "struct_item":
            style = _settings(attributes, "serde").get("rename_all")
            members = {
                (field := _text(child.child_by_field_name("name")).removeprefix("r#")): _member(
                    field, child, _settings(own, "serde"), style
                )
                for child, own in _with_attributes(body)
            }
            yield (
                name,
                Definition(members, bool(re.search(rf"impl\s+Default\s+for\s+{name}\b", text))),
            )
            kube = _settings(attributes, "kube")
            if kube.keys() >= {"group", "version", "kind"}:
                resource = f"{kube['group']}/{kube['version']}".lstrip("/"), kube["kind"]
                yield (
                    kube.get("root") or kube.get("struct") or kube["kind"],
                    Definition({}, False, resource),
                )


def _member(name: str, node: Node, serde: dict[str, str], style: str | None) -> Member:
    styled = {
        "camelCase": camel_case(name),
        "kebab-case": name.replace("_", "-"),
        "PascalCase": name.title().replace("_", ""),
    }
    json_name = serde.get("rename") or serde.get("serialize") or styled.get(style or "", name)
    is_skipped = "skip" in serde or "skip_serializing" in serde
    return Member(
        None if is_skipped else json_name,
        "flatten" in serde,
        _text(node.child_by_field_name("type")),
    )


def _with_attributes(holder: Node) -> Iterator[tuple[Node, list[str]]]:
    attributes: list[str] = []
    for node in (child for child in holder.named_children if not child.is_extra):
        if node.type == "attribute_item":
            attributes.append(_text(node))
        else:
            yield node, attributes
            attributes = []


def _settings(attributes: list[str], name: str) -> dict[str, str]:
    own = (attribute for attribute in attributes if attribute.startswith(f"#[{name}("))
    return {key: value for attribute in own for key, value in _SETTING.findall(attribute)}


def _text(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""
