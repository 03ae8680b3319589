"""The inputs that a type takes, by its provider's own SDK, and those that a program gets wrong."""

import json
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from bot.model import Field, OpenMap, PulumiResource
from bot.model.pulumi.resources import NAME, OPTIONS
from bot.model.wording import folded, is_slip

CATALOG = Path(__file__).with_name("inputs.zip")

_REQUIRED = "!"
_LEAST_TELLING = 5
"""Shorter names are often alike by chance."""


@dataclass(frozen=True)
class Misspelt:
    field: Field
    meant: str


@dataclass(frozen=True)
class Lacking:
    field: Field
    """The block that needs them."""
    names: tuple[str, ...]


@dataclass(frozen=True)
class NotAmong:
    field: Field
    choices: tuple[object, ...]


Mistake = Misspelt | Lacking | NotAmong


@cache
def _archive() -> zipfile.ZipFile:
    return zipfile.ZipFile(CATALOG)


@cache
def _module(provider: str, module: str) -> Any:
    try:
        return json.loads(_archive().read(f"{provider}/{module}.json"))
    except KeyError:
        return {"types": {}, "blocks": []}


def _place_of(type_: str) -> tuple[list[Any], int | None]:
    provider, _, rest = type_.partition(":")
    module, _, kind = rest.rpartition(":")
    found = _module(provider, module.lower())
    return found["blocks"], found["types"].get(kind)


def is_listed(type_: str) -> bool:
    """Whether it is a plain resource of a provider, and not a component."""
    return _place_of(type_)[1] is not None


def mistakes_in(resource: PulumiResource) -> list[Mistake]:
    """An input that is unknown and near no other may be another release's, and is none."""
    blocks, own = _place_of(resource.type)
    if own is None or resource.is_component or resource.is_lookup:
        return []
    return list(_in_block(resource.root, blocks[own], blocks))


def _in_block(holder: Field, block: dict[str, Any], blocks: list[Any]) -> Iterator[Mistake]:
    known = {folded(name.removesuffix(_REQUIRED)): name for name in block}
    given = {folded(key): key for key in holder.raw if key not in (NAME, OPTIONS)}
    unused = {name: None for key, name in known.items() if key not in given}
    for key, written in given.items():
        if key in known:
            yield from _in_value(holder[written], block[known[key]], blocks)
        elif len(key) >= _LEAST_TELLING and holder[written].is_written:
            near = (name for name in unused if is_slip(key, folded(name.removesuffix(_REQUIRED))))
            if meant := next(near, None):
                del unused[meant]
                yield Misspelt(holder[written], meant.removesuffix(_REQUIRED))
    # A name that is not known shows another release, which may require other inputs.
    is_whole = given.keys() <= known.keys() and not isinstance(holder.raw, OpenMap)
    if is_whole and (lacking := [name[:-1] for name in unused if name.endswith(_REQUIRED)]):
        yield Lacking(holder, tuple(lacking))


def _in_value(field: Field, inner: Any, blocks: list[Any]) -> Iterator[Mistake]:
    if inner is None:
        return
    if isinstance(field.raw, list):
        for item in field.children():
            yield from _in_value(item, inner, blocks)
    elif isinstance(inner, int) and isinstance(field.raw, dict):
        yield from _in_block(field, blocks[inner], blocks)
    elif isinstance(inner, list) and isinstance(field.raw, str):
        # Some services take any case.
        is_among = field.raw.lower() in (str(choice).lower() for choice in inner)
        yield from [] if is_among else [NotAmong(field, tuple(inner))]
