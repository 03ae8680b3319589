"""Where an Argo CD or Flux object takes its files from."""

import re
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from bot.model import code
from bot.tools.fetching.addresses import canonical

_PARAMETER = re.compile(r"\{\{|\$\{")
_FOLLOWS_THE_TIP = re.compile(r"HEAD|latest|(refs/heads/)?(main|master)")
_PIN = re.compile(r"refs/tags/.*|[0-9a-f]{7,64}|sha256:.*|(?!refs/).*\d\.[\dx*].*|[~^<>=*].*")


class Standing(Enum):
    KNOWN = auto()
    """The address is one of this repository's remotes."""
    LIKELY = auto()
    """The paths that are taken from the address show it to be this repository."""
    OTHER = auto()


@dataclass(frozen=True)
class Origin:
    address: str
    """Equal for all spellings of one source. For one that shows no URL, it is its name."""
    phrase: str
    url: str = field(default="", repr=False)
    """Empty where there is nothing to fetch."""
    revision: str = "HEAD"
    is_artifact: bool = False
    is_range: bool = False
    """An artifact's `revision` is a range of versions."""
    is_literal: bool = True
    """False where the applier may find a revision that the host does not know by that name."""
    paths: tuple[str, ...] = ()
    """What the owner takes from it."""
    standing: Standing = Standing.OTHER

    @classmethod
    def of_git(cls, url: str, revision: str) -> "Origin":
        return cls(
            address_of(url),
            revision_phrase(url, re.sub(r"^refs/(heads|tags)/", "", revision)),
            "" if has_parameter(url + revision) else url,
            revision,
        )

    @classmethod
    def of_artifact(cls, url: str, reference: str, is_range: bool) -> "Origin":
        """A digest after a tag, as in `1.0@sha256:...`, is what counts."""
        origin = cls.of_git(url, reference)
        revision = reference.rpartition("@")[2]
        return replace(origin, revision=revision, is_artifact=True, is_range=is_range)

    @property
    def is_here(self) -> bool:
        return self.standing is not Standing.OTHER

    @property
    def follows_the_tip(self) -> bool:
        """Whether it takes whatever is merged, as far as its revision tells."""
        return bool(_FOLLOWS_THE_TIP.fullmatch(self.revision)) or has_parameter(self.revision)

    @property
    def is_pinned(self) -> bool:
        """To a commit, a tag or a range of versions, as opposed to a branch."""
        return bool(_PIN.fullmatch(self.revision))


def address_of(url: str) -> str:
    return canonical(url) or _shown(url)


def has_parameter(text: str) -> bool:
    return bool(_PARAMETER.search(text))


def shown_address(text: str) -> str:
    """As a code span, without a login or a query, which may hold a token."""
    return code(text.partition("?")[0].rpartition("@")[2])


def revision_phrase(url: str | None, revision: str) -> str:
    return f"{code(revision)} of {code(_shown(url or ''))}"


def _shown(url: str) -> str:
    # A login or a query may hold a token.
    address = re.sub(r"^.*@|^\w+://", "", url.partition("?")[0])
    return address.rstrip("/").removesuffix(".git")
