"""What a front supplies for its language."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from bot.ecosystems.pulumi.evaluation.construction import Construction, OptionsSite
from bot.languages.programs.interpreter import Interpreter
from bot.languages.programs.language import Language
from bot.languages.programs.library import Use
from bot.languages.programs.syntax import Bracketed
from bot.languages.programs.values import Symbol
from bot.languages.programs.variables import Closure, Module, Variables
from bot.model.text import Splice

NO_PARENT = ""


@dataclass
class Code:
    """Text for a fix, with the imports that it needs."""

    text: str
    imports: list[Splice] = field(default_factory=list)


@dataclass(frozen=True)
class AliasCode:
    """The parts that differ, each spelled already."""

    name: str | None
    type: str | None
    parent: str | None


class Front(Language):
    quotes: ClassVar[str] = "\"'"
    """The characters that can enclose a string, the usual one first."""
    takes_config_defaults: ClassVar[bool] = False
    translates_keys: ClassVar[bool] = False
    """A map's keys may be inputs in the language's own case."""
    runs_transforms: ClassVar[bool] = False
    """A transform gets the inputs as a plain map."""
    takes_one_for_a_list: ClassVar[bool] = False
    properties: ClassVar[Mapping[str, str]] = {}
    """The SDK's that give the name of the `project` or the `stack`, by the end of their own."""
    has_outputs: ClassVar[bool] = True
    """Text that is built from an output needs one of the SDK's functions."""

    @abstractmethod
    def entry(self, main: str) -> str | None:
        """The module that Pulumi starts."""

    def started_by(self, run: Interpreter, entry: Module) -> Iterable[Closure]:
        """The functions that are called once the entry has been loaded."""
        return ()

    def inherited(self, base: Symbol, use: Use) -> Construction | None:
        """Runs the constructor of one of the SDK's classes for a subclass."""
        return None

    def input_name(self, identifier: str) -> str:
        """Pulumi's name for an input that the code spells in its own style."""
        return identifier

    def spelled_name(self, name: str) -> str:
        return name

    def is_provider(self, package: str) -> bool:
        return False

    def add_option(self, site: OptionsSite, option: str, value: str | bool) -> list[Splice] | None:
        """`value` is the one item of a list, spelled already, or a switch."""
        return None

    def alias(self, site: OptionsSite, parts: AliasCode) -> Code | None:
        return None

    def spelled_switch(self, value: bool) -> str:
        return str(value).lower()

    def realigned(self, literal: Bracketed, index: int, key: str | None) -> list[Splice]:
        """What keeps the layout where an entry gets another key, or goes."""
        return []


def imported_as(
    scope: Variables | None, is_wanted: Callable[[tuple[str, ...]], object]
) -> str | None:
    """What the code at a place calls something that it imports."""
    hidden: set[str] = set()
    while scope:
        for name, value in scope.values.items():
            if isinstance(value, Symbol) and is_wanted(value.path) and name not in hidden:
                return name
        hidden |= scope.values.keys()
        scope = scope.outer
    return None
