"""An object on its way through the server, as the checks see it."""

from dataclasses import dataclass
from typing import Any

from bot.cluster.schemas.crds import Custom
from bot.cluster.values import dig
from bot.model import FieldPath, KubernetesObject, Side
from bot.model.diff import Delta


@dataclass(frozen=True)
class Write:
    """A create, unless it is an `Update`."""

    manifest: KubernetesObject
    side: Side
    """What else is deployed, and the settings."""
    custom: Custom | None
    """None for a built-in kind, and where the CRD is not at hand."""
    sent: dict[str, Any]
    """The body before it is decoded."""
    new: dict[str, Any]
    """What the server will store, unless it refuses."""


@dataclass(frozen=True)
class Update(Write):
    stored: Write
    """The one that made the live object."""
    old: dict[str, Any]
    """The live object, as the server reads it now."""
    is_server_side: bool

    def delta(self, path: FieldPath) -> Delta:
        return Delta(path, dig(self.old, path), dig(self.new, path))
