"""Runs a resource's transforms on its inputs and options."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.ecosystems.pulumi.evaluation.construction import ConstructorParts, Transform
from bot.ecosystems.pulumi.evaluation.front import Front
from bot.ecosystems.pulumi.evaluation.tokens import engine_token
from bot.languages.programs.library import Use
from bot.languages.programs.values import (
    NOTHING,
    Perhaps,
    Scalar,
    Slot,
    Struct,
    Value,
    as_slots,
    as_struct,
    either,
    member,
    possible,
)
from bot.languages.programs.variables import Closure, Partial

TRANSFORM_OPTIONS = ("transforms", "transformations")


def own_transforms(options: Struct) -> Iterator[Transform]:
    for key, slot in options.slots.items():
        if key in TRANSFORM_OPTIONS:
            is_legacy = key == "transformations"
            yield from (
                Transform(item.value, is_legacy) for item in as_slots(slot.value, slot.span)
            )


def transformed(
    parts: ConstructorParts, transforms: Sequence[Transform], front: Front, use: Use
) -> tuple[ConstructorParts, list[Value]]:
    """With the functions whose effect is not known."""
    unfollowed = []
    for transform in sorted(transforms, key=lambda one: not one.is_legacy):
        is_read = front.runs_transforms and isinstance(transform.function, Closure | Partial)
        result = _after(transform, parts, front, use) if is_read else None
        unfollowed += [] if result else [transform.function]
        parts = result or parts
    return parts, unfollowed


def _after(
    transform: Transform, parts: ConstructorParts, front: Front, use: Use
) -> ConstructorParts | None:
    inputs, options = parts.inputs.state(), parts.options.state()
    if not transform.is_legacy:
        inputs.slots = {front.input_name(key): slot for key, slot in inputs.slots.items()}
    token = Scalar(parts.token if parts.is_component else engine_token(parts.token))
    given = {"type": token, "type_": token, "name": parts.name, "props": inputs, "opts": options}
    arguments = Struct({key: Slot(value, use.call.span) for key, value in given.items()}, True)
    result = use.run(transform.function, arguments)
    # An old-style one may change the inputs in place, and return nothing.
    kept = (inputs, options) if transform.is_legacy else (parts.inputs, parts.options)
    returned = possible(result)
    if result == NOTHING:
        return replace(parts, inputs=kept[0], options=kept[1])
    if not isinstance(returned, Struct):
        return None
    outcome = [member(returned, key) for key in ("props", "opts")]
    if isinstance(result, Perhaps):
        outcome = [either(pair, result.condition) for pair in zip(kept, outcome, strict=True)]
    if not all(isinstance(one, Struct) for one in outcome):
        return None
    return replace(parts, inputs=as_struct(outcome[0]), options=as_struct(outcome[1]))
