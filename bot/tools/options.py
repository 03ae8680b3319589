"""What the operator, and never a pull request, decides about renders."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

HOSTS_VARIABLE = "WEDGEWATCH_CHART_HOSTS"
MIRRORS_VARIABLE = "WEDGEWATCH_MIRRORS"
UNCONFINED_VARIABLE = "WEDGEWATCH_ALLOW_UNCONFINED_RENDERS"

ANY_PUBLIC_HOST = "*"

_MIRROR = re.compile(r"([\w.*:-]+)=(?:(https?)://)?([\w.:\[\]-]+)((?:/[\w.~{}-]+)*)/?")


class HostMirror(NamedTuple):
    pattern: str
    """The hosts that it stands in for."""
    scheme: str
    host: str
    prefix: str
    """It goes before each path. `{host}` in it is the host that was asked for."""


@dataclass(frozen=True)
class Logins:
    """Where they are kept. None is read before a source asks for one."""

    docker_files: tuple[Path, ...] = ()
    helm_repositories: Path | None = None
    asks_helpers: bool = False
    """Whether docker's and git's credential helpers may be run."""
    git_tokens: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    """Each with its host."""


@dataclass(frozen=True)
class RenderOptions:
    chart_hosts: tuple[str, ...] = ()
    cache: Path | None = None
    may_run_unconfined: bool = True
    timeout_s: float = 30
    memory_mb: int = 1024
    is_offline: bool = False
    mirrors: tuple[HostMirror, ...] = ()
    logins: Logins = field(default_factory=Logins)


def default_data_folder() -> Path:
    return Path.home() / ".local/share/wedgewatch"


def split_hosts(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\s,]+", text.lower()))


def allowed_hosts(setting: str) -> tuple[str, ...]:
    return split_hosts(setting) or (ANY_PUBLIC_HOST,)


def split_mirrors(setting: str) -> tuple[HostMirror, ...]:
    """Raises ValueError, without the entry's text, which may hold a password."""
    mirrors = []
    for number, entry in enumerate(re.findall(r"[^\s,]+", re.sub(r"\s*=\s*", "=", setting)), 1):
        if not (parts := _MIRROR.fullmatch(entry)):
            raise ValueError(
                f"entry {number} of {MIRRORS_VARIABLE} is not HOST=MIRROR, "
                "as in ghcr.io=harbor.example.com/ghcr"
            )
        mirrors.append(HostMirror(parts[1].lower(), parts[2] or "", parts[3].lower(), parts[4]))
    return tuple(mirrors)
