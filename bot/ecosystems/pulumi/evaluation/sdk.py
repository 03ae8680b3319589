"""What Pulumi's SDK does in every language."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from bot.ecosystems.pulumi.evaluation.construction import (
    Construction,
    ConstructorParts,
    OptionsSite,
    Transform,
)
from bot.ecosystems.pulumi.evaluation.outputs import as_output, awaited, holds_output
from bot.ecosystems.pulumi.evaluation.run import Run
from bot.ecosystems.pulumi.evaluation.tokens import short_token
from bot.languages.programs import library
from bot.languages.programs.library import Builtin, Use
from bot.languages.programs.recipes import recipe_of
from bot.languages.programs.syntax import CONSTRUCTOR, SUPER, Expr, Item
from bot.languages.programs.values import (
    NOTHING,
    UNKNOWN,
    Computed,
    Perhaps,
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

STACK_REFERENCE = "pulumi:pulumi:StackReference"

_GETTER = re.compile(
    r"(?i)(get|require|try)_?(secret)?_?(bool|boolean|int|int32|integer|number|double|float|float64|object)?"
)


@dataclass(frozen=True)
class Config(Value):
    namespace: Value

    def essence(self) -> Iterable[object]:
        return (self.namespace,)


def run_of(use: Use) -> Run:
    assert isinstance(use.host, Run)
    return use.host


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
    return run_of(use).construct(found, use)


def lookup(use: Use, token: str, name: Value, options: Struct) -> Value:
    asked = Struct(is_open=True, rest=recipe_of(use.arguments))
    found = ConstructorParts(short_token(token), name, asked, options, is_lookup=True)
    return run_of(use).construct(found, use)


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
        return run_of(use).construct(found, use)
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
            site=OptionsSite(
                outer, names.index(passed), passed, frame.caller.frozen(), options, True
            ),
        )
    if name_item and (own := name_item.value.span.text) in names:
        found = replace(found, name_code=code_of(argument(caller, names.index(own), own)))
    return run_of(use).construct(found, caller)


def applied(use: Use) -> Value:
    """An output stands for the value that it will have."""
    run, is_late = run_of(use), not _is_known(use[0])
    run.applies += is_late
    try:
        result = use.run(use[1], awaited(use[0]))
    finally:
        run.applies -= is_late
    result = derived([awaited(use[0])], result) if result == UNKNOWN else result
    return as_output(result) if holds_output(use[0]) else result


def taking_outputs(function: Builtin) -> Builtin:
    """The SDK's own form of one of the language's functions, as `interpolate` is of a template."""

    def apply(use: Use) -> Value:
        given = use.arguments
        positional, named = awaited(given.positional), awaited(given.named)
        assert isinstance(positional, Series) and isinstance(named, Struct)
        result = function(
            replace(use, arguments=replace(given, positional=positional, named=named))
        )
        return as_output(result)

    return apply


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
    is_legacy = "ransformation" in use.call.callee.span.text
    run = run_of(use)
    for function in use.arguments.values[-1:]:
        registered = function if run.is_certain else Perhaps(function, run.flow.condition)
        run.stack_transforms.append(Transform(registered, is_legacy))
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


def decoded(value: Value) -> Value:
    """A setting as a struct of the program's own gets it, whose fields may be in another case."""
    if isinstance(value, Series):
        return Series(tuple(slot.holding(decoded(slot.value)) for slot in value.slots))
    if isinstance(value, Struct):
        slots = {key: slot.holding(decoded(slot.value)) for key, slot in value.slots.items()}
        return Struct(slots, is_decoded=True)
    return value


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
