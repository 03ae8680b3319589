"""Keeps the long `spec` of a CRD away from helm, which would only copy it, and slowly."""

import re
from functools import lru_cache
from threading import Lock
from typing import Any

from bot.languages.yaml.documents import load_documents
from bot.model.text import TextFile
from bot.tools.cache import digest

_SPEC = re.compile(rb"(?m)^spec:\r?\n(?:(?: [^\n]*+|\r?)\n)++")
# How charts write braces that are no action.
_QUOTED = re.compile(rb"\{\{ ?(?:`([^`\n]*)`|\"([^\"\\\n]*)\") ?\}\}")
_LEAST_BYTES = 10_000
# All of a chart's Targets ask for the same text at once.
_ONE_AT_A_TIME = Lock()

Specs = dict[str, bytes]
"""The text of each, by the word that stands for it."""


@lru_cache(512)
def hollowed(data: bytes) -> tuple[bytes, Specs]:
    """With its lines where they were, since helm's complaints name them."""
    specs: Specs = {}

    def stand_in(spec: re.Match[bytes]) -> bytes:
        text = spec[0]
        if len(text) < _LEAST_BYTES or b"{{" in _QUOTED.sub(b"", text) or not _ends_there(spec):
            return text
        specs[word := f"hollow-{digest(text)}"] = text
        return f"spec: {word}".encode() + b"\n" * text.count(b"\n")

    is_crd = len(data) > _LEAST_BYTES and b"\nkind: CustomResourceDefinition" in data
    is_plain = is_crd and not re.search(rb"\{\{-? *define ", data)
    return (_SPEC.sub(stand_in, data) if is_plain else data), specs


def _ends_there(spec: re.Match[bytes]) -> bool:
    """After an action at the margin, the spec may go on."""
    rest = re.sub(
        rb"(?m)^(\{\{-? *end *-?\}\}|#.*)?\s*", b"", spec.string[spec.end() :][:200], count=9
    )
    return not rest or bool(re.match(rb"---|status:", rest))


def filled(body: Any, specs: Specs, is_template: bool) -> Any:
    """Raises Unreadable."""
    word = body.get("spec") if isinstance(body, dict) else None
    if not (isinstance(word, str) and word in specs):
        return body
    with _ONE_AT_A_TIME:
        return body | _parsed(specs[word], is_template)


@lru_cache(512)
def _parsed(text: bytes, is_template: bool) -> dict[str, Any]:
    printed = (
        _QUOTED.sub(lambda quoted: quoted[1] or quoted[2] or b"", text) if is_template else text
    )
    return dict(load_documents(TextFile("", printed.decode(errors="replace")))[0].data)
