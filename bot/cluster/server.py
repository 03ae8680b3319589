"""The API server. `make conformance` compares its verdicts with those of a real one."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from bot.cluster.admission import (
    config_connector,
    limit_ranges,
    pod_security,
    policies,
    quotas,
    resizing,
)
from bot.cluster.comparison import limits, linked_limits, team_limits, transitions
from bot.cluster.decoding import decode
from bot.cluster.defaulting import lifecycle
from bot.cluster.refusal import Cause, Refusal
from bot.cluster.schemas.crds import custom_of
from bot.cluster.schemas.shapes import shape_of
from bot.cluster.validation import conflicts, constraints, keywords, structure
from bot.cluster.write import Update, Write
from bot.model import KubernetesObject, Side, Unchecked

_PLUG_INS = {
    Cause.POD_SECURITY: pod_security.check,
    Cause.LIMIT_RANGE: limit_ranges.check,
    Cause.QUOTA: quotas.check,
}


class Patched(NamedTuple):
    """A stored object, and the body that an applier makes of it."""

    stored: Write
    sent: dict[str, Any]
    is_server_side: bool


@dataclass(frozen=True)
class Response:
    write: Write

    @property
    def refusals(self) -> list[Refusal]:
        """All of them, where a real server stops at the first step that has one."""
        return [found for found in self._outcomes if isinstance(found, Refusal)]

    @property
    def unchecked(self) -> list[Unchecked]:
        return [found for found in self._outcomes if isinstance(found, Unchecked)]

    @cached_property
    def _outcomes(self) -> list[Refusal | Unchecked]:
        return list(_checked(self.write))


def submit(manifest: KubernetesObject, side: Side, over: Patched | None = None) -> Response:
    """Create an object, or update a stored one. The checks run when their outcome is asked for."""
    custom, sent = custom_of(manifest, side), over.sent if over else manifest.body
    # A decoder adds each type's defaults as it goes.
    new = custom.stored(sent) if custom else decode(sent, shape_of(manifest))
    if not over:
        return Response(Write(manifest, side, custom, sent, lifecycle.created(manifest.type, new)))
    old = custom.stored(over.stored.new) if custom else over.stored.new
    new = lifecycle.updated(manifest.type, new, old)
    return Response(
        Update(manifest, side, custom, sent, new, over.stored, old, over.is_server_side)
    )


def denials(
    cause: Cause, obj: KubernetesObject, side: Side, earlier: Write | None
) -> list[Refusal]:
    """Those of one admission plug-in that goes by other objects, and so may render them.

    `earlier` made the live object, if there is one.
    """
    if cause is Cause.POLICY:
        return list(policies.check(submit(obj, side).write, earlier))
    return list(_PLUG_INS[cause](obj, side))


def _checked(write: Write) -> Iterator[Refusal | Unchecked]:
    yield from _validated(write)
    yield from _admitted(write)
    if isinstance(write, Update):
        yield from _compared(write)


def _validated(write: Write) -> Iterator[Refusal | Unchecked]:
    """An update's manifest is valid or not whatever is stored, so only a create is asked that."""
    if not isinstance(write, Update):
        undecoded = list(structure.check(write))
        yield from undecoded
        yield from constraints.check(write)
        is_typed = all(found.cause is Cause.UNKNOWN_FIELD for found in undecoded)
        yield from keywords.check(write, is_typed)
    yield from conflicts.check(write)


def _admitted(write: Write) -> Iterator[Refusal]:
    if isinstance(write, Update):
        yield from resizing.check(write)
        yield from config_connector.check(write)


def _compared(update: Update) -> Iterator[Refusal | Unchecked]:
    yield from limits.check(update)
    yield from linked_limits.check(update)
    yield from team_limits.check(update)
    yield from transitions.check(update)
