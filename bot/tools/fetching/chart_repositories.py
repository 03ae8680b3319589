"""Reads a chart from a repository that has an index.yaml."""

import hashlib
from collections.abc import Collection
from tempfile import TemporaryFile
from urllib.parse import urljoin

import msgspec

from bot.model.kubernetes.versions import is_range, newest_within
from bot.tools.cache import Cache, digest
from bot.tools.fetching.chart_index import Entry, read_index
from bot.tools.fetching.downloads import Downloader
from bot.tools.fetching.errors import NoSuchVersion, Unavailable
from bot.tools.fetching.logins import Login

_NOT_MODIFIED = 304

Index = dict[str, dict[str, Entry]]


def fetch_index(
    repository: str, downloader: Downloader, login: Login | None, cache: Cache
) -> Index:
    """A large one takes seconds to read, so the result is kept for as long as its ETag holds."""
    key = digest("index", repository, str(bool(login)))
    stored = cache.get(key)
    etag, index = msgspec.json.decode(stored, type=tuple[str, Index]) if stored else ("", {})
    with TemporaryFile() as file:
        asked = {"if-none-match": etag} if etag else {}
        response = downloader.get(f"{repository}/index.yaml", login, asked, into=file)
        if etag and response.status == _NOT_MODIFIED:
            return index
        response.whole("its repository")
        file.seek(0)
        index = read_index(file)
    if etag := response.headers.get("etag", ""):
        cache.put(key, msgspec.json.encode((etag, index)))
    return index


def fetch_archive(
    repository: str, entry: Entry, downloader: Downloader, login: Login | None
) -> bytes:
    if not entry.url:
        raise Unavailable("its repository's index gives no address for it")
    archive = downloader.get(urljoin(f"{repository}/", entry.url), login).whole("its repository")
    if entry.digest and not entry.digest.endswith(hashlib.sha256(archive).hexdigest()):
        raise Unavailable("its repository does not deliver what its index names")
    return archive


def chosen(offered: Collection[str], wanted: str) -> str:
    """As in helm, a version that is spelled the same comes before any in the range."""
    if wanted and wanted in offered:
        return wanted
    if not is_range(wanted):
        raise Unavailable("its version is neither a number nor a range that can be read")
    if newest := newest_within(offered, wanted):
        return newest
    raise NoSuchVersion("its repository has no such version")
