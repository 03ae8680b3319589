"""What Pulumi's Go SDK means."""

import re
from functools import reduce

import tree_sitter_go

from bot.model.text import Span, Splice, TextFile
from bot.readers.programs.go.grammar import GoLowering
from bot.readers.programs.language import Arguments, Construction, Language
from bot.readers.programs.syntax import Call, Expr
from bot.readers.programs.values import (
    NOTHING,
    UNKNOWN,
    Scalar,
    Series,
    Slot,
    Struct,
    Symbol,
    Value,
    as_slots,
    as_struct,
    joined,
    overlay,
)

_CORE = re.compile(r"github\.com/pulumi/pulumi/sdk(/v\d+)?/go/pulumi")
_PROVIDER = re.compile(
    r"github\.com/[\w-]+/pulumi-(?P<provider>[\w-]+?)"
    r"(?:/sdk(?:/v\d+)?/go/[\w-]+|-sdk)(?:/(?P<module>.+))?"
)
_CONSTRUCTOR = re.compile(r"New([A-Z]\w*)")
_CONVERSION = re.compile(r"(To)?(Any|Bool|Float64|Int|String|URN|ID)(Ptr|Array|Map)?|To(Map|Array)")
_VERB = re.compile(r"%[-+# 0-9.]*[a-zA-Z]")
_OPTIONS = {
    "AdditionalSecretOutputs",
    "Aliases",
    "DeleteBeforeReplace",
    "DeletedWith",
    "DependsOn",
    "DependsOnInputs",
    "HideDiffs",
    "IgnoreChanges",
    "Import",
    "Parent",
    "PluginDownloadURL",
    "Protect",
    "Provider",
    "ProviderMap",
    "Providers",
    "ReplaceOnChanges",
    "ResourceHooks",
    "RetainOnDelete",
    "Timeouts",
    "Transformations",
    "Transforms",
    "Version",
}
_FIRST_OPTION = 3


class Go(Language):
    adds_up_options = True
    quotes = '"'

    def lower(self, file: TextFile) -> Expr:
        return GoLowering(file).parse(tree_sitter_go.language())

    def token(self, callee: Symbol, arguments: Arguments) -> str | None:
        package = _PROVIDER.fullmatch(callee.path[0])
        constructor = _CONSTRUCTOR.fullmatch(callee.path[-1])
        if not (package and constructor and len(arguments.positional.slots) >= _FIRST_OPTION):
            return None
        return f"{package['provider']}:{package['module'] or 'index'}:{constructor[1]}"

    def split(self, call: Call, arguments: Arguments) -> tuple[Value, Struct, Struct]:
        options = _combined(arguments.positional.slots[_FIRST_OPTION:])
        return arguments.get(1), as_struct(arguments.get(2)), options

    def library_call(self, callee: Symbol, call: Call, arguments: Arguments) -> Value | None:
        package, name, slots = callee.path[0], callee.path[-1], arguments.positional.slots
        if not _CORE.fullmatch(package):
            return standard_call(callee, call, arguments)
        if name == "Sprintf":
            return _formatted(arguments)
        if name == "Composite":
            return _combined(slots)
        if name in _OPTIONS:
            return Struct({name: Slot(arguments.get(0), call.span)})
        return arguments.get(0) if _CONVERSION.fullmatch(name) else UNKNOWN

    def add_option(self, made: Construction, option: str, items: str) -> list[Splice] | None:
        core = [name for it, name in made.imports.items() if _CORE.fullmatch(it.path[-1])]
        if not core:
            return None
        text = f"{core[0]}.{option[0].upper()}{option[1:]}([]string{{{items}}})"
        last = made.call.arguments.items[-1]
        if not last.is_spread:
            return made.call.arguments.brackets.append(text)
        file, spread = last.span.file, last.value.span
        return [Splice(Span(file, last.span.start, spread.end), f"append({spread.text}, {text})")]

    def input_name(self, identifier: str) -> str:
        return identifier[:1].lower() + identifier[1:]


def standard_call(callee: Symbol, call: Call, arguments: Arguments) -> Value | None:
    """The result of one of Go's own functions."""
    if callee.path == ("", "append"):
        return Series((*as_slots(arguments.get(0), call.span), *arguments.positional.slots[1:]))
    if callee.path == ("", "make"):
        return NOTHING
    return _formatted(arguments) if callee.path == ("fmt", "Sprintf") else None


def _combined(options: tuple[Slot, ...]) -> Struct:
    structs = (as_struct(slot.value) for slot in options)
    return reduce(lambda below, above: overlay(below, above, adds_lists=True), structs, Struct())


def _formatted(arguments: Arguments) -> Value:
    pattern = arguments.get(0)
    if not (isinstance(pattern, Scalar) and isinstance(pattern.value, str)):
        return UNKNOWN
    verbs, parts = _VERB.findall(pattern.value), list[Value]()
    for index, text in enumerate(_VERB.split(pattern.value)):
        if index:
            parts.append(
                arguments.get(index) if verbs[index - 1] in ("%s", "%v", "%d") else UNKNOWN
            )
        parts.append(Scalar(text))
    return joined(parts)
