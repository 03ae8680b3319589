"""A thing that somebody deploys, and how it is applied."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple

ENVIRONMENT_FOLDERS = frozenset(
    {"cluster", "clusters", "env", "envs", "environment", "environments", "overlays", "stages"}
)
"""Folders whose every subfolder is an environment of its own."""

_ENVIRONMENT_WORD = re.compile(
    r"dev|development|test|testing|qa|uat|sandbox|stg|stage|staging|preprod|prd|prod|production"
)
_SHARED_FOLDERS = frozenset({"all", "base", "common", "shared"})


class IgnoredField(NamedTuple):
    """A field that an applier leaves as it is in the live objects that the patterns match."""

    path: tuple[str, ...]
    """A step may be `*`."""
    group: str = ".*"
    kind: str = ".*"
    namespace: str = ".*"
    name: str = ".*"


@dataclass(frozen=True)
class Applier:
    tool: str
    server_side: bool = False
    prunes: bool = True
    forces: bool = False
    """Deletes and recreates an object whose update is refused."""
    replaces: bool = False
    """Sends the whole object (a PUT) in place of a patch."""
    assumed: bool = False
    """Nothing in the repository says so. A verdict that rests on it is at most a warning."""
    upgrades_crds: bool = True
    """Applies a package's type definitions after the first install too."""
    adds_crds: bool = False
    """Without that, it still creates those that are new."""
    adopts: bool = True
    """Takes over a live object that it did not create."""
    ignores: tuple[IgnoredField, ...] = ()


@dataclass(frozen=True)
class Target:
    name: str
    applier: Applier
    namespace: str = ""
    """That of the objects which name none. Empty where the repository does not say."""
    environment: frozenset[str] | None = None
    """None for loose files, where each file's path tells."""
    is_declared: bool = False
    """An object in the repository deploys it."""
    alternative: tuple[str, str] | None = None
    """For one of several ways to install a package: the package, and which way it is."""
    is_program: bool = False
    """Code makes its Resources, so the file that holds one says nothing of where it goes."""
    is_mentioned: bool = True
    """False where its name would tell a reader of a finding nothing."""
    heading: str = ""
    """What it goes under in the Plan, where that is not its name."""

    def rivals(self, other: "Target") -> bool:
        """Whether they are two ways to install one package, and so never meet."""
        one, two = self.alternative, other.alternative
        return bool(one and two and one != two and one[0] == two[0])

    @property
    def is_loose(self) -> bool:
        """Files that nothing lists. They are read one by one, and any other Target as a whole."""
        return self.environment is None


@cache
def environment_of(path: str) -> frozenset[str]:
    """The environment that a path's names point to. Empty where they point to none."""
    lowered = path.lower()
    words = {word for word in re.findall("[a-z]+", lowered) if _ENVIRONMENT_WORD.fullmatch(word)}
    folders = pairwise(lowered.split("/")[:-1])
    words.update(child for parent, child in folders if parent in ENVIRONMENT_FOLDERS)
    return frozenset(words - _SHARED_FOLDERS)
