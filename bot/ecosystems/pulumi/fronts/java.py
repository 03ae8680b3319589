"""Pulumi's Java SDK."""

import re
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar

from bot.ecosystems.pulumi.evaluation import sdk
from bot.ecosystems.pulumi.evaluation.construction import OptionsSite
from bot.ecosystems.pulumi.evaluation.front import NO_PARENT, AliasCode, Code
from bot.ecosystems.pulumi.fronts.classes import ClassFront, resource
from bot.languages.programs import containers, files, library, texts
from bot.languages.programs.java.language import Java
from bot.languages.programs.library import Builtin, Use
from bot.languages.programs.values import (
    NOTHING,
    Computed,
    Handle,
    Scalar,
    Series,
    Slot,
    Struct,
    Symbol,
    Value,
    as_struct,
)
from bot.model.text import Span, Splice

_BUILDER = " builder"
_CORE = "com.pulumi"
_LISTS = frozenset({"aliases", "dependsOn", "ignoreChanges", "providers", "replaceOnChanges"})


@dataclass(frozen=True)
class _Context(Value):
    pass


def _set(name: str, use: Use) -> Value:
    """A builder's method. Several arguments make a list."""
    builder, given = use[0], use.arguments.positional.slots[1:]
    assert isinstance(builder, Struct)
    if name == "build":
        return replace(builder, slots=dict(builder.slots), type_name="")
    is_list = given[1:] or (name in _LISTS and not isinstance(use[1], Series))
    value = Series(given, use.call.arguments) if is_list else use[1] if given else Scalar(True)
    whole = use.call.span
    span = Span(whole.file, use.call.callee.span.end - len(name), whole.end)
    use.host.memory.set(builder, name, Slot(value, span))
    return builder


def _output(name: str, use: Use) -> Value:
    return use.unknown if use.arguments.values[1:] else use.host.member(use[0], name)


_OF_CONTEXT: dict[str, Builtin] = {
    "config": lambda use: sdk.Config(use[1]),
    "export": lambda _: NOTHING,
    "projectName": sdk.project_name,
    "stackName": sdk.stack_name,
}


class JavaFront(Java, ClassFront):
    namespace = re.compile(
        r"com\.pulumi(?:verse)?\.(?!core\.|resources\.|asset\.|codegen\.)([a-z]\w*)((?:\.[a-z]\w*)*)\.([A-Z]\w*)\.(\w+)"
    )
    built_in = re.compile(
        rf"{Java.built_in.pattern}|Output|\w+(Asset|Archive|Functions)|json\w+|serializeJson"
    )
    functions: ClassVar[dict[str, Builtin]] = Java.functions | {
        "Alias.noParent": lambda use: Struct({"noParent": Slot(Scalar(True), use.call.span)}),
        "Alias.withUrn": library.first,
        "ComponentResourceOptions.merge": sdk.merged_options,
        "CustomResourceOptions.merge": sdk.merged_options,
        "FileAsset.new": files.read,
        "Output.format": sdk.taking_outputs(texts.format_percent),
        "Output.of": library.first,
        "Output.ofSecret": sdk.secret,
        "Pulumi.run": lambda use: use.run(use[0], _Context()),
        "StackReference.new": partial(resource, sdk.STACK_REFERENCE),
    }

    def function(self, symbol: Symbol) -> Builtin | None:
        if symbol.path[-1] == "builder":
            return lambda use: replace(as_struct(containers.from_entries(use)), type_name=_BUILDER)
        return super().function(symbol)

    def method(self, receiver: Value, name: str) -> Builtin | None:
        if isinstance(receiver, Struct) and receiver.type_name == _BUILDER:
            return partial(_set, name)
        if isinstance(receiver, _Context):
            return _OF_CONTEXT.get(name)
        if name in ("apply", "applyValue") and not isinstance(receiver, Symbol):
            return sdk.applied
        found = sdk.config_getter(receiver, name) or super().method(receiver, name)
        is_output = isinstance(receiver, Handle) or (
            isinstance(receiver, Computed) and receiver.owners
        )
        return found or (partial(_output, name) if is_output else None)

    def add_option(self, site: OptionsSite, option: str, value: str | bool) -> list[Splice] | None:
        step = f".{option}({self.spelled_switch(value) if isinstance(value, bool) else value})"
        items = site.call.arguments.items
        if len(items) == site.position:
            kind = "Component" if site.is_component else "Custom"
            return site.call.arguments.brackets.append(
                f"{_CORE}.resources.{kind}ResourceOptions.builder(){step}.build()"
            )
        given = items[site.position].span if len(items) > site.position else None
        if not (given and given.text.endswith(".build()")) or option in site.options.slots:
            return None
        return [Splice(given.file.at(given.end - len(".build()")), step)]

    def alias(self, site: OptionsSite, parts: AliasCode) -> Code | None:
        if parts.parent == NO_PARENT:
            return None if parts.name or parts.type else Code(f"{_CORE}.core.Alias.noParent()")
        given = (("name", parts.name), ("type", parts.type), ("parent", parts.parent))
        steps = "".join(f".{key}({spelled})" for key, spelled in given if spelled)
        return Code(f"{_CORE}.core.Alias.builder(){steps}.build()")
