"""Why a generator or a template gives nothing. A limit or a lack of ours is NotRendered."""

from bot.ecosystems.kubernetes.rendering.units import NotRendered
from bot.model.paths import Address

MAX_ROWS = 2000


class Refused(Exception):
    """The real controller fails too."""

    def __init__(self, address: Address, reason: str, *, is_certain: bool = True) -> None:
        super().__init__(reason)
        self.address, self.is_certain = address, is_certain


def check_count(count: int) -> None:
    if count > MAX_ROWS:
        raise NotRendered(f"it generates more than the limit of {MAX_ROWS:,} sets of parameters")
