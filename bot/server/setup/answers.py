"""What the set-up form asks, and what it accepts."""

import re
from contextlib import suppress
from ipaddress import ip_address
from typing import Annotated

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    HttpUrl,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from yarl import URL

from bot.server.setup.settings import Settings
from bot.tools.options import split_hosts

_ACCOUNT = re.compile(r"[a-z0-9][a-z0-9_-]{0,38}", re.ASCII | re.IGNORECASE)
_HOST_PATTERN = re.compile(r"([a-z0-9*._-]+|\[[0-9a-f:]+\])(:[0-9*]{1,5})?")
# URL parsers mend a slip such as `https:/a.example` into some other address.
_WELL_FORMED = re.compile(
    r"(https?://)?(?!https?([:/]|$))(\w[\w-]*(\.\w[\w-]*)*\.?|\[[0-9a-f:.]+\])(:[1-9][0-9]*)?"
    r"([/?#][^\s\\]*)?",
    re.IGNORECASE,
)


def is_private(host: str) -> bool:
    with suppress(ValueError):
        return not ip_address(host).is_global
    return "." not in host or host.endswith((".localhost", ".local", ".internal"))


def _address(text: str) -> URL:
    try:
        url = URL(str(HttpUrl(text if "://" in text else f"https://{text}")))
    except ValueError:
        raise ValueError("Give an address that starts with https:// or http://.") from None
    if url.user or url.password or url.query_string or url.fragment:
        raise ValueError("Give the address without a login, a query or a fragment.")
    if not _WELL_FORMED.fullmatch(text) or "//" in url.path.rstrip("/"):
        raise ValueError("Check the address for a slip. It should look like https://example.com.")
    return url


def _github_url(text: str) -> str:
    url = _address(text)
    if url.path.rstrip("/") not in ("", "/api/v3"):
        raise ValueError(f"Give the address without a path, as in {url.origin()}.")
    return "https://github.com" if str(url.host).endswith(".github.com") else str(url.origin())


def _organisation(text: str) -> str:
    name = text.removeprefix("@")
    if name and not _ACCOUNT.fullmatch(name):
        raise ValueError("Give the name as it stands in the organisation's address, such as acme.")
    return name


def _chart_hosts(text: str) -> str:
    hosts = split_hosts(text)
    for host in hosts:
        if not _HOST_PATTERN.fullmatch(host):
            raise ValueError(f"“{host}” is not a host. Leave out the scheme and the path.")
    return ",".join(dict.fromkeys(hosts))


class Answers(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, str_max_length=4000, frozen=True)

    github_url: Annotated[str, AfterValidator(_github_url)]
    organisation: Annotated[str, AfterValidator(_organisation)]
    public_url: str
    chart_hosts: Annotated[str, AfterValidator(_chart_hosts)]

    @field_validator("public_url")
    @classmethod
    def _is_within_githubs_reach(cls, text: str, others: ValidationInfo) -> str:
        url = _address(text)
        github = URL(others.data.get("github_url", "")).host or ""
        if is_private(str(url.host)) and (github == "github.com" or github.endswith(".ghe.com")):
            raise ValueError(
                f"{github} cannot reach {url.host}. Give the address of a proxy or a tunnel that "
                "leads to this server from the internet."
            )
        return str(url).rstrip("/").removesuffix("/webhook")

    @property
    def registration_url(self) -> str:
        owner = f"/organizations/{self.organisation}" if self.organisation else ""
        return f"{self.github_url}{owner}/settings/apps/new"

    def applied_to(self, settings: Settings) -> Settings:
        return settings.model_copy(update={"github_url": HttpUrl(self.github_url)})


def fixed_answers(settings: Settings) -> dict[str, str]:
    """What the environment has settled. It wins over what is stored, so the form does not ask."""
    given = {"github_url": settings.web_url} if settings.names_a_github else {}
    return given | ({"chart_hosts": settings.chart_hosts} if settings.chart_hosts else {})


def complaints(error: ValidationError) -> dict[str, str]:
    return {str(it["loc"][0]): it["msg"].removeprefix("Value error, ") for it in error.errors()}
