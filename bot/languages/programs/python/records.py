"""Python's classes that get their constructor from a library: dataclasses, models and enums."""

import re
from collections.abc import Iterator
from dataclasses import replace

from bot.languages.programs.containers import deep_copied
from bot.languages.programs.dialect import Arguments
from bot.languages.programs.library import Use
from bot.languages.programs.syntax import Parameter, words_in
from bot.languages.programs.values import (
    NOTHING,
    Series,
    Slot,
    Struct,
    Symbol,
    Value,
    as_struct,
    member,
    opaque,
    overlay,
)
from bot.languages.programs.variables import Closure, Type

PLAIN_BASES = re.compile(
    r"object|ABC|Protocol|Generic|NamedTuple|TypedDict|BaseModel|BaseSettings|\w*Enum|str"
)

_OF_FIELDS = re.compile(r"@[\w.]*?\b(?:field_)?validator\(([^)]*)")
_OF_THE_WHOLE = re.compile(r"\b(model|root)_validator\b(?:\(([^)]*))?")
_COMES_FIRST = re.compile(r"before|pre *= *True")
_HOOKS = {"__post_init__": (), "__attrs_post_init__": (), "model_post_init": (NOTHING,)}


def filled(instance: Struct, cls: Type, use: Use) -> Value:
    bases = "".join(base.path[-1] for base in cls.lineage() if isinstance(base, Symbol))
    if "Enum" in bases:
        return use[0]
    types = [one for one in cls.lineage() if isinstance(one, Type)][::-1]
    fields = {field.name: (field, owner) for owner in types for field in owner.fields}
    methods = {name: method for owner in types for name, method in owner.methods.items()}
    by_position = dict(zip(fields, use.arguments.positional.slots, strict=False))
    given = overlay(Struct(by_position), use.arguments.named)
    for validator, _ in _of_the_whole(methods, comes_first=True):
        given = as_struct(use.run(replace(validator, receiver=cls), given))
    use.host.memory.touch(instance)
    instance.slots = instance.slots | given.slots
    if given.is_open:
        instance.is_open, instance.term, instance.rest = True, cls.name, given.unseen
    is_model = "BaseModel" in bases or "BaseSettings" in bases
    validators = {
        name: one for name, one in methods.items() if "validator" in one.function.decorators
    }
    for name, (field, owner) in fields.items():
        if name not in instance.slots and field.default and not given.is_open:
            is_made_anew = "factory" in field.default.span.text or is_model
            default = (
                use.host.value(field.default, owner.variables)
                if is_made_anew
                else use.host.member(owner, name)
            )
            # The environment, or a keyword of another name, may take its place.
            is_sure = "BaseSettings" not in bases and "alias" not in field.default.span.text
            instance.slots[name] = Slot(
                default if is_sure else opaque(default, given), field.default.span
            )
        if is_model and (slot := instance.slots.get(name)):
            value = _as_stated(slot.value, field, owner, use)
            for validator in _of_field(validators, name, name in given.slots):
                value = use.run(
                    replace(validator, receiver=cls), value, _so_far(validator, instance, use)
                )
            instance.slots[name] = slot.holding(value)
    for name in _HOOKS.keys() & methods.keys():
        use.run(replace(methods[name], receiver=instance), *_HOOKS[name])
    for validator, is_of_values in _of_the_whole(methods, comes_first=False):
        use.run(replace(validator, receiver=cls if is_of_values else instance), instance)
    return instance


def _of_the_whole(methods: dict[str, Closure], comes_first: bool) -> Iterator[tuple[Closure, bool]]:
    """Each with whether it is of pydantic 1, and gets the values in place of the object."""
    for method in methods.values():
        found = _OF_THE_WHOLE.search(method.function.decorators)
        if found and bool(_COMES_FIRST.search(found[2] or "")) is comes_first:
            yield method, found[1] == "root"


def _of_field(methods: dict[str, Closure], name: str, is_given: bool) -> Iterator[Closure]:
    for method in methods.values():
        stated = "".join(_OF_FIELDS.findall(method.function.decorators))
        if {name, "*"} & set(re.findall(r"""["']([\w*]+)""", stated)) and (
            is_given or "always" in stated
        ):
            yield method


def _so_far(validator: Closure, instance: Struct, use: Use) -> Value:
    values = Struct(dict(instance.slots), instance.is_open)
    if any(parameter.name == "values" for parameter in validator.function.parameters):
        return values
    return Struct({"data": Slot(values, use.call.span)}, is_open=True)


def _as_stated(value: Value, field: Parameter, owner: Type, use: Use) -> Value:
    """A model makes objects of the maps that it is given for other models."""
    named = map(owner.variables.get, words_in(field.type) if field.type else ())
    models = [one for one in named if isinstance(one, Type) and one.fields]
    stated = field.type.span.text.lower() if field.type else ""

    def made(slot: Slot) -> Slot:
        if not (isinstance(slot.value, Struct) and slot.value.cls is None):
            return slot
        if models[1:]:
            return slot.holding(replace(slot.value, is_open=True))
        given = Arguments(Series(), slot.value)
        return slot.holding(use.host.call(models[0], use.call, given, use.scope))

    if models and isinstance(value, Series):
        return replace(value, slots=tuple(map(made, value.slots)))
    if models and isinstance(value, Struct) and re.search(r"\b(dict|mapping)\b", stated):
        return replace(value, slots={key: made(slot) for key, slot in value.slots.items()})
    return made(Slot(value, use.call.span)).value if models else value


def default_of(use: Use) -> Value:
    """What `field()` and `Field()` stand for."""
    named = use.arguments.named
    factory = next(
        (named.slots[key] for key in ("default_factory", "factory") if key in named.slots), None
    )
    return use.run(factory.value) if factory else use.arguments.get(0, "default")


def as_map(use: Use) -> Value:
    """`asdict`, and a model's dump. With options, which may leave entries out, it is unknown."""
    if use.arguments.values[1:] or not isinstance(whole := deep_copied(use), Struct):
        return use.unknown
    return replace(whole, cls=None, handle=None)


def with_changes(use: Use) -> Value:
    """`dataclasses.replace`, and a model's copy."""
    whole, named = use[0], use.arguments.named
    if not isinstance(whole, Struct):
        return use.unknown
    is_models = use.call.callee.span.text.endswith("copy")
    changed = overlay(whole, as_struct(member(named, "update")) if is_models else named)
    return replace(whole, slots=changed.slots, is_open=changed.is_open, rest=changed.rest)
