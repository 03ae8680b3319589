"""The setters of a kpt package that lack a value, or a use."""

from dataclasses import dataclass

from bot.model.resource import Resource


@dataclass(frozen=True, eq=False)
class UndefinedSetter(Resource):
    """A name in a `# kpt-set` comment. It stands where the package first uses it."""

    uses: int
    stops_the_render: bool
    """Otherwise the fields keep what is written in them."""
    settings: str
    """The file that holds the package's setters."""
    known: frozenset[str]

    @property
    def identity(self) -> tuple[str, ...]:
        return self.type, self.name, self.target.name


@dataclass(frozen=True, eq=False)
class UnusedSetter(Resource):
    """One that no `# kpt-set` comment names. It stands where it gets its value."""

    @property
    def identity(self) -> tuple[str, ...]:
        return self.type, self.name, self.target.name
