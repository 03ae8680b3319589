"""A key that one YAML map has more than once."""

from dataclasses import dataclass
from typing import NamedTuple

from bot.model.paths import Address
from bot.model.resource import Resource


class Repeat(NamedTuple):
    address: Address
    first_line: int
    is_equal: bool
    """Both have the same value, so nothing is lost."""


@dataclass(frozen=True, eq=False)
class RepeatingDocument(Resource):
    """A manifest, a patch, a kustomization or values, to which the change adds `repeats`."""

    repeats: tuple[Repeat, ...]

    @property
    def label(self) -> str:
        return self.name

    def is_secret(self, path: tuple[object, ...]) -> bool:
        return self.body.get("kind") == "Secret"
