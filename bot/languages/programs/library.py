"""How a standard library's function is written. A method's object is its first argument.

Each function gives an unknown result for anything that it cannot work out.
"""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from bot.languages.programs.dialect import Arguments
from bot.languages.programs.evaluator import ExpressionEvaluator
from bot.languages.programs.syntax import Call
from bot.languages.programs.values import (
    MAX_ITEMS,
    MAX_TEXT_CHARS,
    UNKNOWN,
    Computed,
    Scalar,
    Series,
    Slot,
    Struct,
    Value,
    derived,
    origins_of,
    series_of,
)
from bot.languages.programs.variables import Variables


class Host(ExpressionEvaluator):
    """What a library's function may ask of the interpreter that calls it."""

    has_lost_track = False
    """Code may have run that was not followed."""

    @abstractmethod
    def call(self, callee: Value, call: Call, arguments: Arguments, scope: Variables) -> Value: ...

    @abstractmethod
    def imported(self, name: str, importer: str) -> Value: ...

    @abstractmethod
    def file_at(self, path: str) -> tuple[str, str] | None:
        """The repository's path and the blob of a file that the program opens."""

    @abstractmethod
    def names_in(self, folder: str) -> list[str]:
        """What the repository has directly in a folder that the program lists."""

    @abstractmethod
    def data_in(self, path: str) -> Value | None:
        """A YAML or JSON file's."""


@dataclass(frozen=True)
class Use:
    """A call of a library's function."""

    host: Host
    call: Call
    arguments: Arguments
    scope: Variables

    def __getitem__(self, index: int) -> Value:
        return self.arguments.get(index)

    @property
    def unknown(self) -> Value:
        return derived(self.arguments.values)

    def items(self, index: int = 0) -> tuple[Slot, ...]:
        return self.host.items_of(self[index], self.call)

    def series(self, *values: Value) -> Series:
        return series_of(values, self.call.span)

    def run(self, function: Value, *values: Value) -> Value:
        arguments = Arguments(self.series(*values), Struct())
        return self.host.call(function, self.call, arguments, self.scope)

    def given(self, *values: Value) -> "Use":
        """The same call with other positional arguments."""
        return replace(self, arguments=Arguments(self.series(*values), self.arguments.named))


Builtin = Callable[[Use], Value]


def first(use: Use) -> Value:
    return use[0]


def truth(use: Use) -> Value:
    return use.unknown if (holds := use.host.decide(use[0])) is None else Scalar(holds)


def swapped(function: Builtin) -> Builtin:
    return lambda use: function(use.given(use[1], use[0]))


def unstable(use: Use) -> Value:
    return Computed(origins=(use.call.span,), unstable=use.call.span)


def steady(_: Use) -> Value:
    """Something of the clock's that changes too seldom to count, such as the year."""
    return UNKNOWN


def on_scalars(function: Callable[..., Any]) -> Builtin:
    def apply(use: Use) -> Value:
        given = use.arguments.values
        if use.arguments.named.slots or not all(isinstance(one, Scalar) for one in given):
            return use.unknown
        try:
            result = function(
                *(argument.value for argument in given if isinstance(argument, Scalar))
            )
        except (TypeError, ValueError, AttributeError, OverflowError):
            return use.unknown
        result = list(result) if isinstance(result, tuple) else result
        if isinstance(result, list) and len(result) <= MAX_ITEMS:
            return use.series(*(Scalar(item, origins_of(given)) for item in result))
        is_long = isinstance(result, list) or len(str(result)) > MAX_TEXT_CHARS
        return use.unknown if is_long else Scalar(result, origins_of(given))

    return apply


number = on_scalars(int)
counting = on_scalars(lambda *bounds: list(range(*bounds)[: MAX_ITEMS + 1]))
