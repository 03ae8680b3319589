"""gidgethub's client with what it leaves to its users: origins, versions and passing faults."""

import asyncio
import math
from collections.abc import Awaitable, Callable, Mapping
from http import HTTPStatus
from typing import Any

import aiohttp
import gidgethub.aiohttp
import tenacity
from yarl import URL

from bot import __version__
from bot.github.budget import Budget

FIRST_REPEAT_S = 0.2

_API_VERSION = "2022-11-28"
# GitHub itself ends a request after ten seconds.
_TIMEOUT = aiohttp.ClientTimeout(total=15)
_LONGEST_WAIT_IN_PLACE_S = 3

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
        if URL(url).origin() != URL(self.base_url).origin():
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
        return await repeating(self._send, method, url, headers, body)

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
            # A followed redirect would turn a POST into a GET that looks successful.
            async with self._session.request(
                method,
                url,
                headers={**headers, "x-github-api-version": _API_VERSION},
                data=body,
                timeout=_TIMEOUT,
                allow_redirects=False,
            ) as response:
                content = await response.read()
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Unanswered(f"GitHub could not be reached ({type(error).__name__})") from None
        if self._budget.note(response.status, response.headers, content):
            raise self._rate_limited()
        if response.status == HTTPStatus.UNAUTHORIZED:
            self._on_refused_token()
            raise CredentialsRefused("GitHub refused the App's credentials")
        if response.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise Unanswered(f"GitHub answered {response.status}")
        return response.status, response.headers, content

    def _rate_limited(self) -> RateLimited:
        return RateLimited("GitHub's rate limit was reached", wait_s=self._budget.wait_s)
