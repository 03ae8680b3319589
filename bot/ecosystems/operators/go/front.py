"""What Kubernetes' Go types mean."""

import re
from dataclasses import replace

import tree_sitter_go

from bot.ecosystems.operators.front import Front, built_in_version, inlined, with_type
from bot.languages.programs.dialect import Arguments
from bot.languages.programs.go.grammar import GoLowering
from bot.languages.programs.go.language import appended
from bot.languages.programs.go.layout import has_own_line, padded
from bot.languages.programs.syntax import Call, Expr
from bot.languages.programs.texts import percent_formatted
from bot.languages.programs.values import NOTHING, Scalar, Struct, Symbol, Value
from bot.model.text import Splice, TextFile

_BUILT_IN = re.compile(r"k8s\.io/api/(\w+)/(v\w+)")
_CONFIG_CONNECTOR = re.compile(
    r"github\.com/GoogleCloudPlatform/k8s-config-connector/.*apis/(\w+)/(v\w+)"
)
_EMBEDDED = (
    "TypeMeta",
    "LocalObjectReference",
    "VolumeSource",
    "PersistentVolumeSource",
    "ProbeHandler",
)
_CAPITALS = re.compile(r"^[A-Z]+?(?=[A-Z][a-z]{2}|[^A-Z]|$)")
_KEEPS_VALUE = re.compile(
    r"To|Ptr|PtrTo|LazyPtr|String|Bool|Int(32|64)?|From(Int(32)?|String)|MustParse|u?int(32|64)?|string"
)
_ONLY_READS = re.compile(
    r"Create|Update|Patch|Apply|ServerSideApply|Delete|Get|Set(Controller|Owner)Reference|ToUnstructured"
    r"|Marshal|ObjectKeyFromObject|CreateOr(Update|Patch)|Info|Error|Errorf|Debug|Event|Eventf|Printf?|Println|len"
)
# The fields that are plain strings in every type that has them. Many others are pointers.
_PLAIN_STRINGS = {"apiVersion": "APIVersion"}


class GoFront(Front):
    applies_server_side = re.compile(
        r"\b(client\.Apply|ApplyPatchType|ServerSideApply)\b|\.Apply\("
    )
    writes_otherwise = re.compile(r"\.(Create|Update|Patch|CreateOrUpdate|CreateOrPatch)\(")
    project_file = "go.mod"

    def lower(self, file: TextFile) -> Expr:
        return GoLowering(file).parse(tree_sitter_go.language())

    def library_call(self, callee: Symbol, call: Call, arguments: Arguments) -> Value | None:
        if _KEEPS_VALUE.fullmatch(callee.path[-1]) and len(arguments.positional.slots) == 1:
            return arguments.get(0)
        if callee.path == ("fmt", "Sprintf"):
            return percent_formatted(arguments)
        if callee.path == ("", "append"):
            return appended(arguments, call)
        return NOTHING if callee.path == ("", "make") else None

    def is_api_type(self, type_: Symbol) -> bool:
        package, name = type_.path[0], type_.path[-1]
        is_listed = _BUILT_IN.fullmatch(package) or _CONFIG_CONNECTOR.fullmatch(package)
        return bool(is_listed) or name in ("LabelSelector", "ObjectMeta")

    def may_change_arguments(self, function: str) -> bool:
        return not _ONLY_READS.fullmatch(function)

    def as_json(self, struct: Struct, type_: Value) -> Struct:
        if not any(slot.is_identifier for slot in struct.slots.values()):
            return struct
        for name in (embedded for embedded in _EMBEDDED if embedded in struct.slots):
            struct = inlined(struct, name)
        # `omitempty` drops an empty string.
        slots = {
            _json_name(key): replace(slot, value=NOTHING) if slot.value == Scalar("") else slot
            for key, slot in struct.slots.items()
        }
        path = type_.path if isinstance(type_, Symbol) else ("", "")
        typed = replace(struct, slots=slots, type_name=path[-1] or "struct")
        api_version = _api_version(path[0], path[-1]) if "metadata" in slots else None
        if api_version and struct.literal:
            return with_type(typed, api_version, path[-1], struct.literal.span.first_line())
        return typed

    def add_field(self, struct: Struct, key: str, text: str) -> list[Splice] | None:
        if key not in _PLAIN_STRINGS or key in struct.slots or not struct.literal:
            return None
        name, items, brackets = _PLAIN_STRINGS[key], struct.literal.items, struct.literal.brackets
        if not all(map(has_own_line, items)):
            return brackets.insert(0, f"{name}: {text}")
        keys = [item.key or "" for item in items]
        width = max(map(len, (name, *keys)))
        return [
            *brackets.insert(0, f"{name + ':':<{width + 1}} {text}"),
            *padded(items, keys, width),
        ]


def _json_name(field: str) -> str:
    return (
        "metadata"
        if field == "ObjectMeta"
        else _CAPITALS.sub(lambda capitals: capitals[0].lower(), field, 1)
    )


def _api_version(package: str, kind: str) -> str | None:
    if found := _CONFIG_CONNECTOR.fullmatch(package):
        return f"{found[1]}.cnrm.cloud.google.com/{found[2]}"
    found = _BUILT_IN.fullmatch(package)
    return built_in_version(found[1], found[2], kind) if found else None
