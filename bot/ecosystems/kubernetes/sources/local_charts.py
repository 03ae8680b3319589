"""The charts of one side, and the files that go into each one's package."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from posixpath import basename
from typing import Any, NamedTuple

from bot.ecosystems.kubernetes.sources import charts
from bot.ecosystems.kubernetes.sources.manifests import MANIFEST_SUFFIXES
from bot.files.contents import Contents
from bot.files.paths import folder_of, join, within
from bot.languages.yaml.documents import mapping_at
from bot.languages.yaml.scalars import as_text
from bot.model import is_within
from bot.model.values import dig

_WORKFLOW = re.compile(
    r"\.github/workflows/[^/]+\.ya?ml|\.gitlab-ci\.yml|\.circleci/config\.yml|Makefile|Jenkinsfile"
)
_PUBLISHES = re.compile(
    r"chart-releaser|release-please|\bcr upload\b|helm[ -](push|package|cm-push|gh-pages|oci)"
)
_READS_FILES = re.compile(r'\.Files\b(?:\.\w+[ (]+(?:printf )?"([\w.*/-]+)(?=["%]))?')
_SIGNS_OF_PUBLISHING = ("cr.yaml", "artifacthub-repo.yml", "release-please-config.json")


class Dependency(NamedTuple):
    name: str
    version: str
    repository: str
    alias: str
    condition: str

    def folder_from(self, chart: str) -> str | None:
        is_local = self.repository.startswith("file://")
        return join(chart, self.repository.removeprefix("file://")) if is_local else None


def dependencies_in(*descriptions: Mapping[str, Any]) -> list[Dependency]:
    """From Chart.yaml, and from the requirements.yaml of older charts."""
    lists = (
        description["dependencies"]
        for description in descriptions
        if isinstance(description.get("dependencies"), list)
    )
    return [
        Dependency(*(str(dig(entry, [key]) or "") for key in Dependency._fields))
        for entries in lists
        for entry in entries
    ]


class LocalCharts:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._data: dict[str, dict[str, Any]] = {}

    @cached_property
    def folders(self) -> list[str]:
        """Those of all charts, subcharts included."""
        paths = self._contents.named(charts.CHART_FILE)
        return sorted(map(folder_of, self._contents.texts(paths)))

    @cached_property
    def is_published(self) -> bool:
        """Whether the repository's automation packages charts for others."""
        files = self._contents.texts(filter(_WORKFLOW.fullmatch, self._contents.blob_ids))
        is_signed = bool(self._contents.named(*_SIGNS_OF_PUBLISHING))
        return is_signed or any(_PUBLISHES.search(file.text) for file in files.values())

    def description(self, folder: str, name: str = charts.CHART_FILE) -> dict[str, Any]:
        if (path := join(folder, name)) not in self._data:
            document = mapping_at(self._contents, path, as_text)
            self._data[path] = document.data if document else {}
        return self._data[path]

    def is_library(self, folder: str) -> bool:
        return self.description(folder).get("type") == "library"

    def dependencies(self, folder: str) -> list[Dependency]:
        names = charts.CHART_FILE, "requirements.yaml"
        return dependencies_in(*(self.description(folder, name) for name in names))

    def own_files(self, folder: str) -> list[str]:
        return [
            path
            for path in self._contents.under(folder)
            if charts.is_read(within(path, folder), folder)
        ]

    def is_stray(self, path: str) -> bool:
        """Whether a manifest or values file lies in a chart's folder where no template reads it."""
        chart = charts.chart_above(path, self._contents.blob_ids)
        if not (chart and path.endswith(MANIFEST_SUFFIXES)) or charts.is_helms(within(path, chart)):
            return False
        own = (path for path in self.own_files(chart) if charts.is_template(within(path, chart)))
        top = within(path, chart).partition("/")[0]
        return not any(
            not argument or fnmatchcase(top, argument.partition("/")[0] + "*")
            for template in self._contents.texts(own).values()
            for argument in _READS_FILES.findall(template.text)
        )

    def stand_in(self, dependency: Dependency) -> str | None:
        """The repository's own copy of a library that a chart takes from a registry."""
        for folder in self.folders:
            described = self.description(folder)
            is_it = described.get("name") == dependency.name and self.is_library(folder)
            if is_it and is_within(str(described.get("version")), dependency.version):
                return folder
        return None

    def inputs(self, folder: str) -> set[str]:
        """Its own files, and those of the charts that it takes from this repository."""
        paths, queue = {join(folder, charts.CHART_FILE)}, [folder]
        for chart in queue:
            own = self.own_files(chart)
            paths.update(own)
            nested = [folder_of(path) for path in own if basename(path) == charts.CHART_FILE]
            used = [
                dependency.folder_from(chart) or self.stand_in(dependency)
                for dependency in self.dependencies(chart)
            ]
            queue += {other for other in [*nested, *used] if other and other not in queue}
        return paths
