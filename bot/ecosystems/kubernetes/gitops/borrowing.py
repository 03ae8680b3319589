"""An install for which Argo CD takes something from a second place."""

from dataclasses import dataclass, field, fields, replace

from bot.ecosystems.kubernetes.helm.installs import Install
from bot.ecosystems.kubernetes.helm.values import InlineValues, Layer, ValuesFile
from bot.ecosystems.kubernetes.rendering.elsewhere import files_of
from bot.ecosystems.kubernetes.rendering.source import root_of
from bot.ecosystems.kubernetes.rendering.units import NotRendered, Recipe, Rendering, Unit
from bot.ecosystems.kubernetes.sources.origins import Origin
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.contents import Contents
from bot.files.decoding import decode
from bot.files.failures import Unreadable
from bot.git.repository import Blob
from bot.languages.yaml.documents import mapping_at
from bot.tools.fetching.errors import Unavailable


@dataclass(frozen=True, kw_only=True)
class Borrowed(InlineValues):
    """Holds the place of a values file, until a render reads it."""

    shown: str
    file: ValuesFile = field(repr=False)
    """Its path is a URL where it has neither `origin` nor `home`."""
    origin: Origin | None = None
    home: KubernetesWorkspace | None = field(default=None, compare=False)
    """This repository, where it lends the file to a chart in another."""

    def read(self, workspace: KubernetesWorkspace, unit: Unit) -> InlineValues:
        """Raises NotRendered."""
        if self.home:
            document = mapping_at(self.home.contents, self.file.path)
            written = root_of(document, unit.target) if document else None
            return InlineValues(self._text_in(self.home.contents, is_certain=True), written)
        if self.origin:
            # The origin may be this repository by another name.
            is_certain = not workspace.repositories.has(self.file.path)
            return InlineValues(self._text_in(files_of(workspace, self.origin), is_certain))
        try:
            data = workspace.tools.fetcher.file(self.file.path)
        except Unavailable as error:
            raise NotRendered(f"{self.shown} is not fetched: {error}") from None
        return InlineValues(self._decoded(Blob(data, len(data))))

    def _text_in(self, contents: Contents, is_certain: bool) -> str:
        path = self.file.path
        if contents.has(path):
            return self._decoded(dict(contents.read([path]))[path])
        is_certain = is_certain and not contents.closed_above(path)
        if self.file.is_optional and is_certain:
            return "{}"
        raise NotRendered(f"the values file {self.shown} is missing", is_verdict=is_certain)

    def _decoded(self, blob: Blob) -> str:
        try:
            return decode("", blob).text
        except Unreadable as error:
            raise NotRendered(f"{self.shown} cannot be read: {error.reason}") from None


@dataclass(frozen=True)
class _Borrowing(Install):
    def render(self, workspace: KubernetesWorkspace, unit: Unit) -> Rendering:
        layers, unseen, lacks = list[Layer](), list(self.unseen_values), []
        origins = {layer.origin for layer in self.values if isinstance(layer, Borrowed)}
        shown = {origin.phrase for origin in origins if origin}
        for layer in self.values:
            try:
                layers.append(layer.read(workspace, unit) if isinstance(layer, Borrowed) else layer)
            except NotRendered as lack:
                assert isinstance(layer, Borrowed)
                if lack.is_verdict:
                    return Rendering(failure=lack, shown=shown)
                shown.discard(layer.origin.phrase if layer.origin else "")
                unseen.append(layer.shown)
                lacks.append((layer.shown, lack.reason))
        whole = replace(self, values=tuple(layers), unseen_values=tuple(unseen))
        rendering = Install.render(whole, workspace, unit)
        rendering.shown |= shown
        for name, why in lacks:
            for index, gap in enumerate(rendering.gaps):
                if gap.endswith(name):
                    rendering.gaps[index] = f"{gap}, because {why}"
                    rendering.missed.append(rendering.gaps[index])
        return rendering


@dataclass(frozen=True, kw_only=True)
class _ChartOrFiles(Install):
    """Only its manifest tells whether an artifact is a chart."""

    otherwise: Recipe

    def render(self, workspace: KubernetesWorkspace, unit: Unit) -> Rendering:
        as_chart = super().render(workspace, unit)
        if not as_chart.failure or "is not a chart" not in as_chart.failure.reason:
            return as_chart
        return self.otherwise.render(workspace, unit)


def borrowing(install: Install) -> Install:
    if not any(isinstance(layer, Borrowed) for layer in install.values):
        return install
    return _Borrowing(**{part.name: getattr(install, part.name) for part in fields(install)})


def with_fallback(install: Recipe, otherwise: Recipe) -> Install:
    assert isinstance(install, Install)
    parts = {part.name: getattr(install, part.name) for part in fields(install)}
    return _ChartOrFiles(**parts, otherwise=otherwise)
