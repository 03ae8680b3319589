"""Pulumi's Python SDK."""

import re
from dataclasses import replace
from functools import partial

from bot.ecosystems.pulumi.evaluation import sdk
from bot.ecosystems.pulumi.evaluation.construction import Construction, OptionsSite
from bot.ecosystems.pulumi.evaluation.front import NO_PARENT, AliasCode, Code, Front, imported_as
from bot.files.paths import join
from bot.languages.programs import files, library, texts
from bot.languages.programs.library import Builtin, Use
from bot.languages.programs.python.language import Python
from bot.languages.programs.syntax import Call, Item
from bot.languages.programs.values import (
    NOTHING,
    UNKNOWN,
    Perhaps,
    Scalar,
    Series,
    Struct,
    Symbol,
    Value,
    as_struct,
    possible,
    text_in,
)
from bot.model.text import Splice
from bot.model.wording import camel_case

_PACKAGE = re.compile(r"pulumi(?:verse)?_(?!policy$|esc_sdk$)(\w+)")
_INPUT_TYPE = re.compile(r"[A-Z]\w*(Args|ArgsDict|Opts)")
_OPTIONS_TYPE = "ResourceOptions"
_OWN_PARAMETERS = ("resource_name", "args", "opts")
_PATH_OPTIONS = ("ignore_changes", "replace_on_changes")
_IMPORT_LINE = re.compile(r"(?m)^(import pulumi|from pulumi)")
_ANY_IMPORT_LINE = re.compile(r"(?m)^(?!from __future__)(import \w|from [\w.]+ import)")


def _options(use: Use) -> Value:
    """Its one positional parameter in common use is the parent."""
    named, positional = use.arguments.named, use.arguments.positional.slots
    slots = dict(zip(["parent"], positional, strict=False)) | named.slots
    return replace(
        named, slots=slots, type_name=_OPTIONS_TYPE, is_open=named.is_open or len(positional) > 1
    )


def _merged(use: Use) -> Value:
    return replace(as_struct(sdk.merged_options(use)), type_name=_OPTIONS_TYPE)


def _resource_options(given: Value) -> Struct:
    options = as_struct(given)
    slots = {
        key: replace(slot, value=_translated(slot.value)) if key in _PATH_OPTIONS else slot
        for key, slot in options.slots.items()
    }
    return replace(options, slots=slots)


def _translated(paths: Value) -> Value:
    """The SDK translates a path only where it is one whole top-level name."""
    if isinstance(paths, Perhaps):
        return replace(paths, value=_translated(paths.value))
    if isinstance(paths, Series):
        return replace(
            paths, slots=tuple(replace(path, value=_translated(path.value)) for path in paths.slots)
        )
    name = text_in(paths) or ""
    is_snake = isinstance(paths, Scalar) and name.isidentifier() and name.islower()
    return replace(paths, value=camel_case(name)) if is_snake else paths  # type: ignore[type-var]


def _resource(token: str, use: Use) -> Value:
    """The constructors take `(name, opts, **inputs)` or `(name, args, opts)`."""
    given, second = use.arguments, possible(use[1])
    if not given.gives(0, "resource_name"):
        return UNKNOWN
    inputs = {key: slot for key, slot in given.named.slots.items() if key not in _OWN_PARAMETERS}
    takes_args = (
        len(given.positional.slots) > 2
        or "opts" in given.named.slots
        or (isinstance(second, Struct) and second.type_name != _OPTIONS_TYPE)
    )
    args = given.get(1, "args") if takes_args or "args" in given.named.slots else NOTHING
    # Some resources have an input that is itself called `args`.
    if "args" in given.named.slots and inputs:
        inputs["args"] = given.named.slots["args"]
    is_spelled_out = inputs or args == NOTHING
    named = Struct(
        {key: replace(slot, is_identifier=True) for key, slot in inputs.items()},
        given.named.is_open,
        rest=given.named.unseen,
    )
    at = 2 if takes_args else 1
    parts = (
        given.get(0, "resource_name"),
        named if is_spelled_out else as_struct(args),
        _resource_options(given.get(at, "opts")),
    )
    return sdk.resource(use, token, sdk.argument(use, 0, "resource_name"), parts, at)


def _lookup(token: str, use: Use) -> Value:
    given = use.arguments
    return sdk.lookup(use, token, given.get(0, "resource_name"), as_struct(given.get(2, "opts")))


def _component(use: Use) -> Construction:
    given, spelled = use.arguments, (sdk.argument(use, 1, "name"), sdk.argument(use, 3, "opts"))
    options = _resource_options(given.get(3, "opts"))
    return sdk.component(use, given.get(0, "t"), given.get(1, "name"), options, spelled)


def _dynamic(use: Use) -> Value:
    given = use.arguments
    parts = (
        given.get(1, "name"),
        as_struct(given.get(2, "props")),
        _resource_options(given.get(3, "opts")),
    )
    return sdk.resource(
        use, "pulumi-python:dynamic:Resource", sdk.argument(use, 1, "name"), parts, 3
    )


def _alias(use: Use) -> Value:
    named = use.arguments.named
    return replace(
        named,
        slots=dict(zip(["name", "type_"], use.arguments.positional.slots, strict=False))
        | named.slots,
    )


def _transform_result(use: Use) -> Value:
    given = zip(["props", "opts"], use.arguments.positional.slots, strict=False)
    return Struct(dict(given) | use.arguments.named.slots)


_CORE: dict[str, Builtin] = {
    "Alias": _alias,
    "ComponentResource": _component,
    "Config": lambda use: sdk.Config(use.arguments.get(0, "name")),
    "FileAsset": files.read,
    "Output.all": lambda use: (
        use.arguments.named if use.arguments.named.slots else use.arguments.positional
    ),
    "Output.concat": sdk.taking_outputs(texts.text),
    "Output.format": sdk.taking_outputs(texts.format_braces),
    "Output.from_input": library.first,
    "Output.json_dumps": sdk.taking_outputs(texts.to_json),
    "Output.secret": sdk.secret,
    "Resource": _dynamic,
    "ResourceOptions": _options,
    "ResourceOptions.merge": _merged,
    "ResourceTransformResult": _transform_result,
    "ResourceTransformationResult": _transform_result,
    "StackReference": partial(_resource, sdk.STACK_REFERENCE),
    "get_project": sdk.project_name,
    "get_stack": sdk.stack_name,
    "register_resource_transform": sdk.stack_transform,
    "register_stack_transformation": sdk.stack_transform,
}


class PythonFront(Python, Front):
    takes_config_defaults = translates_keys = runs_transforms = True

    def entry(self, main: str) -> str | None:
        return next(filter(self.contents.has, (main, join(main, "__main__.py"))), None)

    def is_provider(self, package: str) -> bool:
        return bool(_PACKAGE.fullmatch(package))

    def is_standard(self, package: str) -> bool:
        return package == "pulumi" or self.is_provider(package) or super().is_standard(package)

    def find_module(self, name: str, importer: str) -> str | None:
        return None if name == "pulumi" else super().find_module(name, importer)

    def function(self, symbol: Symbol) -> Builtin | None:
        package, *names = symbol.path
        if package == "pulumi" and names:
            return _CORE.get(".".join(names[-2:])) or _CORE.get(names[-1])
        if not (names and (found := _PACKAGE.fullmatch(package))):
            return super().function(symbol)
        if _INPUT_TYPE.fullmatch(names[-1]):
            return lambda use: replace(use.arguments.named, type_name=names[-1])
        is_lookup = names[-1] == "get" and len(names) > 1
        *modules, name = (step.rstrip("_") for step in names[: -1 if is_lookup else None])
        if len(modules) > 1 and modules[-1].replace("_", "") == name.lower():
            modules.pop()
        token = f"{found[1].replace('_', '-')}:{'/'.join(modules)}:{name}"
        return partial(_lookup if is_lookup else _resource, token) if name[:1].isupper() else None

    def method(self, receiver: Value, name: str) -> Builtin | None:
        known = {"apply": sdk.applied, "merge": _merged}
        return (
            sdk.config_getter(receiver, name) or known.get(name) or super().method(receiver, name)
        )

    def inherited(self, base: Symbol, use: Use) -> Construction | None:
        function = self.function(base)
        made = function(use) if function else None
        return made if isinstance(made, Construction) else None

    def input_name(self, identifier: str) -> str:
        return camel_case(identifier)

    def spelled_name(self, name: str) -> str:
        return re.sub("[A-Z]", lambda found: f"_{found[0].lower()}", name)

    def spelled_switch(self, value: bool) -> str:
        return str(value)

    def add_option(self, site: OptionsSite, option: str, value: str | bool) -> list[Splice] | None:
        key = self.spelled_name(option)
        keyword = f"{key}={self.spelled_switch(value) if isinstance(value, bool) else f'[{value}]'}"
        given = _options_argument(site)
        written = given.value if given else None
        is_inline = isinstance(written, Call) and written.arguments is site.options.literal
        if isinstance(written, Call) and is_inline and key not in site.options.slots:
            return written.arguments.brackets.append(keyword)
        kind = _from_core(site, _OPTIONS_TYPE)
        new = f"{kind.text}({keyword})"
        if written is None and site.options.slots:
            # They come through `**`, and a second `opts` would be an error.
            return None
        if written is None:
            return [*kind.imports, *site.call.arguments.brackets.append(f"{site.keyword}={new}")]
        if written.span.text == "None":
            return [*kind.imports, Splice(written.span, new)]
        file, span = written.span.file, written.span
        return [
            *kind.imports,
            Splice(file.at(span.start), f"{kind.text}.merge("),
            Splice(file.at(span.end), f", {new})"),
        ]

    def alias(self, site: OptionsSite, parts: AliasCode) -> Code | None:
        kind = _from_core(site, "Alias")
        root = (
            _from_core(site, "ROOT_STACK_RESOURCE")
            if parts.parent == NO_PARENT
            else Code(parts.parent or "")
        )
        given = (("name", parts.name), ("type_", parts.type), ("parent", root.text))
        entries = ", ".join(f"{key}={spelled}" for key, spelled in given if spelled)
        return Code(f"{kind.text}({entries})", [*kind.imports, *root.imports])


def _options_argument(site: OptionsSite) -> Item | None:
    items = site.call.arguments.items
    positional = [item for item in items if item.key is None]
    named = (item for item in items if item.key == site.keyword)
    return next(named, positional[site.position] if site.position < len(positional) else None)


def _from_core(site: OptionsSite, name: str) -> Code:
    if own := imported_as(
        site.scope, lambda path: path[0] == "pulumi" and path[1:][-1:] == (name,)
    ):
        return Code(own)
    if core := imported_as(site.scope, lambda path: path == ("pulumi",)):
        return Code(f"{core}.{name}")
    file = site.call.span.file
    before = _IMPORT_LINE.search(file.text) or _ANY_IMPORT_LINE.search(file.text)
    return Code(
        f"pulumi.{name}", [Splice(file.at(before.start() if before else 0), "import pulumi\n")]
    )
