"""HTTP GET, past the guard. Each redirect is checked like a first request."""

import io
import socket
import ssl
import time
from collections.abc import Mapping
from contextlib import closing, suppress
from email.message import Message
from functools import cached_property
from http.client import HTTPConnection, HTTPException, HTTPResponse
from typing import IO, Any, NamedTuple
from urllib.parse import urljoin, urlsplit
from urllib.request import HTTPErrorProcessor, HTTPSHandler, ProxyHandler, Request, build_opener

from bot import __version__
from bot.git.network import proxy_for, tls_context
from bot.tools.fetching.errors import Refused, Unavailable
from bot.tools.fetching.guard import CONNECT_TIMEOUT_S, Guard, Route, addresses_of
from bot.tools.fetching.logins import Login

MAX_DOWNLOAD_BYTES = 128 * 2**20
TIMEOUT_S = 30.0
MAX_SECONDS_LOST = 60.0
"""How long a review waits, in all, for hosts that turn out to be down."""

_SILENCE_S = 10.0
_MAX_REDIRECTS = 5
_REDIRECTS = (301, 302, 303, 307, 308)
# Many hosts deny that a private source exists, and some limit only anonymous users.
_MAY_WANT_A_LOGIN = (401, 403, 404, 429)


class Response(NamedTuple):
    status: int
    headers: Message
    body: bytes
    route: Route
    """After any redirects."""

    def whole(self, speaker: str) -> bytes:
        if self.status != 200:
            sort = Refused if self.status in _MAY_WANT_A_LOGIN else Unavailable
            raise sort(f"{speaker} answers with status {self.status}")
        return self.body


class Downloader:
    def __init__(self, guard: Guard) -> None:
        self.guard = guard
        self._unreachable: dict[str, Unavailable] = {}
        self._seconds_lost = 0.0

    def get(
        self,
        url: str,
        login: Login | None = None,
        headers: Mapping[str, str] | None = None,
        into: IO[bytes] | None = None,
    ) -> Response:
        """With `into`, a body goes there and not into memory."""
        route = first = self.guard.route(url)
        deadline = time.monotonic() + TIMEOUT_S
        for _ in range(_MAX_REDIRECTS + 1):
            sent = {"user-agent": f"wedgewatch/{__version__}", **(headers or {})}
            if login and login.goes_to(route.url):
                sent["authorization"] = login.authorization
            response = self._get(route, sent, deadline, into)
            if response.status not in _REDIRECTS:
                return response
            route = self.guard.route(urljoin(route.url, response.headers.get("location", "")))
        raise Unavailable(f"`{first.host}` redirects too often")

    def give_up_on(self, host: str, reason: str, started: float) -> Unavailable:
        """Otherwise each of its sources would wait out the time limit in turn."""
        if host not in self._unreachable:
            self._seconds_lost += time.monotonic() - started
        return self._unreachable.setdefault(host, Unavailable(reason))

    def _get(
        self, route: Route, headers: dict[str, str], deadline: float, into: IO[bytes] | None
    ) -> Response:
        if route.host in self._unreachable:
            raise self._unreachable[route.host]
        if self._seconds_lost > MAX_SECONDS_LOST:
            raise Unavailable("too many hosts do not answer")
        started, body, proxy = time.monotonic(), io.BytesIO(), proxy_for(route.url)
        try:
            with closing(self._open(route, headers, proxy)) as answer:
                if answer.status == 200:
                    _copy(answer, into or body, route.host, deadline)
        except (ValueError, HTTPException):
            raise Unavailable(f"the exchange with `{route.host}` is malformed") from None
        except OSError as error:
            reason = f"`{route.host}` does not answer" + " through the proxy" * bool(proxy)
            if isinstance(getattr(error, "reason", error), ssl.SSLCertVerificationError):
                reason = f"the certificate of `{route.host}` is not trusted"
            raise self.give_up_on(route.host, reason, started) from None
        return Response(answer.status, answer.headers, body.getvalue(), route)

    def _open(self, route: Route, headers: dict[str, str], proxy: str | None) -> HTTPResponse:
        parts = urlsplit(route.url)
        if proxy:
            # Only the proxy sees the address that is dialled. A closed network resolves no name.
            with suppress(OSError):
                if not route.is_listed:
                    addresses_of(route)
            handlers = ProxyHandler({parts.scheme: proxy}), HTTPSHandler(context=self._tls)
            request = Request(route.url, headers=headers)
            answer: HTTPResponse = build_opener(_AsItComes, *handlers).open(
                request, timeout=_SILENCE_S
            )
            return answer
        is_secure = parts.scheme == "https"
        connection = HTTPConnection(route.host)
        connection.sock = _dial(addresses_of(route), parts.port or (443 if is_secure else 80))
        try:
            if is_secure:
                connection.sock = self._tls.wrap_socket(
                    connection.sock, server_hostname=parts.hostname
                )
            target = parts._replace(scheme="", netloc="").geturl() or "/"
            connection.request("GET", target, headers=headers | {"host": route.host})
            return connection.getresponse()
        finally:
            # The answer keeps the socket open for as long as it is read.
            if connection.sock:
                connection.sock.close()

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        try:
            return tls_context()
        except OSError as error:
            raise Unavailable(str(error)) from None


class _AsItComes(HTTPErrorProcessor):
    """Keeps urllib from following redirects, and from raising for a status."""

    def http_response(self, request: Request, response: Any) -> Any:
        return response

    https_response = http_response


def _dial(addresses: list[str], port: int) -> socket.socket:
    """The first address of each family, since a network may drop one family in silence."""
    firsts: dict[bool, str] = {}
    for address in addresses:
        firsts.setdefault(":" in address, address)
    *others, last = firsts.values()
    for address in others:
        with suppress(OSError):
            return _connected(address, port, CONNECT_TIMEOUT_S / 2)
    return _connected(last, port, CONNECT_TIMEOUT_S)


def _connected(address: str, port: int, timeout_s: float) -> socket.socket:
    connection = socket.create_connection((address, port), timeout_s)
    connection.settimeout(_SILENCE_S)
    return connection


def _copy(answer: HTTPResponse, into: IO[bytes], host: str, deadline: float) -> None:
    while chunk := answer.read1(2**16):
        into.write(chunk)
        if into.tell() > MAX_DOWNLOAD_BYTES:
            limit = MAX_DOWNLOAD_BYTES // 2**20
            raise Unavailable(f"its download is past the limit of {limit} MiB")
        if time.monotonic() > deadline:
            raise TimeoutError
    # An index that breaks off may still parse, without its later versions.
    if answer.length:
        raise Unavailable(f"the answer of `{host}` breaks off")
