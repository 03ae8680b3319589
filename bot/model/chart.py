"""A Helm chart."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bot.model.resource import Resource


@dataclass(frozen=True, eq=False)
class Chart(Resource):
    """Its `name` is its folder, and its `body` is Chart.yaml with every scalar as text."""

    files: Mapping[str, str]
    """The blob id of each other file that shapes an install, by its path within the chart."""
    values: Mapping[str, Any] | None
    """values.yaml, or None where it cannot be read."""
    values_read: frozenset[tuple[str, ...]]
    """The paths that the templates name after `.Values`."""

    @property
    def label(self) -> str:
        return f"Chart {self.name}"

    def same_as(self, other: Resource) -> bool:
        return (
            isinstance(other, Chart)
            and super().same_as(other)
            and (self.files, self.values) == (other.files, other.values)
        )
