"""Pulumi's .NET SDK, in C#."""

import re
from functools import partial
from typing import ClassVar

from bot.ecosystems.pulumi.evaluation import sdk
from bot.ecosystems.pulumi.evaluation.construction import OptionsSite, lies_in
from bot.ecosystems.pulumi.evaluation.front import NO_PARENT, AliasCode, Code
from bot.ecosystems.pulumi.fronts.classes import ClassFront, resource
from bot.languages.programs import files, library, texts
from bot.languages.programs.csharp.language import CSharp
from bot.languages.programs.library import Builtin, Use
from bot.languages.programs.syntax import Record
from bot.languages.programs.values import Struct, Symbol, Value
from bot.model.text import Splice

_HOLDS_SETTINGS = re.compile(r"\w*(Args|Options)|Alias|CustomTimeouts")


def _all(use: Use) -> Value:
    return use.arguments.positional if use.arguments.values[1:] else use[0]


def _setting(getter: Builtin, use: Use) -> Value:
    return sdk.decoded(getter(use))


class CSharpFront(CSharp, ClassFront):
    namespace = re.compile(r"Pulumi(?:verse)?\.(\w+)((?:\.\w+)*)\.(\w+)\.(\w+)")
    built_in = re.compile(rf"{CSharp.built_in.pattern}|Output|Input\w*|\w+(Asset|Archive)")
    properties: ClassVar = {"Instance.ProjectName": "project", "Instance.StackName": "stack"}
    functions: ClassVar[dict[str, Builtin]] = CSharp.functions | {
        " interpolate": sdk.taking_outputs(texts.text),
        "ComponentResourceOptions.Merge": sdk.merged_options,
        "Config.new": lambda use: sdk.Config(use[0]),
        "CustomResourceOptions.Merge": sdk.merged_options,
        "Deployment.RunAsync": lambda use: use.run(use[0]),
        "FileAsset.new": files.read,
        "Output.All": _all,
        "Output.Create": library.first,
        "Output.CreateSecret": sdk.secret,
        "Output.Format": library.first,
        "Output.JsonSerialize": sdk.taking_outputs(texts.to_json),
        "Output.Tuple": _all,
        "StackReference.new": partial(resource, sdk.STACK_REFERENCE),
    }

    def function(self, symbol: Symbol) -> Builtin | None:
        is_data = symbol.path[-1] == "new" and _HOLDS_SETTINGS.fullmatch(symbol.path[-2])
        return (lambda _: Struct()) if is_data else super().function(symbol)

    def method(self, receiver: Value, name: str) -> Builtin | None:
        if getter := sdk.config_getter(receiver, name):
            return partial(_setting, getter)
        return sdk.applied if name == "Apply" else super().method(receiver, name)

    def spelled_name(self, name: str) -> str:
        return name[:1].upper() + name[1:]

    def add_option(self, site: OptionsSite, option: str, value: str | bool) -> list[Splice] | None:
        given = self.spelled_switch(value) if isinstance(value, bool) else f"{{ {value} }}"
        entry, arguments = f"{self.spelled_name(option)} = {given}", site.call.arguments
        literal, missing = site.options.literal, site.position - len(arguments.items)
        if missing in (0, 1) and not any(item.key for item in arguments.items):
            return arguments.brackets.append(f"{'new(), ' * missing}new() {{ {entry} }}")
        is_own = isinstance(literal, Record) and literal.items and lies_in(literal.span, site)
        is_set = option in map(self.input_name, site.options.slots)
        return literal.brackets.append(entry) if literal and is_own and not is_set else None

    def alias(self, site: OptionsSite, parts: AliasCode) -> Code | None:
        parent = ("NoParent", "true") if parts.parent == NO_PARENT else ("Parent", parts.parent)
        given = (("Name", parts.name), ("Type", parts.type), parent)
        entries = ", ".join(f"{key} = {spelled}" for key, spelled in given if spelled)
        return Code(f"new Pulumi.Alias {{ {entries} }}")
