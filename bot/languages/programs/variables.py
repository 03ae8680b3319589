"""The variables that are in reach at a point of a program, and the code that they can hold."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from bot.languages.programs.syntax import Function, Parameter, bare_text, words_in
from bot.languages.programs.values import UNKNOWN, Holder, Series, Struct, Value, either


@dataclass(eq=False)
class Variables(Holder):
    """One block's, one function's or one module's."""

    outer: "Variables | None" = None
    values: dict[str, Value] = field(default_factory=dict)
    is_block: bool = True
    outer_names: frozenset[str] = frozenset()
    included: tuple["Variables", ...] = ()

    def holder_of(self, name: str) -> "Variables | None":
        block: Variables | None = self
        while block is not None:
            if name in block.values:
                return block
            for module in block.included:
                if name in module.values:
                    return module
            block = block.outer
        return None

    def get(self, name: str) -> Value | None:
        holder = self.holder_of(name)
        value = holder.values[name] if holder else None
        return value.forced() if isinstance(value, Deferred) else value

    @property
    def function(self) -> "Variables":
        """Those of the function, or of the module, that the block lies in."""
        return self.outer.function if self.is_block and self.outer else self

    def frozen(self) -> "Variables":
        """What is in reach now, for code to be evaluated here later."""
        chain = [self]
        while chain[-1].is_block and chain[-1].outer:
            chain.append(chain[-1].outer)
        values = {name: value for block in reversed(chain) for name, value in block.values.items()}
        return Variables(chain[-1], values, is_block=False)

    def state(self) -> Self:
        return replace(self, values=dict(self.values))

    def take(self, states: Sequence[Self], condition: int = 0) -> None:
        values = {name: value for state in states for name, value in state.values.items()}
        for name, value in values.items() if len(states) > 1 else ():
            if any(state.values.get(name, value) is not value for state in states):
                options = [state.get(name) or value for state in states if name in state.values]
                values[name] = either(options, condition)
        self.values = values


@dataclass(eq=False)
class Deferred(Value):
    compute: Callable[[], Value]
    value: Value | None = None

    def forced(self) -> Value:
        if self.value is None:
            self.value = UNKNOWN  # For a definition that leads back to itself.
            self.value = self.compute()
        return self.value


@dataclass(eq=False)
class Type(Value):
    """A class, or a struct with its methods."""

    name: str
    variables: Variables
    bases: tuple[Value, ...] = ()
    methods: dict[str, "Closure"] = field(default_factory=dict)
    fields: tuple[Parameter, ...] = ()
    statics: Struct = field(default_factory=Struct)
    """The values of its own fields, as far as they have been read or set."""

    def essence(self) -> Iterable[object]:
        return (self.name,)

    def lineage(self) -> Iterator[Value]:
        """Itself, and then what it inherits from."""
        seen: list[Value] = [self]
        for cls in seen:
            yield cls
            for base in cls.bases if isinstance(cls, Type) else ():
                found = base.forced() if isinstance(base, Deferred) else base
                seen += [] if found in seen else [found]

    def method(self, name: str) -> "Closure | None":
        types = (ancestor for ancestor in self.lineage() if isinstance(ancestor, Type))
        return next((cls.methods[name] for cls in types if name in cls.methods), None)


@dataclass(frozen=True, eq=False)
class Closure(Value):
    function: Function
    variables: Variables
    owner: Type | None = None
    receiver: Value | None = None

    def essence(self) -> Iterator[object]:
        """Its code, and whatever in its reach the code names."""
        yield from (bare_text(self.function), self.receiver)
        words = sorted(words_in(self.function))
        for value in filter(None, map(self.variables.get, words)):
            yield from map(value.variables.get, words) if isinstance(value, Module) else [value]


@dataclass(frozen=True, eq=False)
class Module(Value):
    variables: Variables
    path: str
    """The file or the folder."""


@dataclass(frozen=True, eq=False)
class Inherited(Value):
    """An object as a type's parents see it."""

    receiver: Value
    owner: Type


@dataclass(frozen=True, eq=False)
class Partial(Value):
    """A function with some of its arguments."""

    callee: Value
    positional: Series
    named: Struct

    def essence(self) -> Iterable[object]:
        return self.callee, self.positional, self.named
