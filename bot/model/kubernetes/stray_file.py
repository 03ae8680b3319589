"""A YAML file that is no manifest, in a folder of which Flux builds every YAML file."""

from dataclasses import dataclass

from bot.model.resource import Resource


@dataclass(frozen=True, eq=False)
class StrayFile(Resource):
    """Its `name` is its path."""

    is_source_seen: bool
    """Whether the repository declares the source, and so shows all that the source ignores."""

    @property
    def label(self) -> str:
        return self.name

    @property
    def identity(self) -> tuple[str, ...]:
        return self.type, self.name, self.target.name

    def is_secret(self, path: tuple[object, ...]) -> bool:
        # It may hold anything.
        return True
