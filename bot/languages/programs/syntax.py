"""The forms that every language is lowered to. Statements are expressions without a value."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from weakref import WeakKeyDictionary

from bot.languages.brackets import Brackets
from bot.languages.programs.recipes import without_layout
from bot.model.text import Span

CONSTRUCTOR, SUPER, DEFAULT_EXPORT = "constructor", "super", "default"


@dataclass(frozen=True, eq=False)
class Expr:
    span: Span


@dataclass(frozen=True, eq=False)
class Other(Expr):
    """Anything not understood. Its parts are still evaluated."""

    parts: tuple[Expr, ...] = ()

    @cached_property
    def skeleton(self) -> str:
        """Its text around the parts."""
        text, position, pieces = self.span.file.text, self.span.start, []
        for part in self.parts:
            pieces.append(text[position : part.span.start])
            position = max(position, part.span.end)
        return without_layout("".join([*pieces, text[position : self.span.end]]))


@dataclass(frozen=True, eq=False)
class Lazy(Expr):
    """Code that is lowered only if it is reached, as most of a large program never is."""

    lower: Callable[[], Expr]

    @cached_property
    def lowered(self) -> Expr:
        return self.lower()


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
    """A package, then the names of the members taken from it. A built-in's package is ""."""

    path: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Include(Expr):
    """Brings every name of a module into reach."""

    module: Expr


@dataclass(frozen=True, eq=False)
class Member(Expr):
    owner: Expr
    key: str | None
    """None where `index` computes it."""
    is_identifier: bool = True
    index: Expr | None = None


@dataclass(frozen=True, eq=False)
class Pointer(Expr):
    """The address of a variable, through which a call can set it."""

    target: Expr


@dataclass(frozen=True, eq=False)
class Template(Expr):
    """Parts joined by interpolation or by `+`."""

    parts: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class Operation(Expr):
    """`not`, `and`, `or`, `??`, `in`, a comparison, or arithmetic."""

    operator: str
    operands: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class Item:
    """One of the things between brackets: an entry, an element or an argument."""

    span: Span
    value: Expr
    key: str | None = None
    is_identifier: bool = True
    """The key is a name in the language's own style, not a string."""
    is_spread: bool = False
    index: Expr | None = None
    """What computes the key."""


@dataclass(frozen=True, eq=False)
class Bracketed(Expr):
    items: tuple[Item, ...]

    @cached_property
    def places(self) -> dict[Item, int]:
        return {item: index for index, item in enumerate(self.items)}

    @property
    def brackets(self) -> Brackets:
        return Brackets(self.span, tuple(item.span for item in self.items))


@dataclass(frozen=True, eq=False)
class Record(Bracketed):
    type: Expr | None = None
    """What names its type, in a language that has typed literals."""
    is_copied: bool = False
    """Assigning it copies it, as with a struct in Go."""
    may_be_value: bool = False
    """Where `type` turns out to name a value, it stands for that, as with `new(x)` in Go."""


@dataclass(frozen=True, eq=False)
class Array(Bracketed):
    type: Expr | None = None
    """Where this turns out to be a struct, the items are its fields in order."""


@dataclass(frozen=True, eq=False)
class Results(Bracketed):
    """What a function returns, where that is several values."""


@dataclass(frozen=True, eq=False)
class Call(Expr):
    callee: Expr
    arguments: Bracketed


@dataclass(frozen=True, eq=False)
class Part:
    target: Expr
    key: str | int | None
    """None for a part that is not worked out, such as the rest."""
    default: Expr | None = None


@dataclass(frozen=True, eq=False)
class Pattern(Expr):
    """A target that takes a value apart."""

    parts: tuple[Part, ...]
    is_results: bool = False
    """It takes a call's several results. A single one goes to the first part."""


@dataclass(frozen=True, eq=False)
class Assign(Expr):
    target: Expr
    value: Expr
    declares: bool = False
    """It makes a variable that ends with its block."""
    is_deferred: bool = False
    """The value is worked out when it is first read, as a package's variables are in Go."""


@dataclass(frozen=True, eq=False)
class Outer(Expr):
    """Says that assignments to these names reach outside the function."""

    names: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Branches(Expr):
    """Exactly one of the blocks runs, in a scope of its own."""

    blocks: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class If(Expr):
    condition: Expr
    then: Expr
    otherwise: Expr


@dataclass(frozen=True, eq=False)
class Loop(Expr):
    target: Expr
    items: Expr
    body: Expr
    is_switch: bool = False
    """It takes `break`, and leaves `continue` to the loop around it."""


@dataclass(frozen=True, eq=False)
class While(Expr):
    condition: Expr
    body: Expr
    step: Expr
    counters: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Gather(Expr):
    """The list, or the map, of what its body yields."""

    body: Expr
    is_map: bool = False


@dataclass(frozen=True, eq=False)
class Yield(Expr):
    value: Expr
    key: Expr | None = None


@dataclass(frozen=True, eq=False)
class Try(Expr):
    body: Expr
    handlers: tuple[Expr, ...]


@dataclass(frozen=True, eq=False)
class Leave(Expr):
    """A return, or with no value, a throw."""

    value: Expr | None


class Exit(Enum):
    """The ways out of a block, the nearest first."""

    CONTINUE = auto()
    BREAK = auto()
    RETURN = auto()
    THROW = auto()


@dataclass(frozen=True, eq=False)
class Jump(Expr):
    exit: Exit


@dataclass(frozen=True, eq=False)
class Parameter:
    target: Expr
    default: Expr | None = None
    gathers: str = ""
    """`*` where it takes the rest of the arguments, and `**` the rest of the named ones."""
    type: Expr | None = None

    @property
    def name(self) -> str:
        return self.target.name if isinstance(self.target, Name) else ""


@dataclass(frozen=True, eq=False)
class Function(Expr):
    name: str | None
    parameters: tuple[Parameter, ...]
    body: Expr
    receiver: str | None = None
    """What a method calls its object."""
    owner: str | None = None
    """The type that a method belongs to, where it is written outside that type."""
    is_getter: bool = False
    decorators: str = ""


@dataclass(frozen=True, eq=False)
class Class(Expr):
    name: str | None
    bases: tuple[Expr, ...] = ()
    methods: tuple[Function, ...] = ()
    fields: tuple[Parameter, ...] = ()


_WORD = re.compile(r"[A-Za-z_$][\w$]*")
_WORDS: WeakKeyDictionary[Expr, frozenset[str]] = WeakKeyDictionary()
_BARE: WeakKeyDictionary[Expr, str] = WeakKeyDictionary()


def words_in(code: Expr) -> frozenset[str]:
    if code not in _WORDS:
        _WORDS[code] = frozenset(_WORD.findall(code.span.text))
    return _WORDS[code]


def bare_text(code: Expr) -> str:
    if code not in _BARE:
        _BARE[code] = without_layout(code.span.text)
    return _BARE[code]


def builtin(span: Span, name: str, *arguments: Expr) -> Call:
    """A call that stands for a piece of syntax."""
    items = tuple(Item(argument.span, argument) for argument in arguments)
    return Call(span, Import(span, ("", name)), Bracketed(span, items))
