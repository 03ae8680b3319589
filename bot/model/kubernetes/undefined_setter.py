"""A name in a `# kpt-set` comment to which no `apply-setters` of the package gives a value."""

from dataclasses import dataclass

from bot.model.resource import Resource


@dataclass(frozen=True, eq=False)
class UndefinedSetter(Resource):
    """One for each name and package. It stands where the name is first used."""

    uses: int
    stops_the_render: bool
    """Otherwise the fields keep what is written in them."""
    settings: str
    """The file that holds the package's setters."""
    known: frozenset[str]

    @property
    def identity(self) -> tuple[str, ...]:
        return self.type, self.name, self.target.name
