"""What the evaluator needs to know of a language, whatever files it reads."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from bot.files.failures import Unreadable
from bot.languages.programs.recipes import Ingredient
from bot.languages.programs.syntax import Expr
from bot.languages.programs.values import NOTHING, Series, Struct, Value, member, opaque
from bot.model.text import Span, Splice, TextFile, spliced


@dataclass(frozen=True)
class Arguments(Ingredient):
    """A call's arguments, with their spreads taken apart."""

    positional: Series
    named: Struct
    unsure_from: int | None = None
    """The position of a spread of unknown length."""

    def essence(self) -> Iterable[object]:
        return self.positional, self.named

    def get(self, index: int, name: str = "") -> Value:
        if name in self.named.slots:
            return member(self.named, name)
        if self.unsure_from is not None and index >= self.unsure_from:
            return opaque(index, *self.positional.items[self.unsure_from :])
        if index < len(self.positional.slots):
            return self.positional.slots[index].value
        return opaque(self.named.unseen, name) if name and self.named.is_open else NOTHING

    def gives(self, index: int, name: str) -> bool:
        return index < len(self.positional.slots) or self.get(index, name) is not NOTHING

    @property
    def values(self) -> list[Value]:
        return [*self.positional.items, *(slot.value for slot in self.named.slots.values())]


class Dialect(ABC):
    """What the evaluator needs."""

    empty_is_false: ClassVar[bool] = False
    nothing_is_zero: ClassVar[bool] = False
    """What was never set equals 0, "" and false."""
    assigns_locally: ClassVar[bool] = False
    """An assignment makes a variable of the function, whatever lies outside it."""
    nothing_takes_default: ClassVar[bool] = False

    @abstractmethod
    def lower(self, file: TextFile) -> Expr:
        """Raises Unreadable for a syntax error."""

    def still_parses(self, file: TextFile, splices: list[Splice]) -> bool:
        try:
            self.lower(TextFile(file.path, spliced(Span(file, 0, len(file.text)), splices)))
        except Unreadable:
            return False
        return True
