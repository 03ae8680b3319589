"""What Pulumi knows a resource by."""

from typing import NamedTuple

from bot.model.pulumi.computed_text import Text, may_be_equal, shape_of

UNKNOWN_TYPE = "*"


class Urn(NamedTuple):
    """What Pulumi knows a resource by, within a stack."""

    types: tuple[str, ...]
    """Its parents' and its own. It starts with `*` where a parent is not known."""
    name: Text

    @property
    def key(self) -> tuple[tuple[str, ...], str]:
        """Equal for names of one shape, so that renaming a variable changes nothing."""
        return self.types, shape_of(self.name)

    def may_be(self, other: "Urn") -> bool:
        short, long = sorted(
            (self.types, other.types), key=lambda types: (types[0] != UNKNOWN_TYPE, len(types))
        )
        known = short[1:] if short[0] == UNKNOWN_TYPE else None
        fits = long[-len(known) :] == known if known else known == () or short == long
        return fits and may_be_equal(self.name, other.name)
