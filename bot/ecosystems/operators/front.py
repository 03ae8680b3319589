"""What a front supplies for one file of an operator."""

import json
import re
from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from typing import ClassVar

from bot.files.contents import Contents
from bot.languages.programs.dialect import Arguments, Dialect
from bot.languages.programs.syntax import Bracketed, Call
from bot.languages.programs.values import Scalar, Slot, Struct, Symbol, Value, as_struct, overlay
from bot.model import api_lives
from bot.model.text import Span, Splice, TextFile


class Front(Dialect):
    applies_server_side: ClassVar[re.Pattern[str]]
    writes_otherwise: ClassVar[re.Pattern[str]]
    project_file: ClassVar[str]
    may_omit_fields: ClassVar[bool] = True

    def __init__(self, file: TextFile, contents: Contents) -> None:
        self.file, self.contents = file, contents

    @abstractmethod
    def library_call(self, callee: Symbol, call: Call, arguments: Arguments) -> Value | None:
        """The result of a function that the file does not define, where it is known."""

    @abstractmethod
    def as_json(self, struct: Struct, type_: Value) -> Struct:
        """A typed literal as it is serialised. An object gets its `apiVersion` and `kind`."""

    @abstractmethod
    def is_api_type(self, type_: Symbol) -> bool:
        """Whether it is one of Kubernetes' own, such as a container or a selector."""

    @abstractmethod
    def may_change_arguments(self, function: str) -> bool:
        """For a function that the file does not define."""

    @abstractmethod
    def add_field(self, struct: Struct, key: str, text: str) -> list[Splice] | None:
        """Give a typed literal a string field that it lacks, or leaves unset."""

    def renamed_fields(self) -> Iterable[tuple[str, str]]:
        """The name in code and in JSON of the fields whose types were seen to rename them."""
        return ()

    def add_entry(self, literal: Bracketed, key: str, value: object) -> list[Splice]:
        """Give a map, or JSON, a first entry."""
        return literal.brackets.insert(0, f"{json.dumps(key)}: {json.dumps(value)}")


def with_type(struct: Struct, api_version: str, kind: str, at: Span) -> Struct:
    implied = {"apiVersion": Slot(Scalar(api_version), at), "kind": Slot(Scalar(kind), at)}
    return replace(struct, slots=struct.slots | implied)


def built_in_version(package: str, version: str, kind: str) -> str | None:
    """The `apiVersion` of a type in a client library, whose packages bear a group's first word."""
    group = "" if package == "core" else rf"{re.escape(package)}(\.[\w.]+)?/"
    pattern = re.compile(rf"{group}{re.escape(f'{version} {kind}')}")
    return next((served.split()[0] for served in api_lives() if pattern.fullmatch(served)), None)


def inlined(struct: Struct, key: str) -> Struct:
    """With the fields of an embedded struct in its place."""
    inner = as_struct(struct.slots[key].value)
    rest = {name: slot for name, slot in struct.slots.items() if name != key}
    merged = overlay(inner, Struct(rest))
    return replace(
        struct,
        slots=merged.slots,
        is_open=struct.is_open or inner.is_open,
        rest=struct.rest or inner.rest,
    )
