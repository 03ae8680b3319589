"""Recognises the usual way to widen a pattern: a character class takes more."""

import re

_CLASS = re.compile(r"(?<!\\)\[((?:\\.|[^\]\\\[])+)\]")
_MEMBER = re.compile(r"(\\.|.)-(\\.|.)|\\.|.")


def takes_all_of(new: str, old: str) -> bool:
    """False also where that cannot be told."""
    ours, theirs = _CLASS.split(new), _CLASS.split(old)
    return ours[::2] == theirs[::2] and all(map(_is_wider, ours[1::2], theirs[1::2]))


def _is_wider(new: str, old: str) -> bool:
    if new.startswith("^") != old.startswith("^"):
        return False
    ours, theirs = ({member[0] for member in _MEMBER.finditer(text)} for text in (new, old))
    return ours <= theirs if new.startswith("^") else ours >= theirs
