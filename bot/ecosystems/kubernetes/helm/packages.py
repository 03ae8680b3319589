"""Gathers a chart and its dependencies, as `helm dependency build` would."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, reduce
from typing import Any

from bot.ecosystems.kubernetes.helm.values import merged
from bot.ecosystems.kubernetes.rendering.units import NotRendered
from bot.ecosystems.kubernetes.sources.charts import CHART_FILE, LOCK_FILES, VALUES_FILE
from bot.ecosystems.kubernetes.sources.local_charts import Dependency, dependencies_in
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.files.decoding import decode
from bot.files.failures import Unreadable
from bot.files.paths import within
from bot.git.repository import MAX_FILE_BYTES, Blob
from bot.languages.yaml.documents import load_mapping
from bot.languages.yaml.scalars import Dialect, as_kubectl, as_text
from bot.model import code, is_within
from bot.model.values import dig
from bot.tools.fetching.errors import NoSuchVersion, Unavailable

_MAX_DEPTH = 8
_MAX_BYTES = 200 * 2**20
_IS_TEMPLATE = re.compile(r"(charts/[^/]+/)*templates/")
_ARCHIVE = re.compile(r"charts/([^/]+)\.tgz")
_SUBCHART = re.compile(r"charts/([^/]+)/Chart\.yaml")


@dataclass(frozen=True)
class RemoteChart:
    repository: str
    name: str
    version: str
    reference: str = ""
    """The tag or the digest to fetch from a registry, where `version` only describes it."""
    tag_filter: str = ""
    """A pattern for the tags from which a range may choose."""


@dataclass
class Package:
    files: dict[str, bytes] = field(default_factory=dict)
    """By path within the top chart."""
    origins: dict[str, str] = field(default_factory=dict)
    """Where the repository has those files."""
    prefixes: dict[str, str] = field(default_factory=dict)
    """Each chart's place in `files`, by the path that helm prints for it."""
    unfetched: dict[str, dict[str, str]] = field(default_factory=dict)
    gaps: list[str] = field(default_factory=list)
    doubt: str = ""
    lacks_a_subchart: bool = False

    @cached_property
    def versions(self) -> tuple[str, ...]:
        described = self.data(CHART_FILE)
        return tuple(str(described[key]) for key in ("version", "appVersion") if described.get(key))

    def data(self, path: str, dialect: Dialect = as_text) -> dict[str, Any]:
        return dict(_parsed(self.files.get(path, b""), dialect))

    @property
    def templates(self) -> dict[str, str]:
        named = ((path, data) for path, data in self.files.items() if _IS_TEMPLATE.match(path))
        return {path: _as_text(data) for path, data in named}

    @property
    def places(self) -> dict[str, tuple[str, ...]]:
        """Where among the values each chart's own lie, by its place in `files`."""
        named = sorted(self.prefixes.items(), key=lambda pair: self._is_aliased(pair[0]))
        return {prefix: tuple(printed.split("/")[2::2]) for printed, prefix in named}

    def _is_aliased(self, printed: str) -> bool:
        return printed.split("/")[-2] != self.data(self.prefixes[printed] + CHART_FILE).get("name")

    @property
    def defaults(self) -> dict[str, Any]:
        """The chart's values, over those of its subcharts."""
        layers = []
        for prefix, place in sorted(self.places.items(), key=lambda pair: -len(pair[1])):
            own: dict[str, Any] = self.data(prefix + VALUES_FILE, as_kubectl)
            layers.append(reduce(lambda inner, key: {key: inner}, reversed(place), own))
        return merged(layers)

    def file_called(self, printed: str) -> str:
        """The file that helm means by a path such as `app/charts/alias/templates/a.yaml`."""
        fitting = (known for known in self.prefixes if printed.startswith(known))
        prefix = max(fitting, key=len, default="")
        return self.prefixes.get(prefix, "") + printed.removeprefix(prefix)


class Packer:
    def __init__(
        self, workspace: KubernetesWorkspace, is_off: Callable[[Package, Dependency], bool]
    ) -> None:
        self.package = Package()
        self._workspace = workspace
        self._is_off = is_off

    def pack(self, chart: str | RemoteChart) -> Package:
        if isinstance(chart, str):
            self._add_folder(chart, "")
        else:
            self._add_files(self._fetch(chart, chart.version), "")
        name = self.package.data(CHART_FILE).get("name")
        self._complete("", [f"{name}/"], chart if isinstance(chart, str) else None, 0)
        return self.package

    def _add_folder(self, folder: str, prefix: str) -> None:
        contents = self._workspace.contents
        blobs = dict(contents.read(self._workspace.local_charts.own_files(folder)))
        if any(blob.size > MAX_FILE_BYTES for blob in blobs.values()):
            raise NotRendered(f"a file is past the size limit of {MAX_FILE_BYTES // 2**20} MiB")
        self._add_files({within(path, folder): blob.data for path, blob in blobs.items()}, prefix)
        self.package.origins |= {prefix + within(path, folder): path for path in blobs}

    def _add_files(self, files: Mapping[str, bytes], prefix: str) -> None:
        self.package.files |= {prefix + name: data for name, data in files.items()}
        if sum(map(len, self.package.files.values())) > _MAX_BYTES:
            raise NotRendered(
                f"with its subcharts it is past the limit of {_MAX_BYTES // 2**20} MiB"
            )

    def _complete(self, prefix: str, printed: list[str], folder: str | None, depth: int) -> None:
        package = self.package
        package.prefixes |= dict.fromkeys(printed, prefix)
        if depth > _MAX_DEPTH:
            raise NotRendered("its dependencies form a circle, or are nested too deeply")
        wanted = dependencies_in(
            *(package.data(prefix + name) for name in (CHART_FILE, "requirements.yaml"))
        )
        locked = dependencies_in(*(package.data(prefix + name) for name in LOCK_FILES))
        present = self._vendored(prefix, folder)
        for dependency in wanted:
            if dependency.name not in present:
                inner = f"{prefix}charts/dependency-{len(present)}/"
                pins = [lock.version for lock in locked if lock.name == dependency.name]
                pins = [pin for pin in pins if is_within(pin, dependency.version)]
                source = self._add_dependency(dependency, pins, inner, folder, depth)
                present[dependency.name] = inner, source
        for name, (inner, source) in present.items():
            names = {used.alias or name for used in wanted if used.name == name} | {name}
            paths = [f"{above}charts/{alias}/" for above in printed for alias in names]
            self._complete(inner, paths, source, depth + 1)

    def _vendored(self, prefix: str, folder: str | None) -> dict[str, tuple[str, str | None]]:
        """By name, the place in the package and the folder of each chart in `charts/`."""
        from bot.tools.archives import BadArchive, unpack

        package = self.package
        for path in [name for name in package.files if name.startswith(prefix)]:
            if archive := _ARCHIVE.fullmatch(path.removeprefix(prefix)):
                try:
                    files = unpack(package.files.pop(path))
                except BadArchive as error:
                    raise NotRendered(f"{code(path)} cannot be used: {error}") from None
                self._add_files(files, f"{prefix}charts/{archive[1]}/")
        found = {}
        for path in [name for name in package.files if name.startswith(prefix)]:
            if subchart := _SUBCHART.fullmatch(path.removeprefix(prefix)):
                source = package.origins.get(path, "").removesuffix(f"/{CHART_FILE}")
                place = f"{prefix}charts/{subchart[1]}/"
                found[str(package.data(path).get("name"))] = (
                    place,
                    source if folder and source else None,
                )
        return found

    def _add_dependency(
        self, dependency: Dependency, pins: list[str], inner: str, folder: str | None, depth: int
    ) -> str | None:
        """Returns its folder, if it is taken from the repository."""
        local_charts, name = self._workspace.local_charts, code(dependency.name)
        local = dependency.folder_from(folder) if folder else None
        wanted, releases = [*pins, dependency.version][0], self._workspace.repositories.releases
        # An edit to a library is reviewed when it is made, through the charts that will take it.
        library = None if local else local_charts.stand_in(dependency)
        try:
            if local:
                version = str(local_charts.description(local).get("version"))
                is_fit = is_within(version, dependency.version) is not False
                if not (is_fit and local in local_charts.folders):
                    raise NotRendered(f"the repository has no fitting version of {name}")
            elif not (library and releases.folder_of(dependency)):
                self._add_published(dependency, wanted, inner, depth)
                return None
        except NotRendered as lack:
            if lack.is_verdict:
                raise
            if not library:
                if depth or not self._is_off(self.package, dependency):
                    self.package.gaps.append(lack.reason)
                self.package.lacks_a_subchart = True
                # Helm asks only that a chart of that name is there.
                stub = {"apiVersion": "v2", "name": dependency.name, "version": "0.0.0"}
                self._add_files({CHART_FILE: json.dumps(stub).encode()}, inner)
                return None
            self.package.gaps.append(f"{lack.reason}, so {code(library)} stands in for it")
        if library:
            self.package.doubt = f"That is with {code(library)} in place of the published {name}."
        source = local or library
        assert source
        self._add_folder(source, inner)
        return source

    def _add_published(self, dependency: Dependency, version: str, inner: str, depth: int) -> None:
        if not (release := self._workspace.repositories.releases.find(dependency, version)):
            chart = RemoteChart(dependency.repository, dependency.name, dependency.version)
            self._add_files(self._fetch(chart, version), inner)
            return
        contents, folder = release
        packer = Packer(self._workspace.away(contents), lambda *_: False)
        packer._add_folder(folder, "")
        packer._complete("", [], folder, depth + 1)
        self._add_files(packer.package.files, inner)
        self.package.gaps += packer.package.gaps
        self.package.lacks_a_subchart |= packer.package.lacks_a_subchart

    def _fetch(self, chart: RemoteChart, version: str) -> dict[str, bytes]:
        try:
            return self._workspace.tools.fetcher.chart(
                chart.repository, chart.name, version, chart.reference, chart.tag_filter
            )
        except NoSuchVersion:
            reason = f"the repository of {code(chart.name)} has no version {code(version)}"
            raise NotRendered(reason, is_verdict=True) from None
        except Unavailable as error:
            self.package.unfetched[chart.name] = {"version": chart.version, "reason": str(error)}
            raise NotRendered(f"the chart {code(chart.name)} is not fetched: {error}") from None


def is_switched_off(condition: str, values: Mapping[str, Any]) -> bool:
    """The first path of a dependency's `condition` that leads to a boolean decides."""
    found = (dig(values, path.strip().split(".")) for path in condition.split(","))
    return next((value for value in found if isinstance(value, bool)), True) is False


@lru_cache(64)
def _parsed(data: bytes, dialect: Dialect) -> Mapping[str, Any]:
    """Both sides, and each of a chart's Targets, ask for the same large values file."""
    try:
        return dict(load_mapping(decode("", Blob(data, len(data))), dialect).data)
    except Unreadable:
        return {}


@lru_cache(2048)
def _as_text(data: bytes) -> str:
    """One text for all of a chart's Targets, so that what is worked out from it is found again."""
    return data.decode("utf-8-sig", "replace")
