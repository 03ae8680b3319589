"""New values as YAML or JSON text."""

import json
import re
from typing import Any

from bot.languages.yaml.scalars import as_kubectl

_SAFE_WITHOUT_QUOTES = re.compile(r"(\.{1,2}/|[A-Za-z_/])[\w./@+-]*|[0-9]+\.[0-9]+\.[0-9][\w.+-]*")


def inline(value: Any, as_json: bool = False) -> str:
    if as_json:
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, dict):
        return "{" + ", ".join(inline_entry(key, item) for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(inline, value)) + "]"
    if isinstance(value, str) and _SAFE_WITHOUT_QUOTES.fullmatch(value):
        return value if as_kubectl(value) == value else f'"{value}"'
    return inline(value, as_json=True)


def inline_entry(key: str, value: Any, as_json: bool = False) -> str:
    return f"{inline(key, as_json)}: {inline(value, as_json)}"


def needs_block(value: Any) -> bool:
    return isinstance(value, dict | list) and bool(value)


def block(value: Any, column: int, step: int) -> str:
    """A map or list in block style. Each line starts with a line break."""
    return "".join(f"\n{' ' * column}{line}" for line in _block_lines(value, step))


def _block_lines(value: Any, step: int) -> list[str]:
    if not needs_block(value):
        return [inline(value)]
    lines = []
    if isinstance(value, list):
        for first, *rest in (_block_lines(item, step) for item in value):
            lines += [f"- {first}", *(f"  {line}" for line in rest)]
        return lines
    for key, item in value.items():
        if needs_block(item):
            lines += [f"{inline(key)}:", *(" " * step + line for line in _block_lines(item, step))]
        else:
            lines.append(inline_entry(key, item))
    return lines
