"""Node's modules, and JavaScript's standard library."""

import re
from typing import ClassVar

import tree_sitter_typescript

from bot.files.paths import folder_of, join
from bot.languages.programs import library
from bot.languages.programs.language import Language
from bot.languages.programs.library import Builtin, Use
from bot.languages.programs.syntax import Expr
from bot.languages.programs.typescript.grammar import TypeScriptLowering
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
    member,
    text_in,
)
from bot.model.text import TextFile

SUFFIXES = (".ts", ".tsx", ".mts", ".cts", ".js", ".mjs", ".cjs")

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
    pairs = as_slots(library.entries(use), use.call.span)
    return Series(tuple(Slot(member(pair.value, "0"), pair.span) for pair in pairs))


def _join(use: Use) -> Value:
    return library.join(use.given(use[0], Scalar(",") if use[1] == NOTHING else use[1]))


def _from(use: Use) -> Value:
    length = member(use[0], "length") if isinstance(use[0], Struct) else None
    items = library.counting(use.given(length)) if length else library.as_list(use)
    return items if use[1] == NOTHING else library.mapped(use.given(items, use[1]))


class TypeScript(Language):
    nothing_takes_default = True
    suffixes = SUFFIXES
    built_in = re.compile(
        r"[A-Z]\w+|console|process|require|crypto|atob|btoa|parse\w+|(en|de)codeURI\w*"
    )
    functions: ClassVar[dict[str, Builtin]] = {
        " keys": _keys,
        "Array.from": _from,
        "Date": _date,
        "Date.new": _date,
        "JSON.stringify": library.to_json,
        "Number": library.number,
        "Object.assign": library.update,
        "Object.entries": library.entries,
        "Object.freeze": library.first,
        "Object.keys": _keys,
        "Object.values": library.values,
        "Promise.all": library.first,
        "Promise.resolve": library.first,
        "String": library.text,
        "import": _require,
        "parseInt": lambda use: library.number(use.given(use[0])),
        "require": _require,
        "structuredClone": library.deep_copied,
    }
    methods: ClassVar[dict[str, Builtin]] = {
        "concat": library.concatenated,
        "endsWith": library.ends_with,
        "entries": library.entries,
        "filter": library.filtered,
        "flatMap": library.flat_mapped,
        "forEach": library.mapped,
        "getFullYear": library.steady,
        "includes": library.includes,
        "join": _join,
        "map": library.mapped,
        "push": library.append,
        "replace": library.replace_first,
        "replaceAll": library.replace_all,
        "sort": library.sort,
        "split": library.split,
        "startsWith": library.starts_with,
        "then": lambda use: use.run(use[1], use[0]),
        "toLowerCase": library.lower,
        "toString": lambda use: use.unknown if use[1] != NOTHING else library.text(use),
        "toUpperCase": library.upper,
        "trim": library.strip,
    } | dict.fromkeys(("fill", "pop", "reverse", "shift", "splice", "unshift"), library.rearrange)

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
        return library.unstable if is_unstable else super().function(symbol)

    def is_standard(self, package: str) -> bool:
        return bool(_STANDARD.fullmatch(package))

    def predefined(self, file: TextFile, is_entry: bool) -> dict[str, Value]:
        exports = Struct()
        return {"exports": exports, "module": Struct({"exports": Slot(exports, file.at(0))})}

    def find_module(self, name: str, importer: str) -> str | None:
        if name.startswith("."):
            return self.file_at(join(folder_of(importer), name))
        # The usual aliases in tsconfig.json.
        aliased = re.sub(r"^[@~]/|^(?=src/)", "./", name)
        roots = (self.folder, join(self.folder, "src")) if aliased != name else ()
        return next(filter(None, (self.file_at(join(root, aliased)) for root in roots)), None)

    def file_at(self, path: str) -> str | None:
        # An import names the compiled file, where the repository has its source.
        stem = re.sub(r"\.[cm]?[jt]s$", "", path)
        paths = (f"{start}{suffix}" for start in (stem, join(path, "index")) for suffix in SUFFIXES)
        return next(filter(self.contents.has, paths), None)
