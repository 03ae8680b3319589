"""Pulumi's Go SDK."""

import re
from collections.abc import Iterable
from functools import partial, reduce

from bot.ecosystems.pulumi.evaluation import sdk
from bot.ecosystems.pulumi.evaluation.construction import OptionsSite
from bot.ecosystems.pulumi.evaluation.front import NO_PARENT, AliasCode, Code, Front, imported_as
from bot.languages.programs import files, library, texts
from bot.languages.programs.go.language import Go
from bot.languages.programs.go.layout import realigned
from bot.languages.programs.interpreter import Interpreter
from bot.languages.programs.library import Builtin, Use
from bot.languages.programs.syntax import Bracketed, Pointer
from bot.languages.programs.values import (
    NOTHING,
    UNKNOWN,
    Computed,
    Handle,
    Scalar,
    Slot,
    Struct,
    Symbol,
    Value,
    as_struct,
    member,
    overlay,
)
from bot.languages.programs.variables import Closure, Module
from bot.model.text import Span, Splice

_CORE_PACKAGE = "github.com/pulumi/pulumi/sdk/v3/go/pulumi"
_CORE = re.compile(r"github\.com/pulumi/pulumi/sdk(?:/v\d+)?/go/pulumi(/config|x)?")
_PROVIDER = re.compile(
    r"github\.com/[\w-]+/pulumi-(?:terraform-provider/sdks/go/)?(?P<provider>[\w-]+?)"
    r"(?:/sdk(?:/v\d+)?/go/[\w-]+|-sdk|/v\d+/(?P=provider))(?:/v\d+(?=/|$))?(?:/(?P<module>.+))?"
)
_AZURE_VERSIONS = re.compile(r"/v\d.*")
_CONVERSION = re.compile(
    r"(To)?(Any|Bool|Float64|Int|String|URN|ID)(Ptr(FromPtr)?|Array|Map)*(Input|Output)?|To(Map|Array|Output)"
)
_SAME_OUTPUT = re.compile(r"To\w+Output|Elem")
_CONTEXT = re.compile(r"(?i)(ctx|context)(\(\))?$")
_IMPORT_LINE = re.compile(r'(?m)^(import |\t)(\w+ )?"github\.com/[\w-]+/pulumi-[^"]*".*\n')
_OPTION = re.compile(
    r"AdditionalSecretOutputs|Aliases|DeleteBeforeReplace|DeletedWith|DependsOn(Inputs)?|HideDiffs"
    r"|IgnoreChanges|Import|Parent|PluginDownloadURL|Protect|Provider(s|Map)?|ReplaceOnChanges"
    r"|ReplaceWith|ResourceHooks|RetainOnDelete|Timeouts|Transform(s|ations)|Version"
)
_FIRST_OPTION = 3


def _options(given: Iterable[Slot]) -> Struct:
    structs = (as_struct(slot.value) for slot in given)
    return reduce(lambda below, above: overlay(below, above, adds_lists=True), structs, Struct())


def _option(name: str, use: Use) -> Value:
    return Struct({name: Slot(use[0], use.call.span)})


def _resource(token: str, use: Use) -> Value:
    slots = use.arguments.positional.slots
    if len(slots) < _FIRST_OPTION:
        return UNKNOWN
    parts = use[1], as_struct(use[2]), _options(slots[_FIRST_OPTION:])
    return sdk.resource(use, token, sdk.argument(use, 1), parts, _FIRST_OPTION)


def _lookup(token: str, use: Use) -> Value:
    """A function of the same name that takes no id only asks the cloud."""
    slots = use.arguments.positional.slots
    is_lookup = len(slots) > _FIRST_OPTION and not isinstance(use[1], Struct) and use[1] != NOTHING
    return sdk.lookup(use, token, use[1], _options(slots[4:])) if is_lookup else UNKNOWN


def _register(use: Use) -> Value:
    """Takes the context, the type, the name, the component and its options."""
    items, options = use.call.arguments.items, _options(use.arguments.positional.slots[4:])
    given = sdk.argument(use, 1), items[-1] if items[3:] else None
    made, instance = sdk.component(use, use[1], use[2], options, given), use[3]
    if isinstance(instance, Struct):
        instance.handle = made
    return NOTHING


def _setting(name: str, use: Use) -> Value:
    """Takes a Config, the key, and for an object, where to put it."""
    getter = sdk.config_getter(use[0], name)
    value = getter(use) if getter else UNKNOWN
    if not name.endswith("Object"):
        return value
    for item in use.call.arguments.items[-1:]:
        if isinstance(item.value, Pointer) and value != NOTHING:
            slot = Slot(sdk.decoded(value), use.call.span)
            use.host.assign(item.value.target, slot, use.scope)
    return UNKNOWN


def _config_function(name: str, use: Use) -> Value:
    if name == "New":
        return sdk.Config(NOTHING if use[1] == Scalar("") else use[1])
    return _setting(name, use.given(sdk.Config(NOTHING), *use.arguments.positional.items[1:]))


def _of_context(function: Builtin, use: Use) -> Value:
    is_context = _CONTEXT.search(use.call.callee.span.text.rpartition(".")[0])
    return function(use) if is_context else use.unknown


def _output_field(name: str, use: Use) -> Value:
    return use.unknown if use.arguments.values[1:] else member(use[0], name)


_CORE_FUNCTIONS: dict[str, Builtin] = {
    "All": lambda use: use.arguments.positional,
    "Composite": lambda use: _options(use.arguments.positional.slots),
    "JSONMarshal": sdk.taking_outputs(texts.to_json),
    "NewFileAsset": files.read,
    "NewStackReference": partial(_resource, sdk.STACK_REFERENCE),
    "Run": lambda use: use.run(use[0], UNKNOWN),
    "RunErr": lambda use: use.run(use[0], UNKNOWN),
    "Sprintf": sdk.taking_outputs(texts.format_percent),
    "ToSecret": sdk.secret,
}
_METHODS: dict[str, Builtin] = {
    "ApplyT": sdk.applied,
    "Project": partial(_of_context, sdk.project_name),
    "RegisterComponentResource": _register,
    "RegisterResourceTransform": sdk.stack_transform,
    "RegisterStackTransformation": sdk.stack_transform,
    "Stack": partial(_of_context, sdk.stack_name),
}


class GoFront(Go, Front):
    quotes = '"'

    def entry(self, main: str) -> str | None:
        texts = self.contents.texts(self.files_of(main)).values()
        return main if any("func main(" in file.text for file in texts) else None

    def started_by(self, run: Interpreter, entry: Module) -> Iterable[Closure]:
        found = (entry.variables.get(name) for name in ("init", "main"))
        return [function for function in found if isinstance(function, Closure)]

    def find_module(self, name: str, importer: str) -> str | None:
        return None if _PROVIDER.fullmatch(name) else super().find_module(name, importer)

    def is_provider(self, package: str) -> bool:
        return bool(_PROVIDER.fullmatch(package))

    def is_standard(self, package: str) -> bool:
        return (
            bool(_CORE.fullmatch(package))
            or self.is_provider(package)
            or super().is_standard(package)
        )

    def function(self, symbol: Symbol) -> Builtin | None:
        package, name = symbol.path[0], symbol.path[-1]
        if core := _CORE.fullmatch(package):
            if core[1] == "/config":
                return partial(_config_function, name)
            if _OPTION.fullmatch(name):
                return partial(_option, name)
            return library.first if _CONVERSION.fullmatch(name) else _CORE_FUNCTIONS.get(name)
        if (found := _PROVIDER.fullmatch(package)) and len(symbol.path) == 2:
            module = found["module"] or ""
            module = _AZURE_VERSIONS.sub("", module) if "azure" in found["provider"] else module
            token = f"{found['provider']}:{module}:{name[3:]}"
            made = {"New": _resource, "Get": _lookup}.get(name[:3])
            return partial(made, token) if made and name[3:4].isupper() else None
        return super().function(symbol)

    def method(self, receiver: Value, name: str) -> Builtin | None:
        if isinstance(receiver, sdk.Config):
            return partial(_setting, name)
        if _SAME_OUTPUT.fullmatch(name):
            return library.first
        if found := _METHODS.get(name) or super().method(receiver, name):
            return found
        is_output = isinstance(receiver, Handle) or (
            isinstance(receiver, Computed) and receiver.owners
        )
        return partial(_output_field, name) if is_output else None

    def input_name(self, identifier: str) -> str:
        return (
            identifier.lower() if identifier.isupper() else identifier[:1].lower() + identifier[1:]
        )

    def spelled_name(self, name: str) -> str:
        return name[:1].upper() + name[1:]

    def add_option(self, site: OptionsSite, option: str, value: str | bool) -> list[Splice] | None:
        items, core = site.call.arguments.items, _core(site)
        if core is None or len(items) < site.position:
            return None
        kind = f"{core.text}.Alias" if option == "aliases" else "string"
        given = self.spelled_switch(value) if isinstance(value, bool) else f"[]{kind}{{{value}}}"
        text, last = f"{core.text}.{self.spelled_name(option)}({given})", items[-1]
        if not last.is_spread:
            return [*core.imports, *site.call.arguments.brackets.append(text)]
        file, spread = last.span.file, last.value.span
        opening, closing = file.at(spread.start), file.at(spread.end)
        return [*core.imports, Splice(opening, "append("), Splice(closing, f", {text})")]

    def alias(self, site: OptionsSite, parts: AliasCode) -> Code | None:
        if (core := _core(site)) is None:
            return None
        entries = [
            f"{key}: {core.text}.String({spelled})"
            for key, spelled in (("Name", parts.name), ("Type", parts.type))
            if spelled
        ]
        if parts.parent is not None:
            is_root = parts.parent == NO_PARENT
            entries.append(
                f"NoParent: {core.text}.Bool(true)" if is_root else f"Parent: {parts.parent}"
            )
        return Code(f"{{{', '.join(entries)}}}", core.imports)

    def realigned(self, literal: Bracketed, index: int, key: str | None) -> list[Splice]:
        return realigned(literal, index, key)


def _core(site: OptionsSite) -> Code | None:
    def is_core(path: tuple[str, ...]) -> bool:
        found = _CORE.fullmatch(path[0])
        return bool(found and not found[1] and len(path) == 1)

    if name := imported_as(site.scope, is_core):
        return Code(name)
    file = site.call.span.file
    if not (lines := list(_IMPORT_LINE.finditer(file.text))) or site.scope.get("pulumi"):
        return None
    return Code(
        "pulumi",
        [
            Splice(
                Span(file, lines[-1].end(), lines[-1].end()), f'{lines[-1][1]}"{_CORE_PACKAGE}"\n'
            )
        ],
    )
