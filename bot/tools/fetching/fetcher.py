"""The sources of one review. Each is fetched once, so that both sides see the same."""

from collections.abc import Callable
from functools import partial
from threading import Lock
from typing import Any, NamedTuple, TypeVar

import yaml

from bot.git.snapshot import Snapshot
from bot.model.kubernetes.cel.patterns import matches_whole
from bot.model.kubernetes.versions import is_exact
from bot.tools.archives import BadArchive, files_in, unpack
from bot.tools.cache import Cache, digest
from bot.tools.fetching import chart_repositories, scratch
from bot.tools.fetching.addresses import host_of, web_address
from bot.tools.fetching.downloads import Downloader
from bot.tools.fetching.errors import NoSuchVersion, Refused, Unavailable
from bot.tools.fetching.git_remotes import COMMIT_ID, GitRemote
from bot.tools.fetching.guard import Guard
from bot.tools.fetching.known_sources import KnownSources
from bot.tools.fetching.logins import Login, find_login
from bot.tools.fetching.registries import Registry
from bot.tools.options import RenderOptions

T = TypeVar("T")


class _Source(NamedTuple):
    url: str
    chart: str = ""
    is_git: bool = False


class Fetcher:
    """Each method raises Unavailable."""

    def __init__(self, options: RenderOptions, cache: Cache, trusted: Snapshot | None) -> None:
        """Logins are spent only on the sources that `trusted` uses."""
        self._options, self._cache = options, cache
        self._known = KnownSources(trusted)
        self._guard = Guard(options)
        self._downloader = Downloader(self._guard)
        self._locks: dict[object, Lock] = {}
        self._results: dict[object, Any] = {}
        self.has_read_private = False

    def chart(
        self, repository: str, name: str, version: str, reference: str = "", tag_filter: str = ""
    ) -> dict[str, bytes]:
        """The newest chart in a version range.

        In a registry, a tag or a digest as `reference` takes the place of the range, and
        `tag_filter` is a regular expression that narrows it.
        """
        source = _Source(repository.rstrip("/"), name)
        fetch = (
            partial(self._from_registry, source, reference, version, tag_filter)
            if repository.startswith("oci://")
            else partial(self._from_index, source, version)
        )
        wanted = reference or version
        return self._fetched(source, (wanted, tag_filter), _is_fixed(wanted), fetch, unpack)

    def artifact(self, url: str, reference: str, version_range: str = "") -> Snapshot:
        source, wanted = _Source(url.rstrip("/")), reference or version_range
        fetch = partial(self._from_registry, source, reference, version_range, "")
        return self._fetched(source, ("artifact", wanted), _is_fixed(wanted), fetch, _as_snapshot)

    def file(self, url: str) -> bytes:
        def fetch(login: Login | None) -> bytes:
            return self._downloader.get(url, login).whole(f"`{host_of(url)}`")

        return self._fetched(_Source(url), ("file",), False, fetch, bytes)

    def snapshot(self, url: str, revision: str) -> Snapshot:
        """`revision` is a branch, a tag, a ref, a whole commit id, a version range or `HEAD`."""
        source = _Source(web_address(url).rstrip("/"), is_git=True)
        revision = revision or "HEAD"

        def remote(login: Login | None) -> GitRemote:
            return self._once(
                ("remote", source, login), lambda: GitRemote(source.url, self._downloader, login)
            )

        def resolve(login: Login | None) -> bytes:
            return " ".join(remote(login).resolve(revision)).encode()

        commit = name = revision
        if not COMMIT_ID.fullmatch(revision):
            found = self._fetched(source, ("revision", revision), False, resolve, bytes.decode)
            commit, name = found.split(" ", 1)
        read = partial(scratch.snapshot_of_pack, commit)
        return self._fetched(source, (commit,), True, lambda login: remote(login).pack(name), read)

    def _from_registry(
        self, source: _Source, reference: str, versions: str, tag_filter: str, login: Login | None
    ) -> bytes:
        registry = Registry(f"{source.url}/{source.chart}".rstrip("/"), self._downloader, login)
        version = reference or versions
        if not (reference or _is_fixed(version)):
            pattern = f".*(?:{tag_filter}).*" if tag_filter else ".*"
            tags = registry.versions()
            offered = [tag for tag in tags if matches_whole(pattern, tag.replace("+", "_"))]
            version = chart_repositories.chosen(offered, versions)
        return registry.archive(version, is_chart=bool(source.chart))

    def _from_index(self, source: _Source, versions: str, login: Login | None) -> bytes:
        url, downloader = source.url, self._downloader
        index = self._once(
            ("index", url, login),
            lambda: chart_repositories.fetch_index(url, downloader, login, self._cache),
        )
        entries = index.get(source.chart, {})
        entry = entries[chart_repositories.chosen(entries, versions)]
        return chart_repositories.fetch_archive(url, entry, downloader, login)

    def _fetched(
        self,
        source: _Source,
        version: tuple[str, ...],
        is_fixed: bool,
        fetch: Callable[[Login | None], bytes],
        read: Callable[[bytes], T],
    ) -> T:
        """What may move is taken from the cache only offline."""

        def work() -> T:
            # What is cached from a host that is no longer allowed is not used.
            dialled = self._guard.route(self._address_of(source)).url
            public, private = (
                digest(sort, dialled, source.chart, *version) for sort in ("public", "private")
            )
            if is_fixed or self._options.is_offline:
                if (data := self._cache.get(public)) is not None:
                    return read(data)
                if (data := self._cache.get(private)) is not None and self._is_known(source):
                    self.has_read_private = True
                    return read(data)
            if self._options.is_offline:
                raise Unavailable("the review is offline, and the cache does not have it")
            try:
                data, login = self._with_any_login(source, dialled, fetch)
            except NoSuchVersion:
                if self._guard.mirror_of(host_of(web_address(source.url))):
                    # The mirror may lag behind its origin.
                    raise Unavailable("its mirror does not have that version") from None
                raise
            if login:
                self.has_read_private = True
            result = read(data)
            self._cache.put(private if login else public, data)
            return result

        return self._once((source, version), work)

    def _with_any_login(
        self, source: _Source, dialled: str, fetch: Callable[[Login | None], bytes]
    ) -> tuple[bytes, Login | None]:
        """First without one, so that a public source wakes no keychain and fears no stale login."""
        try:
            return fetch(None), None
        except Refused as refusal:
            find = partial(find_login, self._options.logins, dialled, source.is_git)
            if not (login := self._once(("login", dialled, source.is_git), find)):
                raise
            if not self._is_known(source):
                raise Unavailable(
                    f"{refusal} without a login, and logins are kept for the sources that the "
                    "base branch already uses"
                ) from None
        return fetch(login), login

    def _is_known(self, source: _Source) -> bool:
        with self._locks.setdefault("known", Lock()):
            return self._known.includes(*source)

    def _address_of(self, source: _Source) -> str:
        is_oci = source.url.startswith("oci://")
        return Registry(source.url, self._downloader).url if is_oci else source.url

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


def _is_fixed(version: str) -> bool:
    return is_exact(version) or version.startswith("sha256:")


def _as_snapshot(archive: bytes) -> Snapshot:
    return scratch.snapshot_of_files(files_in(archive))
