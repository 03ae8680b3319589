"""What a front supplies for its language."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from bot.model.text import Span, Splice, TextFile, spliced
from bot.readers.programs.syntax import Call, Expr
from bot.readers.programs.values import NOTHING, Series, Struct, Symbol, Value
from bot.readers.reading import Unreadable


@dataclass(frozen=True)
class Arguments:
    """A call's arguments, with their spreads taken apart."""

    positional: Series
    named: Struct

    def get(self, index: int) -> Value:
        slots = self.positional.slots
        return slots[index].value if index < len(slots) else NOTHING


@dataclass(frozen=True)
class Construction:
    """A call to a resource's constructor."""

    call: Call
    token: str
    name: Value
    inputs: Struct
    options: Struct
    imports: dict[Symbol, str]
    """What the file calls each thing that it imports."""


class Dialect(ABC):
    """What the evaluator needs."""

    @abstractmethod
    def lower(self, file: TextFile) -> Expr:
        """Raises Unreadable for a syntax error."""

    @abstractmethod
    def library_call(self, callee: Symbol, call: Call, arguments: Arguments) -> Value | None:
        """The result of a built-in or SDK function. A built-in's path starts with ""."""

    def still_parses(self, file: TextFile, splices: list[Splice]) -> bool:
        try:
            self.lower(TextFile(file.path, spliced(Span(file, 0, len(file.text)), splices)))
        except Unreadable:
            return False
        return True


class Language(Dialect):
    """What Pulumi's SDK adds."""

    adds_up_options: ClassVar[bool] = False
    """An option can be given again without undoing the first."""
    quotes: ClassVar[str] = "\"'"
    """The characters that can enclose a string, the usual one first."""

    @abstractmethod
    def token(self, callee: Symbol, arguments: Arguments) -> str | None:
        """The resource type, if this call constructs one."""

    @abstractmethod
    def split(self, call: Call, arguments: Arguments) -> tuple[Value, Struct, Struct]:
        """A constructor's logical name, inputs and options."""

    @abstractmethod
    def add_option(self, made: Construction, option: str, items: str) -> list[Splice] | None:
        """Give a constructor a list option, whose `items` are already spelled."""

    def input_name(self, identifier: str) -> str:
        """Pulumi's name for an input that the code spells in its own style."""
        return identifier
