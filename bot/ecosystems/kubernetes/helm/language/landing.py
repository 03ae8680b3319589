"""Under which YAML keys a statement prints, told from the lines above it."""

import re

from bot.ecosystems.kubernetes.helm.language.flow import Program, Use

_KEY = re.compile(
    r"""(?P<indent> *(?:- +)*)["']?(?P<key>[\w./-]+|\{\{.*?\}\})["']?:(?P<rest> .*|)"""
)
_INDENT = re.compile(r"\bn?indent (\d+)")
_MAX_LINES = 400
_MAX_KEYS = 3
COMPUTED_KEY = "{{}}"
IN_TEXT = "..."
"""Stands first where the statement is only a part of a line that has no key."""


def keys_above(use: Use, program: Program) -> list[str]:
    """The innermost first. Where a named template has none, its caller's count."""
    keys: list[str] = []
    for path, node in use.spots:
        if len(keys) < _MAX_KEYS:
            keys += _keys_at(program.texts[path], node.start, node.end)
    return keys[:_MAX_KEYS]


def _keys_at(text: str, start: int, end: int) -> list[str]:
    *earlier, own = text[max(0, start - 80 * _MAX_LINES) : start].split("\n")
    keys, stated = [], _INDENT.search(text, start, end)
    depth = int(stated[1]) if stated and not own.strip() else len(own) - len(own.lstrip())
    own = re.sub(r"\{\{-? *(if|with|range|else|end)\b.*?\}\}", "", own)
    if beside := _KEY.fullmatch(own.rstrip("\r")):
        keys, depth = [beside["key"]], len(beside["indent"])
    elif own.strip():
        keys, depth = [] if own.strip() == "-" else [IN_TEXT], depth + own.lstrip().startswith("-")
    is_next = not keys
    for line in map(str.rstrip, reversed(earlier)):
        if re.search(r"\{\{-? *define ", line) or len(keys) >= _MAX_KEYS:
            break
        found = _KEY.fullmatch(line)
        # Items may stand as far left as their key, and what follows them there is one more.
        depth += not keys and line[depth : depth + 2] == "- " and not line[:depth].strip()
        # The key just above is the one that is meant, however far the value is indented.
        if found and not found["rest"].strip() and (is_next or len(found["indent"]) < depth):
            keys.append(found["key"])
            depth = len(found["indent"])
        is_next &= not found and (not line or line.lstrip().startswith(("{{", "#")))
    return [COMPUTED_KEY if key.startswith("{{") else key for key in keys]
