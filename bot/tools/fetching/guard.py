"""Which hosts a review may reach, and at which addresses. The pull request chooses the names."""

import socket
from concurrent.futures import Future
from fnmatch import fnmatchcase
from ipaddress import IPv6Address, ip_address, ip_network
from threading import Thread
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from bot.tools.fetching.addresses import host_of, scheme_for
from bot.tools.fetching.errors import Unavailable
from bot.tools.options import ANY_PUBLIC_HOST, HOSTS_VARIABLE, HostMirror, RenderOptions

CONNECT_TIMEOUT_S = 5.0

_NAT64 = ip_network("64:ff9b::/96")
# Python calls some of these global: old IPv6 forms, protocol addresses, and Azure's host agent.
_NOT_PUBLIC = tuple(
    map(ip_network, ("::/8", "fec0::/10", "2002::/16", "192.0.0.0/24", "168.63.129.16/32"))
)


class Route(NamedTuple):
    url: str
    """Spelled anew, so that every client dials that very host."""
    host: str
    is_listed: bool
    """The operator named the host, so its address may be private."""


class Guard:
    def __init__(self, options: RenderOptions) -> None:
        self._mirrors = options.mirrors
        self._allows_public = ANY_PUBLIC_HOST in options.chart_hosts
        self._listed = [host for host in options.chart_hosts if host != ANY_PUBLIC_HOST]
        if self._allows_public:
            self._listed += [mirror.host for mirror in self._mirrors]

    def mirror_of(self, host: str) -> HostMirror | None:
        if any(host == mirror.host for mirror in self._mirrors):
            return None
        for mirror in self._mirrors:
            if _fits(host, mirror.pattern):
                return mirror._replace(
                    scheme=mirror.scheme or scheme_for(mirror.host),
                    prefix=mirror.prefix.replace("{host}", host),
                )
        return None

    def route(self, url: str) -> Route:
        """Where a request for the address goes. Raises Unavailable if that is not allowed."""
        host, parts = host_of(url), urlsplit(url)
        if mirror := self.mirror_of(host):
            if ".." in unquote(mirror.prefix + parts.path).split("/"):
                raise Unavailable("its address is malformed")
            host = mirror.host
            parts = parts._replace(scheme=mirror.scheme, path=mirror.prefix + parts.path)
        is_listed = any(_fits(host, pattern) for pattern in self._listed)
        if not (is_listed or self._allows_public):
            raise Unavailable(f"`{host}` is not on `{HOSTS_VARIABLE}`")
        if not (is_listed or parts.scheme == "https"):
            raise Unavailable(f"`{host}` is asked without HTTPS, and is not on `{HOSTS_VARIABLE}`")
        return Route(parts._replace(netloc=host, fragment="").geturl(), host, is_listed)


def addresses_of(route: Route) -> list[str]:
    """The only ones to dial, since a second look-up may give others. Raises OSError too."""
    found = _resolve(urlsplit(route.url).hostname or "")
    if not (route.is_listed or all(map(_is_public, found))):
        raise Unavailable(f"`{route.host}` has a private address, and is not on `{HOSTS_VARIABLE}`")
    return found


def _resolve(name: str) -> list[str]:
    """In a thread, because the system's resolver takes no time limit."""
    answer: Future[list[str]] = Future()

    def look_up() -> None:
        try:
            found = socket.getaddrinfo(name, None, type=socket.SOCK_STREAM)
            answer.set_result(list(dict.fromkeys(str(entry[4][0]) for entry in found)))
        except (OSError, ValueError) as error:
            answer.set_exception(error)

    Thread(target=look_up, daemon=True).start()
    return answer.result(CONNECT_TIMEOUT_S)


def _is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address) and (address.ipv4_mapped or address in _NAT64):
        address = ip_address(address.packed[-4:])
    is_special = address.is_multicast or any(address in network for network in _NOT_PUBLIC)
    return address.is_global and not is_special


def _fits(host: str, pattern: str) -> bool:
    return host == pattern or fnmatchcase(host, pattern.replace("[", "[[]"))
