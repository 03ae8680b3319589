"""The many spellings of one source's address."""

import re
from posixpath import normpath
from urllib.parse import unquote, urlsplit

from bot.git.network import is_loopback
from bot.tools.fetching.errors import Unavailable

_SCP = re.compile(r"(?:[^@/]+@([^:/]+):|([^:/@]+):(?!\d+(?:/|$)))/?(.*)")
_USUAL_PORTS = {"http": 80, "https": 443}
_SSH_HOSTS = {"ssh.github.com": "github.com", "altssh.gitlab.com": "gitlab.com"}
_AZURE_SSH = re.compile(r"https://ssh\.dev\.azure\.com/v3/([^/]+/[^/]+)/")


def scheme_for(host: str) -> str:
    return "http" if is_loopback(host) else "https"


def web_address(url: str) -> str:
    """Where HTTP reaches what may be written for SSH, for a registry, or with no scheme."""
    url = url.strip().removeprefix("git::").removeprefix("git+")
    scheme, has_scheme, rest = url.partition("://")
    if scheme.lower() in _USUAL_PORTS and has_scheme:
        return url
    if not has_scheme and (scp := _SCP.fullmatch(url)):
        host, path = scp[1] or scp[2], scp[3]
    else:
        host, _, path = (rest if has_scheme else url).partition("/")
        host = host.rpartition("@")[2]
        if has_scheme and scheme != "oci":
            host = re.sub(r":\d*$", "", host)
    address = f"{scheme_for(host)}://{_SSH_HOSTS.get(host, host)}/{path}"
    return _AZURE_SSH.sub(r"https://dev.azure.com/\1/_git/", address)


def host_of(url: str) -> str:
    """With its port, unless that is the usual one. Raises Unavailable."""
    try:
        parts = urlsplit(url)
        name, port = parts.hostname or "", parts.port
    except ValueError:
        raise Unavailable("its address is malformed") from None
    if parts.scheme not in _USUAL_PORTS or not re.fullmatch(r"[\w.:-]+", name, re.ASCII):
        raise Unavailable("its address is not one of HTTP or OCI")
    host = f"[{name}]" if ":" in name else name
    return host if port in (None, _USUAL_PORTS[parts.scheme]) else f"{host}:{port}"


def canonical(url: str) -> str:
    """`host/owner/name`, in lower case. What is no address gives the empty text."""
    try:
        address = web_address(url)
        host, path = host_of(address), unquote(urlsplit(address).path)
    except Unavailable:
        return ""
    return re.sub(r"\.git(?=/|$)|/$", "", host + normpath(f"/{path.lstrip('/')}")).lower()
