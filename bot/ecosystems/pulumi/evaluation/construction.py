"""A call to a resource's constructor, as the evaluator met it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from bot.languages.programs.syntax import Call, Expr
from bot.languages.programs.values import MAX_ITEMS, Handle, Perhaps, Series, Struct, Value, opaque
from bot.languages.programs.variables import Variables
from bot.model import Reach
from bot.model.text import Span

_MAX_DEPTH = 30


@dataclass(frozen=True)
class OptionsSite:
    """A call that takes resource options, to which a fix can add."""

    call: Call
    position: int
    keyword: str
    scope: Variables
    options: Struct
    is_component: bool = False


def lies_in(span: Span, site: OptionsSite) -> bool:
    whole = site.call.span
    return span.file is whole.file and whole.start <= span.start < whole.end


@dataclass(frozen=True)
class ConstructorParts:
    """What a front makes of a constructor's arguments."""

    token: str
    name: Value
    inputs: Struct
    options: Struct
    site: OptionsSite | None = None
    name_code: Expr | None = None
    """How the site spells the name."""
    is_component: bool = False
    is_lookup: bool = False


class Transform(NamedTuple):
    function: Value
    is_legacy: bool
    """It is a "transformation", which gets the inputs as the language spells them."""


@dataclass(frozen=True, eq=False)
class Construction(Handle):
    parts: ConstructorParts
    span: Span
    reach: Reach
    start: str
    is_in_apply: bool
    transforms: tuple[Transform, ...]
    """Its own first, and the stack's last."""
    unfollowed: tuple[Value, ...]
    """Those of them whose effect is not known."""
    reasons: tuple[Span, ...]
    """What decided the conditions that it lies under, and the calls that led to it."""
    condition: int

    def essence(self) -> Iterable[object]:
        """An edit to a resource has a Change of its own, unlike one to what a lookup asks for."""
        parts = self.parts
        return (parts.token, parts.name, parts.inputs) if parts.is_lookup else ()


class Freezer:
    """Copies values, so that what the program does to them later does not count."""

    def __init__(self) -> None:
        self._budget = 20 * MAX_ITEMS

    def frozen(self, value: Value, depth: int = 0) -> Value:
        self._budget -= 1
        if self._budget < 0 or depth > _MAX_DEPTH:
            return opaque(value)
        if isinstance(value, Perhaps):
            return replace(value, value=self.frozen(value.value, depth))
        if isinstance(value, Series):
            items = (slot.holding(self.frozen(slot.value, depth + 1)) for slot in value.slots)
            return replace(value, slots=tuple(items))
        if isinstance(value, Struct):
            return value.handle or self.struct(value, depth)
        return value

    def struct(self, value: Struct, depth: int = 0) -> Struct:
        slots = {
            key: slot.holding(self.frozen(slot.value, depth + 1))
            for key, slot in value.slots.items()
        }
        return replace(value, slots=slots)
