"""A Helm chart."""

from collections.abc import Mapping
from dataclasses import dataclass
from posixpath import normpath
from typing import Any, NamedTuple

from bot.model.resource import Field, Resource


@dataclass(frozen=True, eq=False)
class Chart(Resource):
    """Its `name` is its folder, and its `body` is Chart.yaml with every scalar as text."""

    files: Mapping[str, str]
    """The blob id of each other file that shapes an install, by its path within the chart."""
    values: Mapping[str, Any] | None
    """values.yaml, or None where it cannot be read."""
    values_id: str | None
    """Its blob id."""
    values_read: frozenset[tuple[str, ...]]
    """The paths that the templates name after `.Values`."""
    locked: Mapping[str, str] | None
    """Each dependency's version in Chart.lock, by name. None without that file."""
    image_code: Mapping[str, str]
    """The blob id of each changed source file of an image that it deploys by its own version."""

    is_package = True

    @property
    def label(self) -> str:
        return f"Chart {self.name}"

    @property
    def local_dependencies(self) -> list[tuple[Field, str]]:
        """Each `file://` entry of `dependencies`, and the folder that it names."""
        found = (
            (entry, entry["repository"].text or "") for entry in self.at("dependencies").children()
        )
        return [
            (entry, normpath(f"{self.name}/{address.removeprefix('file://')}"))
            for entry, address in found
            if address.startswith("file://")
        ]

    def same_as(self, other: Resource) -> bool:
        return (
            isinstance(other, Chart)
            and super().same_as(other)
            and (self.files, self.values) == (other.files, other.values)
            and self.image_code == other.image_code
        )


class LastRelease(NamedTuple):
    """What people have installed, where base holds edits that no version ships yet."""

    tag: str
    version: str
    target: str
    """The name under which the upgrade from it is judged."""
    chart: Chart
