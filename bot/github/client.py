"""gidgethub's client with what it leaves to its users: origins, versions and passing faults."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Mapping
from http import HTTPStatus
from typing import Any

import aiohttp
import gidgethub.aiohttp
import msgspec
import tenacity
from yarl import URL

from bot import __version__
from bot.git.network import proxy_for, tls_context
from bot.github.budget import Budget

FIRST_REPEAT_S = 0.2

_API_VERSION = "2022-11-28"
# GitHub itself ends a request after ten seconds.
_TIMEOUT = aiohttp.ClientTimeout(total=15)
_LONGEST_WAIT_IN_PLACE_S = 3
_MAX_REDIRECTS = 3
_MOVED = (
    HTTPStatus.MOVED_PERMANENTLY,
    HTTPStatus.TEMPORARY_REDIRECT,
    HTTPStatus.PERMANENT_REDIRECT,
)
_STATUSES = frozenset(HTTPStatus)

_Answer = tuple[int, Mapping[str, str], bytes]


class TryLater(Exception):
    """A fault that should pass. The whole job is run again, since a write may have got through."""

    patience: float = 8
    """How many tries faults of this class may cost a job before its check says so."""

    def __init__(self, reason: str, *, wait_s: float = 0) -> None:
        super().__init__(reason)
        self.wait_s = wait_s


class Unanswered(TryLater):
    """There is no telling whether the request took effect."""


class CredentialsRefused(TryLater):
    """A token can expire early, and a new one can be refused for a few seconds."""

    patience = 6


class RateLimited(TryLater):
    patience = math.inf


def open_session() -> aiohttp.ClientSession:
    """Without `trust_env`, under which a `.netrc` entry would clash with the App's token."""
    return aiohttp.ClientSession(connector=aiohttp.TCPConnector(ssl=tls_context()))


class Client(gidgethub.aiohttp.GitHubAPI):
    def __init__(
        self,
        session: aiohttp.ClientSession,
        on_refused_token: Callable[[], object] = lambda: None,
        before_write: Callable[[], Awaitable[None]] | None = None,
        budget: Budget | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(session, f"wedgewatch/{__version__}", **settings)
        self._on_refused_token = on_refused_token
        self._before_write = before_write
        self._budget = budget or Budget("app")

    async def _request(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes = b""
    ) -> _Answer:
        # gidgethub would send the token to any host that a `Link` header names.
        if not self._is_github(URL(url)):
            raise gidgethub.GitHubException("GitHub's answer pointed to another host")
        harmless_to_repeat = RateLimited if method == "POST" else (RateLimited, Unanswered)
        repeating = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(harmless_to_repeat)
            & tenacity.retry_if_exception(
                lambda _: self._budget.wait_s <= _LONGEST_WAIT_IN_PLACE_S
            ),
            stop=tenacity.stop_after_attempt(3),
            wait=tenacity.wait_exponential(FIRST_REPEAT_S),
            reraise=True,
        )
        # A renamed repository redirects. aiohttp would follow a POST with a GET.
        for _ in range(_MAX_REDIRECTS):
            answer: _Answer = await repeating(self._send, method, url, headers, body)
            if answer[0] not in _MOVED:
                return answer
            target = URL(url).join(URL(answer[1].get("location", "")))
            if not self._is_github(target):
                break
            url = str(target)
        raise Unanswered("GitHub's address redirects to another host, or in a circle")

    def _is_github(self, url: URL) -> bool:
        return url.origin() == URL(self.base_url).origin()

    async def _send(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes
    ) -> _Answer:
        # GitHub may ban an App that keeps calling while it is limited.
        if self._budget.wait_s > _LONGEST_WAIT_IN_PLACE_S:
            raise self._rate_limited()
        await asyncio.sleep(self._budget.wait_s)
        if method != "GET" and self._before_write:
            await self._before_write()
        try:
            async with self._session.request(
                method,
                url,
                headers={**headers, "x-github-api-version": _API_VERSION},
                data=body,
                timeout=_TIMEOUT,
                allow_redirects=False,
                proxy=proxy_for(url),
            ) as response:
                content = await response.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Unanswered(f"GitHub could not be reached ({type(error).__name__})") from None
        if self._budget.note(response.status, response.headers, content):
            raise self._rate_limited()
        if response.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise Unanswered(f"GitHub answered {response.status}")
        if not _is_from_the_api(response, content):
            raise Unanswered(f"something other than GitHub's API answered {response.status}")
        if response.status == HTTPStatus.UNAUTHORIZED:
            self._on_refused_token()
            raise CredentialsRefused("GitHub refused the App's credentials")
        return response.status, response.headers, content

    def _rate_limited(self) -> RateLimited:
        return RateLimited("GitHub's rate limit was reached", wait_s=self._budget.wait_s)


def _is_from_the_api(response: aiohttp.ClientResponse, content: bytes) -> bool:
    """A proxy, a firewall or a maintenance page answers with any status, but not in JSON."""
    if response.status in (HTTPStatus.NO_CONTENT, *_MOVED):
        return True
    try:
        msgspec.json.decode(content, type=msgspec.Raw)
    except msgspec.DecodeError:
        return False
    return response.content_type == "application/json" and response.status in _STATUSES
