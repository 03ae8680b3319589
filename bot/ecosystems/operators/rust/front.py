"""What kube-rs, k8s-openapi and serde make of a struct expression."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import tree_sitter_rust

from bot.ecosystems.operators.front import Front, built_in_version, inlined, with_type
from bot.ecosystems.operators.rust.grammar import MUTABLE_BORROW, REST, RustLowering
from bot.ecosystems.operators.rust.types import Crate, Definition, camel_case
from bot.languages.programs.dialect import Arguments
from bot.languages.programs.recipes import recipe_of
from bot.languages.programs.syntax import Call, Expr
from bot.languages.programs.values import (
    NOTHING,
    Scalar,
    Series,
    Slot,
    Struct,
    Symbol,
    Value,
    as_struct,
    overlay,
)
from bot.model.text import Splice, TextFile

_LIBRARIES = ("k8s_openapi", "kube", "kube_core")
_INITIALISM = re.compile(r"(Ip|Cidr|Pid|Ipc|Id)(?=s?([A-Z]|$))")
_WRAPPERS = ("Quantity", "Int", "String", "from", "from_value")
_DEFAULT = Struct(type_name="Default")


class RustFront(Front):
    applies_server_side = re.compile(r"\bPatch::Apply\b|\bPatchParams::apply\b")
    writes_otherwise = re.compile(r"\bPostParams\b|\bPatch::(Merge|Strategic|Json)\b")
    project_file = "Cargo.toml"
    may_omit_fields = False

    @cached_property
    def _crate(self) -> Crate:
        return Crate(self.file.path, self.contents)

    @cached_property
    def _typed(self) -> dict[object, Definition]:
        """The definition behind each literal."""
        return {}

    def lower(self, file: TextFile) -> Expr:
        return RustLowering(file).parse(tree_sitter_rust.language())

    def is_api_type(self, type_: Symbol) -> bool:
        name = type_.path[-1]
        return type_.path[1:3] == ("k8s_openapi", "api") or name in ("LabelSelector", "ObjectMeta")

    def may_change_arguments(self, function: str) -> bool:
        return function == MUTABLE_BORROW

    def library_call(self, callee: Symbol, call: Call, arguments: Arguments) -> Value | None:
        path, slots = callee.path[1:], arguments.positional.slots
        if path[-1] == "default":
            return _DEFAULT
        if path[-1] in _WRAPPERS and len(slots) == 1:
            return _as_map(slots[0].value) if "Map" in "".join(path[-2:]) else slots[0].value
        found = (
            self._crate.definition(path[:-1])
            if path[-1] == "new" and path[1:] and len(slots) == 2
            else None
        )
        if found and found.resource:
            metadata = Slot(Struct({"name": slots[0]}), slots[0].span)
            made = Struct(
                {"metadata": metadata, "spec": slots[1]}, literal=call.arguments, type_name=path[-2]
            )
            return with_type(made, *found.resource, call.span.first_line())
        return None

    def as_json(self, struct: Struct, type_: Value) -> Struct:
        path = type_.path[1:] if isinstance(type_, Symbol) else ("",)
        found = None if path[0] in _LIBRARIES else self._crate.definition(path)
        rest = struct.slots[REST].value if REST in struct.slots else None
        written = {key: slot for key, slot in struct.slots.items() if key != REST}
        typed = replace(struct, slots=written, type_name=path[-1] or "struct")
        typed = (
            _renamed(typed, found)
            if found and not found.resource
            else replace(typed, slots={_openapi_name(key): slot for key, slot in written.items()})
        )
        if rest is not None and rest is not _DEFAULT:
            merged = overlay(as_struct(rest), typed)
            typed = replace(typed, slots=merged.slots, is_open=merged.is_open, rest=merged.rest)
        is_known = path[0] in _LIBRARIES or (found and not (rest and found.has_own_default))
        typed = replace(typed, is_open=typed.is_open or not is_known)
        if found:
            self._typed[struct.literal] = found
        resource = found.resource if found else _built_in(path)
        return (
            with_type(typed, *resource, struct.literal.span.first_line())
            if resource and struct.literal
            else typed
        )

    def renamed_fields(self) -> Iterable[tuple[str, str]]:
        members = (declared for found in self._typed.values() for declared in found.members.items())
        return [(name, declared.json_name) for name, declared in members if declared.json_name]

    def add_field(self, struct: Struct, key: str, text: str) -> list[Splice] | None:
        """Not where the type lacks the field, since every other literal of it would then break."""
        found = self._typed.get(struct.literal)
        for name, member in found.members.items() if found and struct.literal else ():
            if (
                member.json_name == key
                and member.type in ("String", "Option<String>")
                and struct.literal
            ):
                value = f"{text}.into()" if member.type == "String" else f"Some({text}.into())"
                if key in struct.slots:
                    return [Splice(struct.slots[key].span, f"{name}: {value}")]
                return struct.literal.brackets.insert(0, f"{name}: {value}")
        return None


def _renamed(struct: Struct, definition: Definition) -> Struct:
    slots, flattened = {}, []
    for name, slot in struct.slots.items():
        member = definition.members.get(name)
        if key := member.json_name if member else name:
            slots[key] = slot
            flattened += [key] if member and member.is_flattened else []
    struct = replace(struct, slots=slots)
    for key in flattened:
        struct = inlined(struct, key)
    return struct


def _openapi_name(field: str) -> str:
    return _INITIALISM.sub(lambda letter: letter[1].upper(), camel_case(field))


def _built_in(path: tuple[str, ...]) -> tuple[str, str] | None:
    if path[:2] != ("k8s_openapi", "api") or len(path) != 5:
        return None
    api_version = built_in_version(*path[2:])
    return (api_version, path[-1]) if api_version else None


def _as_map(pairs: Value) -> Value:
    """From `BTreeMap::from([(key, value)])`."""
    slots, is_open = {}, not isinstance(pairs, Series)
    for pair in pairs.slots if isinstance(pairs, Series) else ():
        key, value = (
            pair.value.slots
            if isinstance(pair.value, Series) and len(pair.value.slots) == 2
            else (pair, pair)
        )
        if isinstance(key.value, Scalar) and key.value != NOTHING:
            slots[str(key.value.value)] = Slot(value.value, pair.span, is_identifier=False)
        else:
            is_open = True
    return Struct(slots, is_open, rest=recipe_of(pairs) if is_open else 0)
