"""The checks that tie fields together, and that no row of constraints.yaml can state."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from bot.cluster.refusal import Refusal
from bot.cluster.validation.linked import definitions, network, others, pods, workloads

_CHECKS: dict[str, Callable[[dict[str, Any]], Iterable[Refusal]]] = {
    **pods.CHECKS,
    **workloads.CHECKS,
    **network.CHECKS,
    **others.CHECKS,
    **definitions.CHECKS,
}
"""By Go type, or for a kind that types.json lacks, by the object's type."""


def check(type_: str, struct: dict[str, Any]) -> Iterator[Refusal]:
    """Their paths start at the struct."""
    if type_ in _CHECKS:
        yield from _CHECKS[type_](struct)
