"""Paths to a field within a Resource."""

import re
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Named:
    """The list item with this `name`. Unlike an index, it survives reordering."""

    name: str


PathStep = str | int | Named
FieldPath = tuple[PathStep, ...]

Address = tuple[str | int, ...]
"""A path as the source spells it: the keys as written, and list items by index."""

_PLAIN_KEY = re.compile(r"[\w$-]+")


def item_steps(items: list[Any]) -> list[PathStep]:
    """A step for each item: by name where all have distinct names, else by index."""
    names = [item.get("name") if isinstance(item, dict) else None for item in items]
    distinct = dict.fromkeys(name for name in names if isinstance(name, str))
    if len(distinct) == len(items):
        return [Named(name) for name in distinct]
    return list(range(len(items)))


def format_path(path: FieldPath) -> str:
    """Spell a path like `spec.containers[web].ports[0]` or `labels[example.com/team]`."""
    text = ""
    for step in path:
        if isinstance(step, str) and _PLAIN_KEY.fullmatch(step):
            text += f".{step}"
        else:
            text += f"[{step.name if isinstance(step, Named) else step}]"
    return text.removeprefix(".")
