"""Pulumi's Node.js SDK."""

import re
from collections.abc import Iterable
from functools import partial

from bot.ecosystems.pulumi.discovery.programs import MAIN
from bot.ecosystems.pulumi.evaluation import sdk
from bot.ecosystems.pulumi.evaluation.construction import Construction, OptionsSite
from bot.ecosystems.pulumi.evaluation.front import NO_PARENT, AliasCode, Code, Front, imported_as
from bot.files.paths import join
from bot.languages.programs import files, library, texts
from bot.languages.programs.interpreter import Interpreter
from bot.languages.programs.library import Builtin, Use
from bot.languages.programs.syntax import DEFAULT_EXPORT, Record
from bot.languages.programs.typescript.language import TypeScript
from bot.languages.programs.values import UNKNOWN, Struct, Symbol, Value, as_struct
from bot.languages.programs.variables import Closure, Module
from bot.model.text import Splice

_CORE_PACKAGE = "@pulumi/pulumi"
_PACKAGE = re.compile(
    r"(?:@pulumi(?:verse)?/|@[\w-]+/pulumi-)(?!(?:pulumi|policy|query)(?:/|$))([\w-]+)(.*)"
)
_IMPORT_LINE = re.compile(r"""(?m)^(import|const|var|let)\b.*(["'])@pulumi[\w/-]*\2\)?(;?).*\n""")


def _resource(token: str, use: Use) -> Value:
    if not use.arguments.values or isinstance(use[0], Struct):
        return UNKNOWN
    parts = use[0], as_struct(use[1]), as_struct(use[2])
    return sdk.resource(use, token, sdk.argument(use, 0), parts, 2)


def _lookup(token: str, use: Use) -> Value:
    return sdk.lookup(use, token, use[0], as_struct(use[3]))


def _component(use: Use) -> Value:
    return sdk.component(
        use, use[0], use[1], as_struct(use[3]), (sdk.argument(use, 1), sdk.argument(use, 3))
    )


def _dynamic(use: Use) -> Value:
    parts = use[1], as_struct(use[2]), as_struct(use[3])
    return sdk.resource(use, "pulumi-nodejs:dynamic:Resource", sdk.argument(use, 1), parts, 3)


_CORE: dict[str, Builtin] = {
    "ComponentResource.new": _component,
    "Config.new": lambda use: sdk.Config(use[0]),
    "FileAsset.new": files.read,
    "Resource.new": _dynamic,
    "StackReference.new": partial(_resource, sdk.STACK_REFERENCE),
    "all": library.first,
    "concat": sdk.taking_outputs(texts.text),
    "getProject": sdk.project_name,
    "getStack": sdk.stack_name,
    "jsonStringify": sdk.taking_outputs(texts.to_json),
    "mergeOptions": sdk.merged_options,
    "output": library.first,
    "registerResourceTransform": sdk.stack_transform,
    "registerStackTransformation": sdk.stack_transform,
    "secret": sdk.secret,
}


class TypeScriptFront(TypeScript, Front):
    runs_transforms = True

    def entry(self, main: str) -> str | None:
        manifest = self.contents.text(join(main, "package.json"))
        named = MAIN.search(manifest.text) if manifest else None
        path = join(main, named[1][1:-1]) if named else main
        return self.modules.file_at(
            path if named or self.contents.has(main) else join(main, "index")
        )

    def started_by(self, run: Interpreter, entry: Module) -> Iterable[Closure]:
        exported = (run.exports_of(entry), entry.variables.get(DEFAULT_EXPORT))
        return [value for value in exported if isinstance(value, Closure)]

    def is_provider(self, package: str) -> bool:
        return bool(_PACKAGE.fullmatch(package))

    def is_standard(self, package: str) -> bool:
        return (
            package.startswith(_CORE_PACKAGE)
            or self.is_provider(package)
            or super().is_standard(package)
        )

    def function(self, symbol: Symbol) -> Builtin | None:
        package, *names = symbol.path
        if symbol.path == ("", " interpolate"):
            return _CORE["concat"]
        if package.startswith(_CORE_PACKAGE) and names:
            return _CORE.get(".".join(names[-2:])) or _CORE.get(names[-1])
        found = _PACKAGE.fullmatch(package)
        if not (found and names and (made := {"new": _resource, "get": _lookup}.get(names[-1]))):
            return super().function(symbol)
        *modules, name = [*filter(None, found[2].split("/")), *names[:-1]] or [""]
        if modules[1:] and modules[-1].lower() == name.lower():
            modules.pop()
        is_resource = name[:1].isupper() and modules[:1] != ["sdk"]
        return partial(made, f"{found[1]}:{'/'.join(modules)}:{name}") if is_resource else None

    def method(self, receiver: Value, name: str) -> Builtin | None:
        if name == "apply":
            return sdk.applied
        return sdk.config_getter(receiver, name) or super().method(receiver, name)

    def inherited(self, base: Symbol, use: Use) -> Construction | None:
        function = self.function(Symbol((*base.path, "new")))
        made = function(use) if function else None
        return made if isinstance(made, Construction) else None

    def add_option(self, site: OptionsSite, option: str, value: str | bool) -> list[Splice] | None:
        arguments = site.call.arguments
        entry = (
            f"{option}: {self.spelled_switch(value) if isinstance(value, bool) else f'[{value}]'}"
        )
        missing = site.position - len(arguments.items)
        if any(item.is_spread for item in arguments.items) or missing > 1:
            return None
        if missing >= 0:
            return arguments.brackets.append(f"{'{}, ' * missing}{{ {entry} }}")
        given = arguments.items[site.position]
        file, span = given.span.file, given.span
        start, end = file.at(span.start), file.at(span.end)
        if option in site.options.slots and not isinstance(value, bool):
            merge = _from_core(site, "mergeOptions")
            if merge is None:
                return None
            return [
                *merge.imports,
                Splice(start, f"{merge.text}("),
                Splice(end, f", {{ {entry} }})"),
            ]
        if isinstance(given.value, Record) and given.value.items:
            return given.value.brackets.append(entry)
        if span.text in ("undefined", "{}"):
            return [Splice(span, f"{{ {entry} }}")]
        return [Splice(start, "{ ..."), Splice(end, f", {entry} }}")]

    def alias(self, site: OptionsSite, parts: AliasCode) -> Code | None:
        is_root = parts.parent == NO_PARENT
        parent = _from_core(site, "rootStackResource") if is_root else Code(parts.parent or "")
        if parent is None:
            return None
        given = (("name", parts.name), ("type", parts.type), ("parent", parent.text))
        return Code(
            f"{{ {', '.join(f'{key}: {spelled}' for key, spelled in given if spelled)} }}",
            parent.imports,
        )


def _from_core(site: OptionsSite, name: str) -> Code | None:
    if own := imported_as(site.scope, lambda path: path == (_CORE_PACKAGE, name)):
        return Code(own)
    if core := imported_as(site.scope, lambda path: path == (_CORE_PACKAGE,)):
        return Code(f"{core}.{name}")
    file = site.call.span.file
    if not (lines := list(_IMPORT_LINE.finditer(file.text))) or site.scope.get("pulumi"):
        return None
    keyword, quote, end = lines[-1].groups()
    package = f"{quote}{_CORE_PACKAGE}{quote}"
    line = (
        f"import * as pulumi from {package}"
        if keyword == "import"
        else f"const pulumi = require({package})"
    )
    return Code(f"pulumi.{name}", [Splice(file.at(lines[-1].end()), f"{line}{end}\n")])
