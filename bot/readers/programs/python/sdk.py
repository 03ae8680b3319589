"""What Pulumi's Python SDK means."""

import re
from dataclasses import replace

import tree_sitter_python

from bot.model.text import Splice, TextFile
from bot.readers.programs.language import Arguments, Construction, Language
from bot.readers.programs.python.grammar import PythonLowering
from bot.readers.programs.syntax import Call, Expr, Item
from bot.readers.programs.values import (
    NOTHING,
    UNKNOWN,
    Perhaps,
    Scalar,
    Series,
    Struct,
    Symbol,
    Value,
    as_struct,
    joined,
    member,
    overlay,
)

_PACKAGE = re.compile(r"pulumi(?:verse)?_(\w+)")
_NOT_PROVIDERS = ("policy", "esc_sdk")
_INPUT_TYPE = re.compile(r"[A-Z]\w*Args(Dict)?")
_OPTIONS_TYPE = "ResourceOptions"
_OWN_PARAMETERS = ("resource_name", "args", "opts")
_PATH_OPTIONS = ("ignore_changes", "replace_on_changes", "additional_secret_outputs")
_IMPORT_LINE = re.compile(r"(?m)^(?!from __future__)(import \w|from [\w.]+ import)")


class Python(Language):
    def lower(self, file: TextFile) -> Expr:
        return PythonLowering(file).parse(tree_sitter_python.language())

    def token(self, callee: Symbol, arguments: Arguments) -> str | None:
        package, name = _PACKAGE.fullmatch(callee.path[0]), callee.path[-1]
        if not package or package[1] in _NOT_PROVIDERS or not name[0].isupper():
            return None
        is_named = arguments.positional.slots or member(arguments.named, "resource_name") != NOTHING
        if _INPUT_TYPE.fullmatch(name) or not is_named:
            return None
        modules = [module.rstrip("_") for module in callee.path[1:-1]]
        if len(modules) > 1 and modules[-1].replace("_", "") == name.lower():
            modules.pop()
        return f"{package[1].replace('_', '-')}:{'/'.join(modules) or 'index'}:{name}"

    def split(self, call: Call, arguments: Arguments) -> tuple[Value, Struct, Struct]:
        """The constructors take `(name, opts, **inputs)` or `(name, args, opts)`."""
        named = arguments.named
        inputs = {key: slot for key, slot in named.slots.items() if key not in _OWN_PARAMETERS}
        order = _OWN_PARAMETERS if _takes_args(arguments) else ("resource_name", "opts")
        given = {key: member(named, key) for key in _OWN_PARAMETERS}
        given |= {key: it.value for key, it in zip(order, arguments.positional.slots, strict=False)}
        name, args, opts = (given[key] for key in _OWN_PARAMETERS)
        # Some resources have an input that is itself called `args`.
        if "args" in named.slots and inputs:
            inputs["args"] = named.slots["args"]
        struct = Struct(inputs, named.is_open) if inputs else as_struct(args)
        return name, struct, self._with_pulumi_names(as_struct(opts))

    def _with_pulumi_names(self, options: Struct) -> Struct:
        slots = {
            key: replace(slot, value=self._translated(slot.value)) if key in _PATH_OPTIONS else slot
            for key, slot in options.slots.items()
        }
        return replace(options, slots=slots)

    def _translated(self, paths: Value) -> Value:
        """The SDK translates a path only where it is one whole top-level name."""
        if isinstance(paths, Perhaps):
            return Perhaps(self._translated(paths.value))
        if isinstance(paths, Series):
            slots = (replace(it, value=self._translated(it.value)) for it in paths.slots)
            return replace(paths, slots=tuple(slots))
        if isinstance(paths, Scalar) and str(paths.value).isidentifier():
            return Scalar(self.input_name(str(paths.value)))
        return paths

    def library_call(self, callee: Symbol, call: Call, arguments: Arguments) -> Value | None:
        package, name = callee.path[0], callee.path[-1]
        first, second = arguments.get(0), arguments.get(1)
        if package == "pulumi" and name == _OPTIONS_TYPE:
            return _options(arguments)
        if package == "pulumi" and callee.path[-2:] == (_OPTIONS_TYPE, "merge"):
            if arguments.named.slots:
                return UNKNOWN
            merged = overlay(as_struct(first), as_struct(second), adds_lists=True)
            return replace(merged, type_name=_OPTIONS_TYPE)
        if package == "pulumi" and callee.path[-2:] == ("Output", "concat"):
            return joined(slot.value for slot in arguments.positional.slots)
        if callee.path == ("", "dict"):
            return overlay(as_struct(first), arguments.named)
        if _PACKAGE.fullmatch(package) and _INPUT_TYPE.fullmatch(name):
            return replace(arguments.named, type_name=name)
        return None

    def add_option(self, made: Construction, option: str, items: str) -> list[Splice] | None:
        keyword = re.sub("[A-Z]", lambda match: f"_{match[0].lower()}", option) + f"=[{items}]"
        given = _options_argument(made)
        written = given.value if given else None
        is_inline = isinstance(written, Call) and written.arguments is made.options.literal
        if (
            isinstance(written, Call)
            and is_inline
            and keyword.split("=")[0] not in made.options.slots
        ):
            return written.arguments.brackets.append(keyword)
        type_name, imports = _options_type(made)
        new = f"{type_name}({keyword})"
        if written is None:
            return imports + made.call.arguments.brackets.append(f"opts={new}")
        if written.span.text != "None":
            new = f"{type_name}.merge({written.span.text}, {new})".replace("\r", "")
        return [*imports, Splice(written.span, new)]

    def input_name(self, identifier: str) -> str:
        first, *rest = identifier.rstrip("_").split("_")
        return first + "".join(word[:1].upper() + word[1:] for word in rest)


def _takes_args(arguments: Arguments) -> bool:
    second = arguments.get(1)
    return len(arguments.positional.slots) > 2 or (
        "opts" in arguments.named.slots
        or (isinstance(second, Struct) and second.type_name != _OPTIONS_TYPE)
    )


def _options(arguments: Arguments) -> Struct:
    options = replace(arguments.named, type_name=_OPTIONS_TYPE)
    # The one positional parameter in common use is the parent.
    return replace(options, is_open=options.is_open or len(arguments.positional.slots) > 1)


def _options_argument(made: Construction) -> Item | None:
    items = made.call.arguments.items
    positional = [item for item in items if item.key is None]
    named = [item for item in items if item.key == "opts"]
    has_options = len(positional) > 2 or made.options.type_name == _OPTIONS_TYPE
    return next(iter(named), positional[-1] if has_options and positional[1:] else None)


def _options_type(made: Construction) -> tuple[str, list[Splice]]:
    """What the file can call ResourceOptions, and the import that this needs."""
    if name := made.imports.get(Symbol(("pulumi", _OPTIONS_TYPE))):
        return name, []
    if name := made.imports.get(Symbol(("pulumi",))):
        return f"{name}.{_OPTIONS_TYPE}", []
    file = made.call.span.file
    first_import = _IMPORT_LINE.search(file.text)
    place = file.at(first_import.start() if first_import else 0)
    return f"pulumi.{_OPTIONS_TYPE}", [Splice(place, "import pulumi\n")]
