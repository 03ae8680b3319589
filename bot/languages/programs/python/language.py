"""Python's modules, and its standard library."""

import builtins
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from ipaddress import ip_network
from itertools import chain, islice
from posixpath import basename, dirname
from textwrap import dedent
from typing import ClassVar

import tree_sitter_python

from bot.files.paths import folder_of, folders_above, join
from bot.languages.programs import containers, files, library, texts
from bot.languages.programs.dialect import Arguments
from bot.languages.programs.language import Language
from bot.languages.programs.library import Builtin, Use
from bot.languages.programs.python import records
from bot.languages.programs.python.grammar import PythonLowering
from bot.languages.programs.syntax import Expr
from bot.languages.programs.values import (
    MAX_ITEMS,
    NOTHING,
    UNKNOWN,
    Scalar,
    Series,
    Struct,
    Symbol,
    Value,
    as_struct,
    derived,
    falling_back,
    member,
    overlay,
    text_in,
)
from bot.languages.programs.variables import Partial, Type
from bot.model.text import TextFile

_PACKAGE_FILE = "__init__.py"
_PLAIN_TYPES = {one.__name__: one for one in (bool, dict, float, int, list, str)}
_IMPORT = re.compile(r"(?m)^[ \t]*(?:from +([\w.]+) +)?import +(\([^)]*\)|.*)")
_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
_TEXT_METHODS = (
    *("capitalize", "casefold", "count", "find", "isdigit", "lstrip", "partition", "removeprefix"),
    *("removesuffix", "rpartition", "rsplit", "rstrip", "splitlines", "title"),
)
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
    found = use.host.member(use[0], text_in(use[1]))
    # An attribute that is None cannot be told from one that is missing.
    return use.unknown if found == NOTHING and use[2] != NOTHING else found


def _is_instance(use: Use) -> Value:
    value, asked = use[0], use[1].items if isinstance(use[1], Series) else [use[1]]
    answers = {_is_a(value, one) for one in asked}
    return use.unknown if None in answers and True not in answers else Scalar(True in answers)


def _is_a(value: Value, asked: Value) -> bool | None:
    name = asked.path[-1] if isinstance(asked, Symbol) else ""
    if isinstance(value, Struct) and isinstance(value.cls, Type) and not value.term:
        return asked in value.cls.lineage() if isinstance(asked, Type) else None
    if isinstance(value, Scalar) and name in _PLAIN_TYPES:
        return isinstance(value.value, _PLAIN_TYPES[name])
    is_map = isinstance(value, Struct) and not (value.type_name or value.term or value.cls)
    if (is_map or isinstance(value, Series)) and name in _PLAIN_TYPES:
        return name == ("dict" if is_map else "list")
    return None


def _from_environment(use: Use) -> Value:
    return falling_back(derived([use[0]], "environment"), use.arguments.get(1, "default"))


def _dict(use: Use) -> Value:
    named = use.arguments.named
    keys = {key: replace(slot, is_identifier=False) for key, slot in named.slots.items()}
    return overlay(as_struct(containers.from_entries(use)), replace(named, slots=keys))


def _subnets(use: Use) -> Value:
    def listed(network: str, prefix: int) -> list[str]:
        return list(map(str, islice(ip_network(network).subnets(new_prefix=prefix), MAX_ITEMS)))

    given = Arguments(use.series(use[0], member(use.arguments.named, "new_prefix")), Struct())
    return library.on_scalars(listed)(replace(use, arguments=given))


def _partial(use: Use) -> Value:
    return Partial(use[0], Series(use.arguments.positional.slots[1:]), use.arguments.named)


class Python(Language):
    empty_is_false = assigns_locally = reads_yaml_1_1 = True
    suffixes = (".py",)
    built_in = re.compile("|".join(dir(builtins)))
    functions: ClassVar[dict[str, Builtin]] = {
        " percent": texts.format_percent,
        " as": lambda use: use[0] if isinstance(use[0], files.FileText) else use.unknown,
        " slice": containers.sliced,
        "all": containers.holds_for(all),
        "any": containers.holds_for(any),
        "bool": library.truth,
        "dict": _dict,
        "frozenset": containers.distinct,
        "isinstance": _is_instance,
        "iter": containers.as_list,
        "max": containers.on_plain_items(max),
        "min": containers.on_plain_items(min),
        "next": containers.first_item,
        "open": files.read,
        "reversed": containers.backwards,
        "set": containers.distinct,
        "sum": containers.on_plain_items(sum),
        "enumerate": containers.numbered,
        "filter": library.swapped(containers.filtered),
        "getattr": _attribute,
        "int": library.number,
        "len": containers.length,
        "list": containers.as_list,
        "map": library.swapped(containers.mapped),
        "range": library.counting,
        "sorted": containers.in_order,
        "str": texts.text,
        "tuple": containers.as_list,
        "zip": containers.zipped,
        "copy.copy": containers.copied,
        "copy.deepcopy": containers.deep_copied,
        "dataclasses.asdict": records.as_map,
        "dataclasses.replace": records.with_changes,
        "functools.partial": _partial,
        "functools.reduce": lambda use: containers.on_exact_list(containers.folded_up)(
            use.given(use[1], use[0], *use.arguments.values[2:])
        ),
        "importlib.import_module": _import,
        "itertools.chain": containers.concatenated,
        **dict.fromkeys(("os.environ.get", "os.getenv"), _from_environment),
        "os.listdir": files.listed,
        "os.path.abspath": library.first,
        "os.path.basename": files.last_step,
        "os.path.dirname": files.parent_path,
        "os.path.join": files.joined_path,
        "pathlib.Path": files.joined_path,
        "re.sub": texts.substituted,
        "textwrap.dedent": library.on_scalars(dedent),
        "json.dumps": texts.to_json,
        "time.gmtime": _local_time,
        "time.localtime": _local_time,
        "time.strftime": _local_time,
        "typing.cast": lambda use: use[1],
        **dict.fromkeys(("attrs.field", "dataclasses.field", "pydantic.Field"), records.default_of),
        **dict.fromkeys(("ipaddress.IPv4Network", "ipaddress.ip_network"), library.first),
        **dict.fromkeys(("json.load", "json.loads", "yaml.load", "yaml.safe_load"), files.parsed),
        **dict.fromkeys(("yaml.dump", "yaml.safe_dump"), texts.serialized),
    }
    methods_of: ClassVar = {
        Scalar: {name: library.on_scalars(getattr(str, name)) for name in _TEXT_METHODS}
        | dict.fromkeys(("absolute", "as_posix", "resolve"), library.first)
        | dict.fromkeys(("open", "read_bytes", "read_text"), files.read)
        | {"joinpath": files.joined_path, "subnets": _subnets},
        Series: {"add": containers.added_once, "pop": containers.taken_at(-1)},
        Struct: dict.fromkeys(("dict", "model_dump"), records.as_map)
        | {"model_copy": records.with_changes, "pop": containers.without_entry}
        | {"setdefault": containers.with_default},
        files.FileText: {"read": library.first},
    }
    methods: ClassVar[dict[str, Builtin]] = {
        "append": containers.append,
        "copy": containers.copied,
        "endswith": texts.ends_with,
        "extend": containers.extend,
        "format": texts.format_braces,
        "get": containers.get,
        "items": containers.entries,
        "join": library.swapped(texts.join),
        "keys": containers.as_list,
        "lower": texts.lower,
        "replace": texts.replace_all,
        "sort": containers.sort,
        "split": texts.split,
        "startswith": texts.starts_with,
        "strip": texts.strip,
        "update": containers.update,
        "upper": texts.upper,
        "values": containers.values,
    } | dict.fromkeys(
        ("add", "clear", "insert", "pop", "remove", "reverse", "setdefault"), containers.rearrange
    )

    def lower(self, file: TextFile) -> Expr:
        return PythonLowering(file).parse(tree_sitter_python.language())

    def function(self, symbol: Symbol) -> Builtin | None:
        return _drawn if _UNSTABLE.fullmatch(".".join(symbol.path)) else super().function(symbol)

    def is_standard(self, package: str) -> bool:
        return package in sys.stdlib_module_names

    def predefined(self, file: TextFile, is_entry: bool) -> dict[str, Value]:
        name = Scalar("__main__" if is_entry else file.path)
        return {"__name__": name, "__file__": files.absolute(file.path)}

    def attribute(self, owner: Value, name: str) -> Value | None:
        """An enumeration's member stands for its value, and a path for its text."""
        if isinstance(owner, Struct) and name == "__class__":
            return owner.cls
        if isinstance(owner, Type) and name == "__name__":
            return Scalar(owner.name)
        if not isinstance(owner, Scalar) or owner == NOTHING:
            return None
        if name == "parent":
            return replace(owner, value=dirname(str(owner.value)))
        return owner if name == "value" else None

    def is_plain_base(self, base: Symbol) -> bool:
        return bool(records.PLAIN_BASES.fullmatch(base.path[-1]))

    def fill(self, instance: Struct, cls: Type, use: Use) -> Value:
        return records.filled(instance, cls, use)

    def imports_in(self, file: TextFile) -> Iterator[str]:
        for package, listed in _IMPORT.findall(file.text):
            dots = package[: len(package) - len(package.lstrip("."))]
            for name in re.findall(r"[\w.]+", re.sub(r"#.*|\bas +\w+", "", listed)) or [""]:
                first, *rest = [*filter(None, [dots, *f"{package}.{name}".split(".")])] or [""]
                module = self.find_module(first, file.path)
                for step in [*rest, ""]:
                    yield from self.files_of(module) if module else ()
                    module = self.submodule(module, step) if module and step else None

    def find_module(self, name: str, importer: str) -> str | None:
        if name.startswith("."):
            return self._package(join(folder_of(importer), "../" * (len(name) - 1)))
        if name in sys.stdlib_module_names:
            return None
        # Which folders are on the path cannot be seen, so these are the usual ones.
        above = folders_above(join(self.folder, _PACKAGE_FILE)) + folders_above(importer)
        roots = (root for folder in above for root in (folder, join(folder, "src")))
        found = (self._in(root, name, importer) for root in chain(roots, self._libraries))
        return next(filter(None, found), None)

    @cached_property
    def _libraries(self) -> list[str]:
        """Where the repository's other packages lie, if the program's own manifests name them."""
        names = (*_MANIFESTS, "requirements.txt", "Pipfile")
        own = (join(up, name) for up in folders_above(join(self.folder, "_")) for name in names)
        stated = "\n".join(file.text for file in self.contents.texts(own).values())
        by_path = {basename(path) for path in re.findall(r"[\w.*-]*/[\w./*-]+", stated)}
        folders = sorted({folder_of(path) for path in self.contents.named(*_MANIFESTS)})
        named = (one for one in folders if basename(one) in by_path or "workspace" in stated)
        return [root for folder in named for root in (folder, join(folder, "src"))]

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


LANGUAGE = Python
