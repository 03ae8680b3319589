"""Charts from HTTP repositories and OCI registries."""

import hashlib
from collections.abc import Callable, Collection, Sequence
from threading import Lock
from typing import Any, TypeVar
from urllib.parse import urljoin

import yaml

from bot.model.kubernetes.cel.patterns import matches_whole
from bot.model.kubernetes.versions import is_exact, is_range, newest_within
from bot.tools.archives import BadArchive, unpack
from bot.tools.cache import Cache, digest
from bot.tools.chart_index import Entry, read_index
from bot.tools.downloads import Downloader, Unavailable
from bot.tools.registries import Registry

T = TypeVar("T")


class NoSuchVersion(Unavailable):
    """The repository answered, and helm would not find it either."""


class ChartStore:
    def __init__(self, hosts: Sequence[str], cache: Cache) -> None:
        self._downloader = Downloader(hosts)
        self._cache = cache
        self._locks: dict[object, Lock] = {}
        self._results: dict[object, Any] = {}

    def files(
        self, repository: str, name: str, version: str, reference: str = "", tag_filter: str = ""
    ) -> dict[str, bytes]:
        """The newest chart in a version range. Raises Unavailable.

        In a registry, a tag or a digest as `reference` takes the place of the range, and
        `tag_filter` is a regular expression that narrows it.
        """
        chart = repository.rstrip("/"), name, reference or version, bool(reference), tag_filter
        return self._once(chart, lambda: unpack(self._archive(*chart)))

    def _once(self, key: object, work: Callable[[], T]) -> T:
        with self._locks.setdefault(key, Lock()):
            if key not in self._results:
                try:
                    self._results[key] = work()
                except Unavailable as error:
                    self._results[key] = error
                except BadArchive as error:
                    self._results[key] = Unavailable(error)
                except (LookupError, TypeError, AttributeError, ValueError, yaml.YAMLError):
                    self._results[key] = Unavailable("its repository's answer is malformed")
        result: T | Unavailable = self._results[key]
        if isinstance(result, Unavailable):
            raise result
        return result

    def _archive(
        self, repository: str, name: str, version: str, is_reference: bool, tag_filter: str
    ) -> bytes:
        is_oci = repository.startswith("oci://")
        registry = Registry(f"{repository}/{name}", self._downloader) if is_oci else None
        # What is cached from a host that is no longer allowed is not used.
        self._downloader.allowed(registry.url if registry else repository)
        is_fixed = is_exact(version) or version.startswith("sha256:")
        if not (is_fixed or is_reference):
            offered = registry.versions() if registry else self._index(repository, name)
            pattern = f".*(?:{tag_filter}).*" if tag_filter else ".*"
            narrowed = [one for one in offered if matches_whole(pattern, one.replace("+", "_"))]
            version = _chosen(narrowed, version)
        key = digest(repository, name, version)
        # A tag such as `latest` moves.
        if (is_fixed or not is_reference) and (cached := self._cache.get(key)):
            return cached
        archive = registry.archive(version) if registry else self._file(repository, name, version)
        if archive is None:
            raise NoSuchVersion("its repository has no such version")
        self._cache.put(key, archive)
        return archive

    def _file(self, repository: str, name: str, version: str) -> bytes:
        entries = self._index(repository, name)
        entry = entries[_chosen(entries, version)]
        if not entry.url:
            raise Unavailable("its repository's index gives no address for it")
        archive = self._download(urljoin(f"{repository}/", entry.url))
        if entry.digest and not entry.digest.endswith(hashlib.sha256(archive).hexdigest()):
            raise Unavailable("its repository does not deliver what its index names")
        return archive

    def _index(self, repository: str, name: str) -> dict[str, Entry]:
        """The chart's entries, by version."""
        url = f"{repository}/index.yaml"
        return self._once(url, lambda: read_index(self._download(url))).get(name, {})

    def _download(self, url: str) -> bytes:
        response = self._downloader.get(url)
        if response.status != 200:
            raise Unavailable(f"its repository answers with status {response.status}")
        return response.body


def _chosen(offered: Collection[str], wanted: str) -> str:
    """As in helm, a version that is spelled the same comes before any in the range."""
    if wanted and wanted in offered:
        return wanted
    if not is_range(wanted):
        raise Unavailable("its version is neither a number nor a range that can be read")
    if newest := newest_within(offered, wanted):
        return newest
    raise NoSuchVersion("its repository has no such version")
