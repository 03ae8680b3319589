"""Go's packages, and its standard library."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import ClassVar

import tree_sitter_go

from bot.files.paths import folder_of, folders_above, join
from bot.languages.programs import containers, library, texts
from bot.languages.programs.dialect import Arguments
from bot.languages.programs.go.grammar import GoLowering
from bot.languages.programs.language import Language
from bot.languages.programs.library import Builtin, Use
from bot.languages.programs.syntax import Call, Expr
from bot.languages.programs.values import NOTHING, Scalar, Series, Struct, Symbol, Value, as_slots
from bot.model.text import TextFile

_MODULE = re.compile(r"(?m)^module\s+\"?([^\s\"]+)")
_IMPORT = re.compile(r'(?m)^(?:import)?[ \t]*[\w.]*[ \t]*"([\w./-]+)"')
_LOCAL_REPLACEMENT = re.compile(r"(?m)^(?:replace)?\s*([\w./-]+)(?: v\S+)?\s*=>\s*(\.\S*)")
_MAJOR_VERSION = re.compile(r"/v\d+$")
_UNSTABLE = re.compile(
    r"time\.(Now|Since|Until)|(math|crypto)/rand(/v2)?\.(Int|Uint|Float|Perm|N$|Text)\w*"
    r"|\S+/(uuid|go\.uuid|ksuid|xid|ulid)\.(New|NewString|NewRandom|NewUUID|NewV[147]|Make)"
)
_CONVERSION = re.compile(r"(u?int|float)\d*|string|bool|any| conversion")


def appended(arguments: Arguments, call: Call) -> Value:
    return Series((*as_slots(arguments.get(0), call.span), *arguments.positional.slots[1:]))


def _make(use: Use) -> Value:
    written = use.call.arguments.items[0].span.text if use.call.arguments.items else ""
    if written.startswith("map[") or written.endswith("Map"):
        return Struct()
    # A list with a length is filled by position, which is not followed.
    return NOTHING if use[1] in (NOTHING, Scalar(0)) else use.unknown


def _range(use: Use) -> Value:
    is_count = isinstance(use[0], Scalar) and isinstance(use[0].value, int)
    return containers.entries(use.given(library.counting(use)) if is_count else use)


class Go(Language):
    nothing_is_zero = True
    runs_on_import = False
    suffixes = (".go",)
    built_in = re.compile("cap|clear|close|copy|max|min|panic|print|println|recover")
    functions: ClassVar[dict[str, Builtin]] = {
        " copy": containers.copied,
        " range": _range,
        "append": lambda use: appended(use.arguments, use.call),
        "delete": containers.rearrange,
        "len": containers.length,
        "make": _make,
        "encoding/json.Marshal": texts.to_json,
        "encoding/json.MarshalIndent": texts.to_json,
        "fmt.Sprint": texts.text,
        "fmt.Sprintf": texts.format_percent,
        "maps.Clone": containers.copied,
        "maps.Copy": containers.update,
        "slices.Clone": containers.copied,
        "slices.Concat": containers.concatenated,
        "slices.Contains": containers.includes,
        "slices.Sort": containers.sort,
        "sort.Strings": containers.sort,
        "strconv.Atoi": library.number,
        "strconv.Itoa": texts.text,
        "strings.Contains": containers.includes,
        "strings.HasPrefix": texts.starts_with,
        "strings.HasSuffix": texts.ends_with,
        "strings.Join": texts.join,
        "strings.Replace": texts.replace_all,
        "strings.ReplaceAll": texts.replace_all,
        "strings.Split": texts.split,
        "strings.ToLower": texts.lower,
        "strings.ToUpper": texts.upper,
        "strings.TrimPrefix": texts.without_prefix,
        "strings.TrimSuffix": texts.without_suffix,
        "strings.TrimSpace": texts.strip,
    }
    methods: ClassVar[dict[str, Builtin]] = {"Year": library.steady}

    def lower(self, file: TextFile) -> Expr:
        return GoLowering(file).parse(tree_sitter_go.language())

    def function(self, symbol: Symbol) -> Builtin | None:
        if symbol.path[0] == "" and _CONVERSION.fullmatch(symbol.path[-1]):
            return library.first
        if "yaml" in symbol.path[0] and symbol.path[-1] == "Marshal":
            return texts.serialized
        is_unstable = _UNSTABLE.fullmatch(".".join(symbol.path))
        return library.unstable if is_unstable else super().function(symbol)

    def is_standard(self, package: str) -> bool:
        return "." not in package.partition("/")[0]

    def find_module(self, name: str, importer: str) -> str | None:
        for prefix, folder in self._module_folders:
            if name == prefix or name.startswith(f"{prefix}/"):
                rest = re.sub(r"^/v\d+(?=/|$)", "", name[len(prefix) :])
                return join(folder, f".{rest}")
        return None

    def imports_in(self, file: TextFile) -> Iterable[str]:
        found = (self.find_module(name, file.path) for name in _IMPORT.findall(file.text))
        folders = (folder_of(file.path), *filter(None, found))
        return [path for folder in folders for path in self.files_of(folder)]

    def module_of(self, path: str) -> str:
        return folder_of(path)

    def files_of(self, module: str) -> list[str]:
        return [
            path
            for path in self.contents.under(module)
            if path.endswith(".go") and not path.endswith("_test.go") and folder_of(path) == module
        ]

    @cached_property
    def _module_folders(self) -> list[tuple[str, str]]:
        """The program's own module and those that it replaces with folders, the longest first."""
        above = (join(folder, "go.mod") for folder in folders_above(join(self.folder, "go.mod")))
        file = next(iter(self.contents.texts(above).values()), None)
        if file is None:
            return []
        found = [(declared, ".") for declared in _MODULE.findall(file.text)]
        found += _LOCAL_REPLACEMENT.findall(file.text)
        folders = [
            (_MAJOR_VERSION.sub("", prefix), join(folder_of(file.path), to)) for prefix, to in found
        ]
        return sorted(folders, key=lambda mapping: -len(mapping[0]))


LANGUAGE = Go
