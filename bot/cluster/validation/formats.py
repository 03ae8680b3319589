"""The forms that a string may have to take, each with the words for it."""

import re
from collections.abc import Callable
from datetime import datetime
from ipaddress import ip_address, ip_network
from typing import Any, NamedTuple

from bot.cluster.schemas.cel_values import duration
from bot.cluster.validation.cron import is_schedule

_LABEL = r"[a-z0-9](?:[-a-z0-9]*[a-z0-9])?"
_SUBDOMAIN = rf"(?=[^/]{{1,253}}(?:/|$)){_LABEL}(?:\.{_LABEL})*"
_WORD = r"(?=.{1,63}$)[A-Za-z0-9](?:[-\w.]*[A-Za-z0-9])?"
_LOWER = "lower-case letters, digits and `-`"
_ENDS = "and start and end with a letter or a digit"
_KEY = f"must be at most 63 letters, digits, `-`, `_` and `.` after an optional `domain/`, {_ENDS}"


class Format(NamedTuple):
    limit: str
    holds: Callable[[Any], object]


def _text(pattern: str) -> Callable[[Any], bool]:
    return lambda value: not isinstance(value, str) or bool(re.fullmatch(pattern, value, re.ASCII))


def _parses(parse: Callable[[str], object]) -> Callable[[Any], bool]:
    def holds(value: Any) -> bool:
        try:
            parse(str(value))
        except ValueError:
            return False
        return True

    return holds


def _without_zeros(address: str) -> str:
    """Older fields take `010.0.0.1`."""
    return re.sub(r"(?<![^.])0+(?=\d)", "", address)


def _network(text: str) -> object:
    return ip_network(_without_zeros(text) if re.search(r"/\d+$", text) else "", strict=False)


def _timestamp(text: str) -> object:
    is_whole = re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]{8,}(Z|[+-]\d\d:\d\d)", text.upper())
    return datetime.fromisoformat(text.upper() if is_whole else "")


def _stays_inside(path: Any) -> bool:
    return ".." not in str(path).split("/")


def _is_positive(value: Any) -> bool:
    """Go reads a bare unit as 0."""
    return getattr(value, "amount", 1) > 0 and not re.fullmatch("[A-Z]i?", str(value))


def is_base64(value: Any) -> bool:
    text = re.sub("[\r\n]", "", str(value))
    return len(text) % 4 == 0 and bool(re.fullmatch(r"[A-Za-z0-9+/]*={0,2}", text))


is_timestamp = _parses(_timestamp)
_is_port_name = _text(r"(?=.{1,15}$)(?=.*[a-z])[a-z0-9]+(-[a-z0-9]+)*")
_is_address = _parses(lambda text: ip_address(_without_zeros(text)))
_is_subdomain = _text(_SUBDOMAIN)

BUILT_IN = {
    "dns-label": Format(f"must be at most 63 {_LOWER}, {_ENDS}", _text(rf"(?=.{{1,63}}$){_LABEL}")),
    "service-name": Format(
        f"must be at most 63 {_LOWER}, start with a letter, and not end with `-`",
        _text(rf"(?=[a-z].{{0,62}}$){_LABEL}"),
    ),
    "dns-name": Format(
        f"must be at most 253 {_LOWER}, in parts that `.` separates, {_ENDS}", _is_subdomain
    ),
    "rooted-dns-name": Format("must be a DNS name in lower case", _text(rf"{_SUBDOMAIN}\.?")),
    "full-dns-name": Format(
        "must be a DNS name of at least three parts, in lower case",
        _text(rf"(?=.*\..*\.){_SUBDOMAIN}"),
    ),
    "host": Format(
        "must be a DNS name in lower case, with no port, and with `*` only as its first part",
        _text(rf"(\*\.)?{_SUBDOMAIN}"),
    ),
    "not-ip": Format("must be a DNS name, not an IP address", lambda text: not _is_address(text)),
    "path-segment": Format("must not hold `/` or `%`", _text(r"(?!\.\.?$)[^/%]*")),
    "qualified-name": Format(_KEY, _text(rf"({_SUBDOMAIN}/)?{_WORD}")),
    "annotation-key": Format(_KEY, _text(rf"(?i)({_SUBDOMAIN}/)?{_WORD}")),
    "label-value": Format(
        f"must be at most 63 letters, digits, `-`, `_` and `.`, {_ENDS}", _text(f"({_WORD})?")
    ),
    "domain-path": Format("must be a path under a domain", _text(rf"{_SUBDOMAIN}/\S+")),
    "config-key": Format(
        "must be at most 253 letters, digits, `-`, `_` and `.`",
        _text(r"(?!\.$|\.\.)[-\w.]{1,253}"),
    ),
    "variable-name": Format("must be printable ASCII without `=`", _text(r"[ -<>-~]+")),
    "header-name": Format("must be letters, digits and `-`", _text(r"[-A-Za-z0-9]+")),
    "sysctl": Format(
        "must be the name of a kernel parameter",
        _text(r"([a-z0-9]([-_a-z0-9]*[a-z0-9])?[./])*[a-z0-9]([-_a-z0-9]*[a-z0-9])?"),
    ),
    "port-name": Format(
        f"must be at most 15 {_LOWER}, with a letter among them and `-` only between two",
        _is_port_name,
    ),
    "port": Format(
        f"must be a number from 1 to 65535 without quotes, or a name of at most 15 {_LOWER}",
        lambda port: 1 <= port <= 65535 if isinstance(port, int) else _is_port_name(port),
    ),
    "count-or-percent": Format(
        "must be a number without quotes, or a percentage, and not negative",
        lambda count: count >= 0 if isinstance(count, int) else _text(r"\d+%")(count),
    ),
    "up-to-all": Format(
        "must not be more than 100%",
        lambda count: not _is_percentage(count) or int(count[:-1]) <= 100,
    ),
    "ip": Format("must be an IP address", _is_address),
    "ip-or-none": Format(
        "must be an IP address, or `None`", lambda text: text == "None" or _is_address(text)
    ),
    "cidr": Format(
        "must be a range of addresses, such as `10.0.0.0/8`",
        lambda text: _parses(_network)(str(text).strip()),
    ),
    "inside": Format("must not hold `..`", _stays_inside),
    "relative": Format("must be a relative path", _text(r"(?s)(?!/).*")),
    "absolute": Format("must start with `/`", _text(r"(?s)/.*")),
    "no-dots-first": Format("must not start with `..`", _text(r"(?s)(?!\.\.).*")),
    "https-url": Format(
        "must be an `https` address, with no user, query or fragment",
        _text(r"https://[^/?#@\s]+(/[^?#]*)?"),
    ),
    "url-path": Format(
        "must start with `/`, and have only DNS names between its slashes",
        _text(rf"/|(/{_SUBDOMAIN})+/?"),
    ),
    "schedule": Format(
        "must be a cron schedule of five fields, or one such as `@daily`, without a time zone",
        is_schedule,
    ),
    "time-zone": Format(
        "must be a time zone, such as `Europe/Paris`",
        _text(r"(?!Local$)[A-Z][\w+-]{0,13}(/[A-Z][\w+-]{0,13})*"),
    ),
    "name-prefix": Format(
        f"must be {_LOWER}, in parts that `.` separates",
        lambda text: _is_subdomain(re.sub("-$", "a", str(text))),
    ),
    "class-name": Format(
        f"must be {_LOWER}, in parts that `.` separates",
        lambda text: not text or _is_subdomain(text),
    ),
    "cron-job-name": Format("must be at most 52 characters", _text(r".{0,52}")),
    "job-restart": Format("must be set, to `OnFailure` or `Never`", lambda text: text != "Always"),
    "plain-path": Format(
        "must not hold `//`, `/./`, `/../` or an escaped slash",
        _text(r"(?is)(?!.*(//|/\.\.?(/|$)|%2f)).*"),
    ),
    "filled": Format("must not be empty", bool),
    "positive": Format("must be more than 0", _is_positive),
    "pod-resource": Format("must be `cpu` or `memory`", _text(r"cpu|memory|hugepages-.+")),
    "storage": Format("must be `storage`", _text("storage")),
    "limited-type": Format(
        "must be `Pod`, `Container` or `PersistentVolumeClaim`",
        _text(r"Pod|Container|PersistentVolumeClaim|.+/.+"),
    ),
    "resource-path": Format(
        "must be a request or a limit, such as `limits.memory`",
        _text(r"(limits|requests)\.(cpu|memory|ephemeral-storage|hugepages-.*)"),
    ),
    "resource-name": Format(
        "must be `cpu`, `memory`, `ephemeral-storage`, `hugepages-SIZE` or a name under a domain",
        _text(rf"cpu|memory|ephemeral-storage|hugepages-\w+|{_SUBDOMAIN}/{_WORD}"),
    ),
    "quota-name": Format(
        "must be a resource that Kubernetes counts, or a name under a domain",
        _text(
            r"((requests|limits)\.)?(cpu|memory|ephemeral-storage)|(requests\.)?(storage|hugepages-\w+)"
            r"|pods|services(\.nodeports|\.loadbalancers)?|replicationcontrollers|resourcequotas"
            rf"|secrets|configmaps|persistentvolumeclaims|{_SUBDOMAIN}/{_WORD}"
        ),
    ),
}
"""By the word that constraints.yaml has for it."""

OF_CRDS = {
    "byte": Format("must be base64", is_base64),
    "cidr": BUILT_IN["cidr"],
    "date": Format("must be a date, such as `2030-01-01`", _text(r"\d{4}-\d\d-\d\d")),
    "date-time": Format("must be a time, such as `2030-01-01T00:00:00Z`", is_timestamp),
    "duration": Format(
        "must be a duration, such as `1h30m`",
        lambda text: _parses(duration)(text) or re.search(r"\d\s*[a-zµ]", text.lower()),
    ),
    "ipv4": Format("must be an IPv4 address", lambda text: _is_address(text) and "." in text),
    "ipv6": Format("must be an IPv6 address", lambda text: _is_address(text) and ":" in text),
    "uri": Format("must be an absolute address", _text(r"(?s)(/|[A-Za-z][\w+.-]*:).*")),
    "uuid": Format("must be a UUID", _text(r"(?i)[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}")),
}
"""By OpenAPI's name. The server ignores a format that it does not know, and so do we."""


def _is_percentage(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"\d{1,9}%", value))
