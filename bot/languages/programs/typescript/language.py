"""Node's modules, and JavaScript's standard library."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from posixpath import normpath
from typing import Any, ClassVar

import tree_sitter_typescript

from bot.files.paths import folder_of
from bot.languages.programs import containers, files, library, texts
from bot.languages.programs.language import Language
from bot.languages.programs.library import Builtin, Use
from bot.languages.programs.syntax import Expr
from bot.languages.programs.typescript.grammar import TypeScriptLowering
from bot.languages.programs.typescript.modules import SUFFIXES, Modules
from bot.languages.programs.values import (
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
    member,
    opaque,
    text_in,
)
from bot.model.text import TextFile

_MAP, _REGEX = " map", " regex"
_TYPE_NAMES = {str: "string", bool: "boolean", int: "number", float: "number"}
_IMPORT = re.compile(r"""\b(?:from|import|require)\s*\(?\s*["']([^"'\n]+)["']""")
_STANDARD = re.compile(r"node:.*|(fs|path|os|url|util|crypto|process|assert|child_process)(/.*)?")
_UNSTABLE = re.compile(
    r"\.(Date\.now|Math\.random|crypto\.randomUUID)|(node:)?crypto\.random(UUID|Bytes|Int)"
    r"|uuid\.v[147]|nanoid\.nanoid"
)


def _date(use: Use) -> Value:
    return use.unknown if use.arguments.values else library.unstable(use)


def _require(use: Use) -> Value:
    if (name := text_in(use[0])) is None:
        use.host.has_lost_track = True
        return UNKNOWN
    return use.host.imported(name, use.call.span.file.path)


def _keys(use: Use) -> Value:
    pairs = as_slots(containers.entries(use), use.call.span)
    return Series(tuple(Slot(member(pair.value, "0"), pair.span) for pair in pairs))


def _join(use: Use) -> Value:
    return texts.join(use.given(use[0], Scalar(",") if use[1] == NOTHING else use[1]))


def _is_map(value: Value) -> bool:
    return isinstance(value, Struct) and value.type_name == _MAP


def _iterated(use: Use) -> Value:
    return containers.entries(use) if _is_map(use[0]) else use[0]


def _type_of(use: Use) -> Value:
    value = use[0]
    if isinstance(value, Scalar) and type(value.value) in _TYPE_NAMES:
        return Scalar(_TYPE_NAMES[type(value.value)])
    is_object = isinstance(value, Series) or (isinstance(value, Struct) and not value.term)
    return Scalar("object") if is_object else use.unknown


def _replace(for_text: Builtin, use: Use) -> Value:
    pattern = use[1]
    if not (isinstance(pattern, Struct) and pattern.type_name == _REGEX):
        return for_text(use)
    times = {"g": 0, "": 1}.get(text_in(member(pattern, "1")) or "")
    given = use.given(member(pattern, "0"), use[2], use[0], Scalar(times))
    return use.unknown if times is None else texts.substituted(given)


def _regex(use: Use) -> Value:
    parts = {str(at): slot for at, slot in enumerate(use.arguments.positional.slots)}
    return Struct(parts, is_open=True, type_name=_REGEX)


def _is_array(use: Use) -> Value:
    is_known = isinstance(use[0], Series | Scalar)
    return Scalar(isinstance(use[0], Series)) if is_known else use.unknown


def _for_results(quantifier: Callable[[Any], bool]) -> Builtin:
    return lambda use: containers.holds_for(quantifier)(use.given(containers.mapped(use)))


def _each_entry(use: Use) -> Value:
    def call(pair: Slot) -> Value:
        return use.run(use[1], member(pair.value, "1"), member(pair.value, "0"))

    use.host.for_each(as_slots(containers.entries(use), use.call.span), call)
    return NOTHING


def _ordered(one: str, other: str) -> int:
    return (one.lower() > other.lower()) - (one.lower() < other.lower())


_OF_MAP: dict[str, Builtin] = {
    "clear": containers.rearrange,
    "delete": containers.without_entry,
    "forEach": _each_entry,
    "get": containers.get,
    "has": containers.includes,
    "keys": containers.as_list,
    "set": containers.set_entry,
    "values": containers.values,
}


def _from(use: Use) -> Value:
    use = use.given(_iterated(use), use[1])
    length = member(use[0], "length") if isinstance(use[0], Struct) else None
    items = library.counting(use.given(length)) if length else containers.as_list(use)
    return items if use[1] == NOTHING else containers.mapped(use.given(items, use[1]))


class TypeScript(Language):
    nothing_takes_default = True
    suffixes = SUFFIXES
    built_in = re.compile(
        r"[A-Z]\w+|console|process|require|crypto|atob|btoa|parse\w+|(en|de)codeURI\w*|fetch|isNaN"
        r"|(set|clear)(Timeout|Interval)"
    )
    functions: ClassVar[dict[str, Builtin]] = {
        " keys": _keys,
        " of": _iterated,
        " regex": _regex,
        " typeof": _type_of,
        "Array.isArray": _is_array,
        "Boolean": library.truth,
        "JSON.parse": files.parsed,
        "Map.new": lambda use: replace(as_struct(containers.from_entries(use)), type_name=_MAP),
        "Math.max": containers.on_plain_items(max),
        "Math.min": containers.on_plain_items(min),
        "Object.fromEntries": containers.from_entries,
        "Set.new": containers.distinct,
        "fs.readFileSync": files.read,
        "fs.readdirSync": files.listed,
        "js-yaml.dump": texts.serialized,
        "js-yaml.load": files.parsed,
        "path.basename": lambda use: files.last_step(use) if use[1] == NOTHING else use.unknown,
        "path.dirname": files.parent_path,
        "path.join": library.on_scalars(lambda *parts: normpath("/".join(parts))),
        "path.resolve": files.joined_path,
        "yaml.parse": files.parsed,
        "yaml.stringify": texts.serialized,
        "Array.from": _from,
        "Date": _date,
        "Date.new": _date,
        "JSON.stringify": texts.to_json,
        "Number": library.number,
        "Object.assign": containers.update,
        "Object.entries": containers.entries,
        "Object.freeze": library.first,
        "Object.keys": _keys,
        "Object.values": containers.values,
        "Promise.all": library.first,
        "Promise.resolve": library.first,
        "String": texts.text,
        "import": _require,
        "parseInt": lambda use: library.number(use.given(use[0])),
        "require": _require,
        "structuredClone": containers.deep_copied,
    }
    methods: ClassVar[dict[str, Builtin]] = {
        "concat": containers.concatenated,
        "endsWith": texts.ends_with,
        "entries": containers.entries,
        "filter": containers.filtered,
        "flatMap": containers.flat_mapped,
        "forEach": containers.mapped,
        "getFullYear": library.steady,
        "includes": containers.includes,
        "join": _join,
        "map": containers.mapped,
        "push": containers.append,
        "replace": lambda use: _replace(texts.replace_first, use),
        "replaceAll": lambda use: _replace(texts.replace_all, use),
        "sort": containers.sort,
        "split": texts.split,
        "startsWith": texts.starts_with,
        "then": lambda use: use.run(use[1], use[0]),
        "toLowerCase": texts.lower,
        "toString": lambda use: use.unknown if use[1] != NOTHING else texts.text(use),
        "toUpperCase": texts.upper,
        "trim": texts.strip,
    } | dict.fromkeys(
        ("fill", "pop", "reverse", "shift", "splice", "unshift"), containers.rearrange
    )

    methods_of: ClassVar = {
        Scalar: {
            "charAt": library.on_scalars(lambda text, at: text[at : at + 1]),
            "indexOf": library.on_scalars(str.find),
            "localeCompare": library.on_scalars(_ordered),
            "padStart": texts.padded,
            "slice": containers.sliced,
            "substring": containers.sliced,
        },
        Series: {
            "add": containers.added_once,
            "delete": containers.rearrange,
            "every": _for_results(all),
            "find": containers.found,
            "flat": lambda use: containers.concatenated(
                use.given(*(it.value for it in use.items()))
            ),
            "has": containers.includes,
            "pop": containers.taken_at(-1),
            "reduce": containers.on_exact_list(containers.folded_up),
            "shift": containers.taken_at(0),
            "slice": containers.sliced,
            "some": _for_results(any),
            "toSorted": containers.in_order,
            "values": library.first,
        },
        files.FileText: {"toString": library.first},
    }

    def lower(self, file: TextFile) -> Expr:
        # JavaScript may hold JSX, which TypeScript's own grammar takes for a cast.
        is_typescript = file.path.endswith("ts")
        grammar = (
            tree_sitter_typescript.language_typescript
            if is_typescript
            else tree_sitter_typescript.language_tsx
        )
        return TypeScriptLowering(file).parse(grammar())

    def function(self, symbol: Symbol) -> Builtin | None:
        is_unstable = _UNSTABLE.fullmatch(".".join(symbol.path))
        plain = Symbol((symbol.path[0].removeprefix("node:"), *symbol.path[1:]))
        return library.unstable if is_unstable else super().function(plain)

    def is_standard(self, package: str) -> bool:
        return bool(_STANDARD.fullmatch(package))

    def predefined(self, file: TextFile, is_entry: bool) -> dict[str, Value]:
        exports = Struct()
        module = Struct({"exports": Slot(exports, file.at(0))})
        return {
            "exports": exports,
            "module": module,
            "__dirname": files.absolute(folder_of(file.path)),
        }

    def method(self, receiver: Value, name: str) -> Builtin | None:
        return (_OF_MAP.get(name) if _is_map(receiver) else None) or super().method(receiver, name)

    def attribute(self, owner: Value, name: str) -> Value | None:
        if name in ("length", "size") and isinstance(owner, Series):
            return Scalar(len(owner.slots)) if owner.is_exact else opaque(owner, name)
        if name == "size" and _is_map(owner):
            return opaque(owner, name)
        text = text_in(owner)
        return Scalar(len(text)) if name == "length" and text is not None else None

    def find_module(self, name: str, importer: str) -> str | None:
        return (
            None
            if self.is_standard(name) and "@" not in name
            else self.modules.find(name, importer)
        )

    def imports_in(self, file: TextFile) -> Iterable[str]:
        return filter(
            None, (self.find_module(one, file.path) for one in _IMPORT.findall(file.text))
        )

    @cached_property
    def modules(self) -> Modules:
        return Modules(self.contents)


LANGUAGE = TypeScript
