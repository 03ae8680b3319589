"""C#'s projects, and its standard library."""

import re
from functools import cached_property
from typing import ClassVar

import tree_sitter_c_sharp

from bot.files.paths import folder_of, join
from bot.languages.programs import containers, files, library, texts
from bot.languages.programs.classes import ClassLanguage
from bot.languages.programs.csharp.grammar import CSharpLowering
from bot.languages.programs.library import Builtin, Use
from bot.languages.programs.syntax import Expr
from bot.languages.programs.values import Scalar, Series, Struct, Symbol, Value, member, opaque
from bot.model.text import TextFile

_REFERENCE = re.compile(r'<ProjectReference\s+Include="([^"]+)"')
_GLOBAL_USING = re.compile(r"(?m)^global using .*")
_PARTS = {"Key": "0", "Value": "1"} | {f"Item{at + 1}": str(at) for at in range(8)}


def _initialized(use: Use) -> Value:
    made, data = use[0], use[1]
    if isinstance(made, Struct) and not (made.cls or made.slots):
        return data
    return containers.update(use) if isinstance(made, Struct) else use.unknown


def _add(use: Use) -> Value:
    return containers.set_entry(use) if use.arguments.values[2:] else containers.append(use)


def _range(use: Use) -> Value:
    return library.on_scalars(lambda start, count: list(range(start, start + min(count, 1001))))(
        use
    )


class CSharp(ClassLanguage):
    suffixes = (".cs",)
    main_method = "Main"
    imports = re.compile(
        r"(?m)^\s*(?:global )?using +(?:(?P<alias>\w+) *= *|(?P<all>))(?P<name>[\w.]+);"
    )
    built_in = re.compile(
        r"System|Console|Convert|Directory|Encoding|Enumerable|Environment|File|Guid|Json\w+|Log|Math"
        r"|Path|Regex|SHA\d+|[sS]tring\w*|Task|TimeSpan|Uri|\w*Exception|int|nameof"
    )
    functions: ClassVar[dict[str, Builtin]] = {
        " initialized": _initialized,
        " of": lambda use: containers.entries(use) if isinstance(use[0], Struct) else use[0],
        " text": texts.text,
        "Enumerable.Range": _range,
        "File.ReadAllText": files.read,
        "Guid.NewGuid": library.unstable,
        "JsonSerializer.Serialize": texts.to_json,
        "Path.Combine": files.joined_path,
        "Task.FromResult": library.first,
        "string.Concat": texts.text,
        "string.Format": texts.format_braces,
        "string.IsNullOrEmpty": library.on_scalars(lambda text: not text),
        "string.Join": library.swapped(texts.join),
    }
    methods: ClassVar[dict[str, Builtin]] = {
        "Add": _add,
        "AddRange": containers.extend,
        "Contains": containers.includes,
        "ContainsKey": containers.includes,
        "EndsWith": texts.ends_with,
        "ForEach": containers.mapped,
        "Replace": texts.replace_all,
        "Select": containers.mapped,
        "Split": texts.split,
        "StartsWith": texts.starts_with,
        "ToString": lambda use: use.unknown if use.arguments.values[1:] else texts.text(use),
        "Trim": texts.strip,
        "Where": containers.filtered,
        **dict.fromkeys(("ToArray", "ToImmutableArray", "ToList"), library.first),
        **dict.fromkeys(("ToLower", "ToLowerInvariant"), texts.lower),
        **dict.fromkeys(("ToUpper", "ToUpperInvariant"), texts.upper),
        **dict.fromkeys(
            ("Clear", "Insert", "Remove", "RemoveAll", "RemoveAt"), containers.rearrange
        ),
    }

    def lower(self, file: TextFile) -> Expr:
        return CSharpLowering(file).parse(tree_sitter_c_sharp.language())

    def attribute(self, owner: Value, name: str) -> Value | None:
        if not isinstance(owner, Series):
            return None
        if name in ("Count", "Length"):
            return Scalar(len(owner.slots)) if owner.is_exact else opaque(owner, name)
        return member(owner, _PARTS[name]) if name in _PARTS else None

    def is_plain_base(self, base: Symbol) -> bool:
        return bool(re.fullmatch(r"I[A-Z]\w+|Stack|\w*Args", base.path[-1]))

    @cached_property
    def source_folders(self) -> list[str]:
        """Its own, and those of the projects that it refers to."""
        folders = [self.folder]
        for folder in folders:
            own = (one for one in self.contents.under(folder) if one.endswith(".csproj"))
            for path, file in self.contents.texts(own).items():
                named = (
                    join(folder_of(path), one.replace("\\", "/"))
                    for one in _REFERENCE.findall(file.text)
                )
                folders += sorted(set(map(folder_of, named)) - set(folders))
        return folders

    @cached_property
    def shared_imports(self) -> str:
        sources = self.contents.texts(self.files_of(self.folder)).values()
        return "\n".join(line for file in sources for line in _GLOBAL_USING.findall(file.text))


LANGUAGE = CSharp
