"""Python's modules, and its standard library."""

import builtins
import re
import sys
from posixpath import basename
from typing import ClassVar

import tree_sitter_python

from bot.files.paths import folder_of, folders_above, join
from bot.languages.programs import library
from bot.languages.programs.language import Language
from bot.languages.programs.library import Builtin, Use
from bot.languages.programs.python.grammar import PythonLowering
from bot.languages.programs.syntax import Expr
from bot.languages.programs.values import (
    UNKNOWN,
    Scalar,
    Symbol,
    Value,
    as_struct,
    overlay,
    text_in,
)
from bot.model.text import TextFile

_PACKAGE_FILE = "__init__.py"
_UNSTABLE = re.compile(
    r"datetime\.(datetime\.(now|utcnow|today)|date\.today)|time\.(time|time_ns|monotonic)"
    r"|uuid\.uuid[14]|secrets\.(token_\w+|choice|randbelow)|os\.urandom|(arrow|pendulum)\.(utc)?now"
    r"|random\.(random|randint|randrange|choices?|sample|uniform|getrandbits)"
)


def _drawn(use: Use) -> Value:
    is_seeded = "random.seed(" in use.call.span.file.text
    return UNKNOWN if is_seeded and "random" in use.call.callee.span.text else library.unstable(use)


def _local_time(use: Use) -> Value:
    """These read the clock unless they are given a time."""
    needed = 2 if use.call.callee.span.text.endswith("strftime") else 1
    return use.unknown if len(use.arguments.values) >= needed else library.unstable(use)


def _import(use: Use) -> Value:
    name = text_in(use[0])
    if name is None or name.startswith("."):
        use.host.has_lost_track = True
        return UNKNOWN
    first, *rest = name.split(".")
    module = use.host.imported(first, use.call.span.file.path)
    for part in rest:
        module = use.host.member(module, part)
    return module


def _attribute(use: Use) -> Value:
    return use.host.member(use[0], text_in(use[1])) if len(use.arguments.values) == 2 else UNKNOWN


class Python(Language):
    empty_is_false = assigns_locally = True
    suffixes = (".py",)
    built_in = re.compile("|".join(dir(builtins)))
    functions: ClassVar[dict[str, Builtin]] = {
        " percent": library.format_percent,
        "dict": lambda use: overlay(as_struct(use[0]), use.arguments.named),
        "enumerate": library.numbered,
        "filter": library.swapped(library.filtered),
        "getattr": _attribute,
        "int": library.number,
        "len": library.length,
        "list": library.as_list,
        "map": library.swapped(library.mapped),
        "range": library.counting,
        "sorted": library.in_order,
        "str": library.text,
        "tuple": library.as_list,
        "zip": library.zipped,
        "copy.copy": library.copied,
        "copy.deepcopy": library.deep_copied,
        "importlib.import_module": _import,
        "json.dumps": library.to_json,
        "time.gmtime": _local_time,
        "time.localtime": _local_time,
        "time.strftime": _local_time,
        "typing.cast": lambda use: use[1],
    }
    methods: ClassVar[dict[str, Builtin]] = {
        "append": library.append,
        "copy": library.copied,
        "endswith": library.ends_with,
        "extend": library.extend,
        "format": library.format_braces,
        "get": library.get,
        "items": library.entries,
        "join": library.swapped(library.join),
        "keys": library.as_list,
        "lower": library.lower,
        "replace": library.replace_all,
        "sort": library.sort,
        "split": library.split,
        "startswith": library.starts_with,
        "strip": library.strip,
        "update": library.update,
        "upper": library.upper,
        "values": library.values,
    } | dict.fromkeys(
        ("add", "clear", "insert", "pop", "remove", "reverse", "setdefault"), library.rearrange
    )

    def lower(self, file: TextFile) -> Expr:
        return PythonLowering(file).parse(tree_sitter_python.language())

    def function(self, symbol: Symbol) -> Builtin | None:
        return _drawn if _UNSTABLE.fullmatch(".".join(symbol.path)) else super().function(symbol)

    def is_standard(self, package: str) -> bool:
        return package in sys.stdlib_module_names

    def predefined(self, file: TextFile, is_entry: bool) -> dict[str, Value]:
        return {"__name__": Scalar("__main__" if is_entry else file.path)}

    def find_module(self, name: str, importer: str) -> str | None:
        if name.startswith("."):
            return self._package(join(folder_of(importer), "../" * (len(name) - 1)))
        if name in sys.stdlib_module_names:
            return None
        # Which folders are on the path cannot be seen, so these are the usual ones.
        above = folders_above(join(self.folder, _PACKAGE_FILE)) + folders_above(importer)
        roots = (root for folder in above for root in (folder, join(folder, "src")))
        return next(filter(None, (self._in(root, name, importer) for root in roots)), None)

    def submodule(self, module: str, name: str) -> str | None:
        if module.endswith(".py") and basename(module) != _PACKAGE_FILE:
            return None
        return self._in(folder_of(module) if module.endswith(".py") else module, name, "")

    def _in(self, folder: str, name: str, importer: str) -> str | None:
        path = join(folder, name)
        if self.contents.has(f"{path}.py") and f"{path}.py" != importer:
            return f"{path}.py"
        return self._package(path)

    def _package(self, folder: str) -> str | None:
        if self.contents.has(file := join(folder, _PACKAGE_FILE)):
            return file
        return folder if any(path.endswith(".py") for path in self.contents.under(folder)) else None
