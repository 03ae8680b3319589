"""Paths, and the repository's files that a program reads."""

import json
import posixpath
from contextlib import suppress
from dataclasses import dataclass, field

from bot.languages.programs.library import Use, on_scalars
from bot.languages.programs.recipes import recipe_of
from bot.languages.programs.values import (
    MAX_ITEMS,
    Computed,
    Hole,
    Scalar,
    Slot,
    Struct,
    Value,
    origins_of,
    text_in,
)
from bot.model.pulumi.computed_text import CHECKOUT, FILE

_MAX_DEPTH = 30


@dataclass(frozen=True)
class FileText(Computed):
    """It stays unknown, since it may be long or secret. Only its data is worked out."""

    path: str = field(default="", compare=False)


def absolute(path: str) -> Scalar:
    return Scalar(posixpath.normpath(f"{CHECKOUT}/{path}"))


joined_path = on_scalars(lambda *parts: posixpath.normpath(posixpath.join(*parts)))
parent_path, last_step = on_scalars(posixpath.dirname), on_scalars(posixpath.basename)


def read(use: Use) -> Value:
    if isinstance(use[0], FileText):
        return use[0]
    name = text_in(use[0])
    if not (found := name and use.host.file_at(name)):
        return use.unknown
    path, blob = found
    return FileText(
        (Hole(f"{FILE}{path}", recipe=recipe_of(blob)),), origins_of([use[0]]), path=path
    )


def listed(use: Use) -> Value:
    """A folder that the repository lacks may come of a build."""
    folder = text_in(use[0])
    names = use.host.names_in(folder) if folder and not use.arguments.values[1:] else []
    return use.series(*map(Scalar, names)) if 0 < len(names) <= MAX_ITEMS else use.unknown


def parsed(use: Use) -> Value:
    """YAML or JSON from a file, or JSON from text."""
    if isinstance(source := use[0], FileText):
        return use.host.data_in(source.path) or use.unknown

    def value_of(data: object, depth: int) -> Value:
        if depth > _MAX_DEPTH:
            raise ValueError
        if isinstance(data, list):
            return use.series(*(value_of(item, depth + 1) for item in data))
        if not isinstance(data, dict):
            return Scalar(data, origins_of([source]))
        inner = {key: value_of(item, depth + 1) for key, item in data.items()}
        return Struct({key: Slot(inner[key], use.call.span, None, False) for key in inner})

    with suppress(ValueError, RecursionError):
        return value_of(json.loads(text_in(source) or ""), 0)
    return use.unknown
