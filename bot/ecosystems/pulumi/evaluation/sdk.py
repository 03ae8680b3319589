"""What Pulumi's SDK does in every language."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from bot.ecosystems.pulumi.evaluation.construction import (
    Construction,
    ConstructorParts,
    OptionsSite,
)
from bot.ecosystems.pulumi.evaluation.run import Run
from bot.languages.programs import library
from bot.languages.programs.library import Builtin, Use
from bot.languages.programs.recipes import recipe_of
from bot.languages.programs.syntax import CONSTRUCTOR, SUPER, Expr, Item
from bot.languages.programs.values import (
    NOTHING,
    UNKNOWN,
    Computed,
    Scalar,
    Series,
    Struct,
    Value,
    as_struct,
    caused_by,
    depending_on,
    derived,
    overlay,
    possible,
    text_in,
)

STACK_REFERENCE, DYNAMIC = "pulumi:pulumi:StackReference", "pulumi:dynamic:Resource"

_GETTER = re.compile(
    r"(?i)(get|require|try)_?(secret)?_?(bool|boolean|int|number|float|float64|object)?"
)
_API_VERSION = re.compile(r"/v\d{8}\w*$")


@dataclass(frozen=True)
class Config(Value):
    namespace: Value

    def essence(self) -> Iterable[object]:
        return (self.namespace,)


def run_of(use: Use) -> Run:
    assert isinstance(use.host, Run)
    return use.host


def short_token(token: str) -> str:
    """`aws:eks/addon:Addon` as `aws:eks:Addon`, and `random:RandomId` with its `index`."""
    provider, _, rest = token.partition(":")
    module, _, name = rest.rpartition(":")
    head, _, last = module.rpartition("/")
    if head and last.lower() == name.lower():
        module = head
    if (module or "index", name) == ("index", "Provider"):
        return f"pulumi:providers:{provider}"
    if provider == "azure-native":
        # Each API version of a type is an alias of the others.
        module = _API_VERSION.sub("", module)
    return f"{provider}:{module or 'index'}:{name}" if rest else token


def argument(use: Use, position: int, keyword: str = "") -> Item | None:
    """As the call spells it."""
    items = use.call.arguments.items
    positional = [item for item in items if item.key is None]
    if named := next((item for item in items if item.key == keyword), None):
        return named
    is_sure = position < len(positional) and not any(
        earlier.is_spread for earlier in positional[:position]
    )
    return positional[position] if is_sure else None


def code_of(item: Item | None) -> Expr | None:
    return item.value if item else None


def resource(
    use: Use, token: str, name: Item | None, parts: tuple[Value, Struct, Struct], at: int
) -> Value:
    """`at` is the position of the options."""
    site = OptionsSite(use.call, at, "opts", use.scope.frozen(), parts[2])
    found = ConstructorParts(
        short_token(token), *parts, site, code_of(name), is_lookup=token == STACK_REFERENCE
    )
    return run_of(use).construct(found, use.call.span)


def lookup(use: Use, token: str, name: Value, options: Struct) -> Value:
    asked = Struct(is_open=True, rest=recipe_of(use.arguments))
    found = ConstructorParts(short_token(token), name, asked, options, is_lookup=True)
    return run_of(use).construct(found, use.call.span)


def component(
    use: Use, token: Value, name: Value, options: Struct, given: tuple[Item | None, Item | None]
) -> Construction:
    """`given` are the name and the options, as the registering call spells them."""
    found = ConstructorParts(
        short_token(text_in(token) or "*"),
        caused_by(name, token),
        Struct(),
        options,
        is_component=True,
    )
    frame, (name_item, options_item) = use.host.flow.frames[-1], given
    function, outer = frame.function, frame.call
    is_called = outer and not outer.callee.span.text.startswith(SUPER) and frame.caller
    if not (function and outer and is_called and frame.caller):
        return run_of(use).construct(found, use.call.span)
    # An alias belongs where the component is made, since each of those has its own name.
    names = [parameter.name for parameter in function.parameters]
    used = re.findall(r"\w+", options_item.span.text) if options_item else []
    passed = next(
        (step for step in reversed(names) if step in used and re.search("(?i)opt", step)), None
    )
    caller = replace(use, call=outer)
    if passed and (function.name == CONSTRUCTOR or function.parameters[-1].gathers):
        found = replace(
            found,
            site=OptionsSite(outer, names.index(passed), passed, frame.caller.frozen(), options),
        )
    if name_item and (own := name_item.value.span.text) in names:
        found = replace(found, name_code=code_of(argument(caller, names.index(own), own)))
    return run_of(use).construct(found, outer.span)


def applied(use: Use) -> Value:
    """An output stands for the value that it will have."""
    run, is_late = run_of(use), not _is_known(use[0])
    run.applies += is_late
    try:
        result = use.run(use[1], use[0])
    finally:
        run.applies -= is_late
    return derived([use[0]], result) if result == UNKNOWN else result


def _is_known(value: Value) -> bool:
    inner = value.items if isinstance(value, Series) else None
    if isinstance(value, Struct):
        inner = [slot.value for slot in value.slots.values()]
    return (
        isinstance(value, Scalar)
        if inner is None
        else all(isinstance(held, Scalar) for held in inner)
    )


def secret(use: Use) -> Value:
    """Its text is never shown, so it is not kept."""
    return use[0] if isinstance(use[0], Struct | Series) else replace(derived([use[0]]), origins=())


def merged_options(use: Use) -> Value:
    first, second = use.arguments.get(0, "opts1"), use.arguments.get(1, "opts2")
    return overlay(as_struct(first), as_struct(second), adds_lists=True)


def stack_name(use: Use) -> Value:
    return run_of(use).stack_name()


def project_name(use: Use) -> Value:
    return run_of(use).project_name()


def stack_transform(use: Use) -> Value:
    run_of(use).stack_transforms += use.arguments.values[-1:]
    return UNKNOWN


def config_getter(receiver: Value, name: str) -> Builtin | None:
    found = _GETTER.fullmatch(name) if isinstance(receiver, Config) else None
    if not found:
        return None
    verb, is_secret, form = (group.lower() for group in found.groups(""))

    def get(use: Use) -> Value:
        config, key = use[0], text_in(use.arguments.get(1, "key"))
        assert isinstance(config, Config)
        namespace = "" if config.namespace == NOTHING else text_in(config.namespace)
        if key is None or namespace is None:
            run_of(use).may_read_any_setting = True
            return UNKNOWN
        required_at = use.call.span if verb == "require" else None
        value = run_of(use).setting(f"{namespace}:{key}" if namespace else key, required_at)
        if value == NOTHING:
            default = use.arguments.get(2, "default")
            is_default = run_of(use).front.takes_config_defaults
            return UNKNOWN if verb == "try" else default if is_default else NOTHING
        if isinstance(value, Computed) and (default := use.arguments.get(2, "default")) != NOTHING:
            value = depending_on(value, default)
        return secret(use.given(value)) if is_secret else _converted(value, form, use)

    return get


def _converted(value: Value, form: str, use: Use) -> Value:
    if isinstance(value, Computed) or (form == "object" and not isinstance(value, Scalar)):
        return value
    if not isinstance(value, Scalar) or form == "object":
        return derived([possible(value)])
    text = str(value.value).lower() if isinstance(value.value, bool) else str(value.value)
    if form.startswith("bool"):
        return replace(value, value=text.lower() == "true")
    return (
        library.number(use.given(replace(value, value=text)))
        if form
        else replace(value, value=text)
    )
