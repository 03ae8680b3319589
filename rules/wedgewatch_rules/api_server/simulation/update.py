"""One update, as the server's validation sees it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bot.model import KubernetesObject
from wedgewatch_rules.api_server.simulation import lifecycle
from wedgewatch_rules.api_server.simulation.decoding import decode
from wedgewatch_rules.api_server.simulation.merging import Mode, merge
from wedgewatch_rules.api_server.simulation.shapes import shape_of


@dataclass(frozen=True)
class Update:
    before: KubernetesObject
    after: KubernetesObject
    mode: Mode

    @cached_property
    def old(self) -> dict[str, Any]:
        return as_created(self.before)

    @cached_property
    def afresh(self) -> dict[str, Any]:
        """What head would give in an empty cluster."""
        return as_created(self.after)

    @cached_property
    def sent(self) -> dict[str, Any]:
        """The result of the merge, before it is decoded."""
        shape = shape_of(self.after)
        sent: dict[str, Any] = merge(self.old, self.before.body, self.after.body, shape, self.mode)
        return sent

    @cached_property
    def new(self) -> dict[str, Any]:
        return lifecycle.updated(self.after.type, decode(self.sent, shape_of(self.after)), self.old)


def as_created(obj: KubernetesObject) -> dict[str, Any]:
    """What the server holds where this manifest is the first that it gets."""
    return lifecycle.created(obj.type, decode(obj.body, shape_of(obj)))
