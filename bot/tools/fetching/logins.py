"""Finds the login for a host, where docker, helm and git keep theirs."""

import base64
import json
import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlsplit

import yaml

from bot.git.network import is_loopback
from bot.tools import programs
from bot.tools.fetching.addresses import canonical, host_of
from bot.tools.fetching.errors import Unavailable
from bot.tools.options import Logins

_HELPER_TIMEOUT_S = 10
_DOCKER_HUB = ("docker.io", "index.docker.io", "registry-1.docker.io")
_IDENTITY_TOKEN_USER = "00000000-0000-0000-0000-000000000000"
"""Azure's registry takes an identity token as this user's password."""
_NEVER_PROMPT = {"GIT_TERMINAL_PROMPT": "0", "GIT_ASKPASS": "", "GCM_INTERACTIVE": "never"}


@dataclass(frozen=True)
class Login:
    host: str
    authorization: str = field(repr=False)

    @classmethod
    def basic(cls, host: str, user: str, password: str) -> Self:
        return cls(host, f"Basic {base64.b64encode(f'{user}:{password}'.encode()).decode()}")

    def goes_to(self, url: str) -> bool:
        """Its own host alone, and never in the clear."""
        is_private = urlsplit(url).scheme == "https" or is_loopback(self.host)
        return is_private and host_of(url) == self.host


def find_login(logins: Logins, url: str, is_git: bool) -> Login | None:
    """Raises Unavailable where a file of logins is malformed."""
    host = host_of(url)
    found = (
        Login.basic(host, *pair) for pair in _candidates(logins, url, host, is_git) if all(pair)
    )
    try:
        return next(found, None)
    except (OSError, AttributeError, LookupError, TypeError, ValueError, yaml.YAMLError):
        raise Unavailable(f"the logins for `{host}` cannot be read") from None


def _candidates(logins: Logins, url: str, host: str, is_git: bool) -> Iterator[tuple[str, str]]:
    if is_git:
        yield from (("x-access-token", token) for own, token in logins.git_tokens if own == host)
    elif logins.helm_repositories:
        yield from _of_helm(logins.helm_repositories, url)
    if is_git and logins.asks_helpers:
        yield _of_git(url, host)
    for file in filter(Path.exists, logins.docker_files):
        yield from _of_docker(json.loads(file.read_bytes() or "{}"), host, logins.asks_helpers)


def _of_helm(file: Path, url: str) -> Iterator[tuple[str, str]]:
    known = yaml.load(file.read_bytes(), yaml.CBaseLoader) if file.exists() else None
    repositories = (known or {}).get("repositories")
    for entry in repositories if isinstance(repositories, list) else ():
        if canonical(entry["url"]) == canonical(url):
            yield entry.get("username"), entry.get("password")


def _of_docker(config: Any, host: str, asks_helpers: bool) -> Iterator[tuple[str, str]]:
    names = _DOCKER_HUB if host in _DOCKER_HUB else (host,)

    def own(section: str) -> Iterator[tuple[str, Any]]:
        entries = (config.get(section) or {}).items()
        return (entry for entry in entries if canonical(entry[0]).partition("/")[0] in names)

    helpers = [*own("credHelpers"), *((key, config.get("credsStore")) for key, _ in own("auths"))]
    for key, helper in helpers if asks_helpers else ():
        if helper and (answer := _ask(f"docker-credential-{helper}", ["get"], key)):
            found = json.loads(answer)
            yield found["Username"].replace("<token>", _IDENTITY_TOKEN_USER), found["Secret"]
    for _, entry in own("auths"):
        yield _IDENTITY_TOKEN_USER, entry.get("identitytoken")
        yield entry.get("username"), entry.get("password")
        user, _, password = base64.b64decode(entry.get("auth", "")).decode().partition(":")
        yield user, password


def _of_git(url: str, host: str) -> tuple[str, str]:
    question = f"protocol={urlsplit(url).scheme}\nhost={host}\n\n"
    answer = dict(re.findall(r"(?m)^(\w+)=(.*)$", _ask("git", ["credential", "fill"], question)))
    return answer.get("username", ""), answer.get("password", "")


def _ask(name: str, arguments: list[str], question: str) -> str:
    if not (program := programs.find(name)):
        return ""
    try:
        run = subprocess.run(
            [name, *arguments],
            executable=program,
            input=question,
            env=os.environ | _NEVER_PROMPT,
            capture_output=True,
            text=True,
            timeout=_HELPER_TIMEOUT_S,
        )
    except subprocess.TimeoutExpired:
        return ""
    return "" if run.returncode else run.stdout
