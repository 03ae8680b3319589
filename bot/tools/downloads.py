"""HTTP GET, to the allowed hosts alone. Each redirect is checked like a first request."""

import io
import ssl
import time
from collections.abc import Mapping, Sequence
from email.message import Message
from fnmatch import fnmatchcase
from http.client import HTTPException
from typing import Any, NamedTuple
from urllib.parse import urljoin, urlsplit
from urllib.request import HTTPErrorProcessor, ProxyHandler, Request, build_opener

from bot import __version__
from bot.git.network import is_loopback
from bot.tools.options import HOSTS_VARIABLE

MAX_DOWNLOAD_BYTES = 64 * 2**20
TIMEOUT_S = 30.0

_MAX_REDIRECTS = 5
_REDIRECTS = (301, 302, 303, 307, 308)


class Unavailable(Exception):
    """Says why, as a clause."""


class Response(NamedTuple):
    status: int
    headers: Message
    body: bytes


class _AsItComes(HTTPErrorProcessor):
    """Keeps urllib from following redirects, and from raising for a status."""

    def http_response(self, request: Request, response: Any) -> Any:
        return response

    https_response = http_response


class Downloader:
    def __init__(self, hosts: Sequence[str]) -> None:
        self._hosts = hosts
        self._unreachable: dict[str, Unavailable] = {}

    def allowed(self, url: str) -> tuple[str, str]:
        """The host, and the address spelled anew so that urllib dials that very host."""
        try:
            parts = urlsplit(url)
            name, port = parts.hostname or "", parts.port
        except ValueError:
            raise Unavailable("its address is malformed") from None
        plain = name.isascii() and all(it.isalnum() or it in ".-_:" for it in name)
        if parts.scheme not in ("http", "https") or not (name and plain):
            raise Unavailable("its address is not one of HTTP or OCI")
        host = f"[{name}]" if ":" in name else name
        host += f":{port}" if port not in (None, {"http": 80, "https": 443}[parts.scheme]) else ""
        if not any(host == it or fnmatchcase(host, it.replace("[", "[[]")) for it in self._hosts):
            raise Unavailable(f"`{host}` is not on `{HOSTS_VARIABLE}`")
        return host, parts._replace(netloc=host, fragment="").geturl()

    def get(self, url: str, headers: Mapping[str, str] | None = None) -> Response:
        first_host, _ = self.allowed(url)
        sent = {"user-agent": f"wedgewatch/{__version__}", **(headers or {})}
        deadline = time.monotonic() + TIMEOUT_S
        for _ in range(_MAX_REDIRECTS + 1):
            host, url = self.allowed(url)
            if host != first_host:
                sent.pop("authorization", None)
            response = self._get(host, url, sent, deadline)
            if response.status not in _REDIRECTS:
                return response
            url = urljoin(url, response.headers.get("location", ""))
        raise Unavailable(f"`{first_host}` redirects too often")

    def _get(self, host: str, url: str, headers: dict[str, str], deadline: float) -> Response:
        # Otherwise each of its charts would wait out the time limit in turn.
        if host in self._unreachable:
            raise self._unreachable[host]
        # As in helm, the proxy variables count for every host but this machine.
        opener = build_opener(_AsItComes, ProxyHandler({} if is_loopback(host) else None))
        body = io.BytesIO()
        try:
            request = Request(url, headers=headers)
            with opener.open(request, timeout=TIMEOUT_S / 2) as answer:
                while chunk := answer.read1(2**16):
                    body.write(chunk)
                    if body.tell() > MAX_DOWNLOAD_BYTES:
                        limit = MAX_DOWNLOAD_BYTES // 2**20
                        raise Unavailable(f"its download is past the limit of {limit} MiB")
                    if time.monotonic() > deadline:
                        raise TimeoutError
                # An index that breaks off may still parse, without its later versions.
                if answer.length:
                    raise Unavailable(f"the answer of `{host}` breaks off")
        except (ValueError, HTTPException):
            raise Unavailable(f"the exchange with `{host}` is malformed") from None
        except OSError as error:
            self._unreachable[host] = Unavailable(_why_unreachable(host, request, error))
            raise self._unreachable[host] from None
        return Response(answer.status, answer.headers, body.getvalue())


def _why_unreachable(host: str, request: Request, error: OSError) -> str:
    if isinstance(getattr(error, "reason", None), ssl.SSLCertVerificationError):
        return f"the certificate of `{host}` is not trusted"
    return f"`{host}` does not answer" + (" through the proxy" if request.host != host else "")
