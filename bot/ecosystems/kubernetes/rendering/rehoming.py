"""What is written in another repository gets a place in this one, where a finding can point."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeVar

from bot.ecosystems.kubernetes.rendering.source import RenderedSource, Writing
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.languages.yaml.source import YamlSource
from bot.model import Field, KubernetesObject, Overlay, Resource
from bot.model.resource import R
from bot.model.text import Span

_Written = TypeVar("_Written", Writing, Field)


@dataclass(frozen=True, eq=False)
class Rehomed(RenderedSource):
    """The Source of a Resource that another repository declares."""

    workspace: KubernetesWorkspace | None = None
    """That in which it was rendered."""

    @property
    def is_from_afar(self) -> bool:
        """As opposed to a submodule."""
        return bool(self.workspace and self.workspace.contents.label)

    def written_beside(
        self, type_: str, fits: Callable[[KubernetesObject], bool]
    ) -> list[KubernetesObject]:
        """The objects that its own repository declares."""
        if self.workspace is None:
            return []
        found = list(filter(fits, self.workspace.plain.objects(type_)))
        return Rehoming(self.workspace, self.fallback()).applied_to(found)


@dataclass(frozen=True)
class Rehoming:
    workspace: KubernetesWorkspace
    """That of the render, which has files of another repository."""
    anchor: Span

    def applied_to(self, resources: Sequence[R]) -> list[R]:
        # Whether another repository's patches hit anything is that repository's business.
        return [
            self._moved(resource)
            for resource in resources
            if not isinstance(resource, Overlay) or self._is_ours(resource)
        ]

    def _moved(self, resource: R) -> R:
        old, is_ours = resource.source, self._is_ours(resource)
        writings: Callable[[], Sequence[Writing]] = list
        values: Callable[[], Sequence[Field]] = list
        output = old if isinstance(old, YamlSource) else None
        if isinstance(old, RenderedSource):
            find_writings, find_values, output = old.find_writings, old.find_values, old.output
            writings = cache(lambda: self._ours_among(find_writings()))
            values = cache(lambda: self._ours_among(find_values()))
            if is_ours:
                kept = replace(old, find_writings=writings, find_values=values)
                return replace(resource, source=kept)
        elif is_ours:
            return resource
        path, anchor = self.anchor.file.path, self.anchor
        source = Rehomed(
            path, resource.body, writings, lambda: anchor, values, output, self.workspace
        )
        if isinstance(resource, KubernetesObject) and self.workspace.contents.under(
            chart := resource.provenance.chart or "/"
        ):
            # This repository may have a chart in a folder of the same name.
            made = replace(resource.provenance, chart=self.workspace.contents.real(chart))
            return replace(resource, source=source, provenance=made)
        return replace(resource, source=source)

    def _ours_among(self, found: Sequence[_Written]) -> list[_Written]:
        return [
            written
            for written in found
            if self._is_ours((written.field if isinstance(written, Writing) else written).resource)
        ]

    def _is_ours(self, resource: Resource) -> bool:
        return self.workspace.repositories.has(resource.source.path)
