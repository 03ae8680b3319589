"""The proxy and the certificate authorities that the environment names.

git and aiohttp each read other variables, or none. Both are told what is decided here.
"""

import os
import re
import ssl
from collections.abc import Mapping
from urllib.parse import urlsplit

# git's name for each setting, and OpenSSL's.
_AUTHORITIES = {"GIT_SSL_CAINFO": "SSL_CERT_FILE", "GIT_SSL_CAPATH": "SSL_CERT_DIR"}
_LOOPBACK = re.compile(r"(localhost|127\.\d+\.\d+\.\d+|\[::1\])(:\d+)?")


def is_loopback(host: str) -> bool:
    return bool(_LOOPBACK.fullmatch(host))


def proxy_for(url: str) -> str | None:
    # It brings in `http` and `email`, which a review that fetches nothing does without.
    from urllib.request import getproxies_environment, proxy_bypass

    parts, proxies = urlsplit(url), getproxies_environment()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or is_loopback(parts.netloc) or proxy_bypass(parts.netloc):
        return None
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    # aiohttp cannot speak SOCKS.
    return proxy if proxy.startswith(("http://", "https://")) else None


def git_authorities() -> dict[str, str]:
    """Variables for git, which ignores OpenSSL's."""
    variables = {
        own: value
        for own, general in _AUTHORITIES.items()
        if (value := os.environ.get(own) or os.environ.get(general))
    }
    if file := variables.get("GIT_SSL_CAINFO"):
        variables["GIT_PROXY_SSL_CAINFO"] = file
    return variables


def tls_context() -> ssl.SSLContext:
    """One that trusts whatever git does. Raises OSError, which names the file."""
    context, variables = ssl.create_default_context(), git_authorities()
    file, folder = (variables.get(name) for name in _AUTHORITIES)
    try:
        if file or folder:
            context.load_verify_locations(file, folder)
    except OSError as error:
        reason = "it is not PEM" if isinstance(error, ssl.SSLError) else error.strerror
        raise OSError(f"the certificate authorities in {file} cannot be read: {reason}") from None
    return context


def git_environment(
    url: str, authorization: str, more: Mapping[str, str] | None = None
) -> dict[str, str]:
    """Git's whole environment for one remote. The login reaches no command line and no disk."""
    config = {
        "remote.origin.url": url,
        f"http.{url}.extraHeader": authorization and f"Authorization: {authorization}",
        "http.followRedirects": "false",
        "http.proxy": proxy_for(url) or "",
        "http.lowSpeedLimit": "1",
        "http.lowSpeedTime": "60",
        # A mirror can be fetched again, and waiting on the disk would slow the job database.
        "core.fsync": "none",
        "fetch.unpackLimit": "1",
        "maintenance.auto": "false",
        "gc.auto": "0",
        **(more or {}),
    }
    environment = {"PATH": os.environ.get("PATH", os.defpath)} | git_authorities()
    for index, (key, value) in enumerate(config.items()):
        environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return environment | {
        "GIT_CONFIG_COUNT": str(len(config)),
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_DIR": ".",
        "GIT_NO_LAZY_FETCH": "1",
        "GIT_TERMINAL_PROMPT": "0",
    }
