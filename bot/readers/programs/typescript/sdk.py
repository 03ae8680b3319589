"""What Pulumi's Node.js SDK means."""

import re

import tree_sitter_typescript

from bot.model.text import Splice, TextFile
from bot.readers.programs.language import Arguments, Construction, Language
from bot.readers.programs.syntax import Call, Expr, Record
from bot.readers.programs.typescript.grammar import TypeScriptLowering
from bot.readers.programs.values import Scalar, Struct, Symbol, Value, as_struct, joined, overlay

_PACKAGE = re.compile(r"@pulumi(?:verse)?/([\w-]+)(.*)")
_NOT_PROVIDERS = ("pulumi", "policy", "query")
_CORE = "@pulumi/pulumi"
_OPTIONS = 2


class TypeScript(Language):
    def lower(self, file: TextFile) -> Expr:
        # JavaScript may hold JSX, which TypeScript's own grammar takes for a cast.
        is_typescript = file.path.endswith("ts")
        grammar = (
            tree_sitter_typescript.language_typescript
            if is_typescript
            else tree_sitter_typescript.language_tsx
        )
        return TypeScriptLowering(file).parse(grammar())

    def token(self, callee: Symbol, arguments: Arguments) -> str | None:
        package = _PACKAGE.fullmatch(callee.path[0])
        if not package or package[1] in _NOT_PROVIDERS or callee.path[-1] != "new":
            return None
        *modules, name = [*filter(None, package[2].split("/")), *callee.path[1:-1]] or [""]
        if modules and modules[-1].lower() == name.lower():
            modules.pop()
        return f"{package[1]}:{'/'.join(modules) or 'index'}:{name}" if name else None

    def split(self, call: Call, arguments: Arguments) -> tuple[Value, Struct, Struct]:
        if any(item.is_spread for item in call.arguments.items):
            return arguments.get(0), Struct(is_open=True), Struct(is_open=True)
        return arguments.get(0), as_struct(arguments.get(1)), as_struct(arguments.get(_OPTIONS))

    def library_call(self, callee: Symbol, call: Call, arguments: Arguments) -> Value | None:
        first = arguments.get(0)
        if callee.path == ("", "require") and isinstance(first, Scalar):
            return Symbol((str(first.value),))
        if callee.path == (_CORE, "mergeOptions"):
            return overlay(as_struct(first), as_struct(arguments.get(1)), adds_lists=True)
        if callee.path == (_CORE, "concat"):
            return joined(slot.value for slot in arguments.positional.slots)
        return first if callee.path in ((_CORE, "output"), ("", "Object", "freeze")) else None

    def add_option(self, made: Construction, option: str, items: str) -> list[Splice] | None:
        arguments, entry = made.call.arguments, f"{option}: [{items}]"
        if len(arguments.items) == _OPTIONS:
            return arguments.brackets.append(f"{{ {entry} }}")
        if len(arguments.items) < _OPTIONS:
            return None
        given = arguments.items[_OPTIONS]
        if option in made.options.slots:
            core = made.imports.get(Symbol((_CORE,)))
            merged = f"{core}.mergeOptions({given.span.text}, {{ {entry} }})"
            return [Splice(given.span, merged.replace("\r", ""))] if core else None
        if isinstance(given.value, Record) and given.value.items:
            return given.value.brackets.append(entry)
        is_empty = given.span.text in ("undefined", "{}")
        spread = "" if is_empty else f"...{given.span.text}, ".replace("\r", "")
        return [Splice(given.span, f"{{ {spread}{entry} }}")]
