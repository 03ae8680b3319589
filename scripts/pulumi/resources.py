"""A Pulumi provider's resource types, as its SDK or its schema.json describes them."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

Kind = Literal["boolean", "string", "number", "map", "block", "other"]


class SourceError(Exception):
    """A source is not what it should be. The message is one line for the user."""


@dataclass(eq=False)
class Input:
    name: str
    kind: Kind
    """For a list, the kind of its items."""
    is_list: bool = False
    is_required: bool = False
    description: str = ""
    default: object = None
    """What the SDK fills in, before the provider sees the input."""
    choices: list[object] = field(default_factory=list)
    """All that it may be, where its type is a closed enumeration."""
    is_computed: bool = False
    """The resource has a value for it even where none is given."""
    fields: dict[str, "Input"] = field(default_factory=dict, repr=False)
    """Shared by all inputs of one type, so it may lead back to this one."""


@dataclass
class Resource:
    token: str
    inputs: dict[str, Input]
    aliases: list[str] = field(default_factory=list)
    replacing: list[str] = field(default_factory=list)
    """The paths that the package itself flags."""


@dataclass
class Package:
    name: str
    source: dict[str, str]
    resources: list[Resource]
    maps: set[str]
    lookups: dict[str, list[str]]
    """The required arguments of each function, by its short token."""
    has_flags: bool = False
    """Whether `replacing` has the provider's own flags, which only a schema.json does."""


def short_token(token: str) -> str:
    """Without the file name or API version. A Kubernetes version is part of the type."""
    package, module, name = token.split(":")
    module = module.partition("/")[0].lower()
    return token if package == "kubernetes" else f"{package}:{module}:{name}"


@cache
def folded(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


def find(inputs: dict[str, Input], path: str) -> Input | None:
    first, _, rest = path.removesuffix("{}").partition(".")
    found = inputs.get(first)
    return find(found.fields, rest) if found and rest else found
