"""The forms that every language is lowered to. Statements are expressions without a value."""

from dataclasses import dataclass

from bot.model.text import Span
from bot.readers.brackets import Brackets


@dataclass(frozen=True, eq=False)
class Expr:
    span: Span


@dataclass(frozen=True, eq=False)
class Other(Expr):
    """Anything not understood. Its parts are still searched for constructors."""

    parts: tuple[Expr, ...] = ()


@dataclass(frozen=True, eq=False)
class Steps(Expr):
    """Statements that run in order, in the scope that they stand in."""

    statements: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class Literal(Expr):
    value: object


@dataclass(frozen=True, eq=False)
class Name(Expr):
    name: str


@dataclass(frozen=True, eq=False)
class Import(Expr):
    """A package, then the names of the members taken from it."""

    path: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Member(Expr):
    owner: Expr
    key: str | None
    """None where the key is computed."""
    is_identifier: bool = True


@dataclass(frozen=True, eq=False)
class Template(Expr):
    """Parts joined into a string, by interpolation or by `+`."""

    parts: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class Item:
    """One of the things between brackets: an entry, an element or an argument."""

    span: Span
    value: Expr
    key: str | None = None
    is_identifier: bool = True
    """The key is a name in the language's own style, not a string."""
    is_spread: bool = False


@dataclass(frozen=True, eq=False)
class Bracketed(Expr):
    items: tuple[Item, ...]

    @property
    def brackets(self) -> Brackets:
        return Brackets(self.span, tuple(item.span for item in self.items))


@dataclass(frozen=True, eq=False)
class Record(Bracketed):
    type: Expr | None = None
    """What names its type, in a language that has typed literals."""


@dataclass(frozen=True, eq=False)
class Array(Bracketed):
    pass


@dataclass(frozen=True, eq=False)
class Call(Expr):
    callee: Expr
    arguments: Bracketed


@dataclass(frozen=True, eq=False)
class Either(Expr):
    """One of the options, depending on a condition."""

    options: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class Fallback(Expr):
    """`first`, or `second` where that is unset."""

    first: Expr
    second: Expr


@dataclass(frozen=True, eq=False)
class Assign(Expr):
    target: Expr
    value: Expr
    declares: bool = False
    """It makes a variable that ends with its block."""


@dataclass(frozen=True, eq=False)
class Branches(Expr):
    """Exactly one of the blocks runs. A loop's body, or an `if` alone, pairs with an empty one."""

    blocks: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class Leave(Expr):
    """A return, or with no value, a throw."""

    value: Expr | None


@dataclass(frozen=True, eq=False)
class Parameter:
    names: tuple[str, ...]
    """The variables that it binds: several where it is a pattern."""
    default: Expr | None = None
    is_plain: bool = True
    """It takes one argument, whole."""


@dataclass(frozen=True, eq=False)
class Function(Expr):
    name: str | None
    parameters: tuple[Parameter, ...]
    body: Expr
    receiver: str | None = None
    """What a method calls its object."""
    owner: str | None = None
    """The type that a method belongs to."""
