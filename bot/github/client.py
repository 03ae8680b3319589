"""gidgethub's client with what it leaves to its users: origins, versions and passing faults."""

import time
from collections.abc import Callable, Mapping
from http import HTTPStatus
from typing import Any

import aiohttp
import gidgethub.aiohttp
from yarl import URL

from bot import __version__

_API_VERSION = "2022-11-28"
_TIMEOUT = aiohttp.ClientTimeout(total=30)
_SECONDARY_LIMIT_WAIT_S = 60


class TryLater(Exception):
    """A fault that should pass. The whole job is run again, since a write may have got through."""

    def __init__(self, reason: str, *, wait_s: float = 0, max_retries: int = 8) -> None:
        super().__init__(reason)
        self.wait_s = wait_s
        self.max_retries = max_retries


class Client(gidgethub.aiohttp.GitHubAPI):
    def __init__(
        self,
        session: aiohttp.ClientSession,
        on_refused_token: Callable[[], object] = lambda: None,
        **settings: Any,
    ) -> None:
        super().__init__(session, f"wedgewatch/{__version__}", **settings)
        self._on_refused_token = on_refused_token

    async def _request(
        self, method: str, url: str, headers: Mapping[str, str], body: bytes = b""
    ) -> tuple[int, Mapping[str, str], bytes]:
        # gidgethub would send the token to any host that a `Link` header names.
        if URL(url).origin() != URL(self.base_url).origin():
            raise gidgethub.GitHubException("GitHub's answer pointed to another host")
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
            raise TryLater(f"GitHub could not be reached ({type(error).__name__})") from None
        self._raise_if_passing(response.status, response.headers, content)
        return response.status, response.headers, content

    def _raise_if_passing(self, status: int, headers: Mapping[str, str], content: bytes) -> None:
        if status == HTTPStatus.UNAUTHORIZED:
            # A token can expire early, and a new one can be refused for a few seconds.
            self._on_refused_token()
            raise TryLater("GitHub refused the App's credentials", max_retries=5)
        if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            raise TryLater(f"GitHub answered {status}")
        if (wait_s := _rate_limit_wait(status, headers, content)) is not None:
            raise TryLater("GitHub's rate limit was reached", wait_s=wait_s)


def _rate_limit_wait(status: int, headers: Mapping[str, str], content: bytes) -> float | None:
    if status not in (HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS):
        return None
    if headers.get("retry-after", "").isdigit():
        return int(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and "x-ratelimit-reset" in headers:
        return int(headers["x-ratelimit-reset"]) - time.time()
    is_limit = status == HTTPStatus.TOO_MANY_REQUESTS or b"rate limit" in content
    return _SECONDARY_LIMIT_WAIT_S if is_limit else None
