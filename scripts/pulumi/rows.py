"""One type's row of a table, and the facts that need no more than the package's own word."""

import contextlib
import json
import re
from typing import Any, Literal

import msgspec

from scripts.pulumi.resources import Input, Resource, find, folded

_PROTECTION = re.compile(
    r"(enable)?delet(e|ion)protection(enabled)?|disableapitermination"
    r"|(enable)?terminationprotect(ion|ed)(enabled)?"
)
_DEFAULT = re.compile(
    r"\b[Dd]efaults?(?: value)?(?: is| to|:) (?:`\"?([^`\"]*)\"?`|(true|false)\b)(.?)"
)


Condition = Literal["lowered", "cleared"] | list[str]


class Protection(msgspec.Struct, forbid_unknown_fields=True):
    input: str
    default: bool


class Row(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    """docs/pulumi-tables.md explains the keys."""

    certain: set[str] = set()
    likely: set[str] = set()
    conditional: dict[str, Condition] = {}
    defaults: dict[str, Any] = {}
    computed: set[str] = set()
    name: str | None = None
    framework: bool = False
    aliases: set[str] = set()
    protection: Protection | None = None

    @property
    def replacing(self) -> set[str]:
        return self.certain | self.likely


def complete(row: Row, resource: Resource) -> Row:
    """Adds what the package tells, and drops what a wider path or a firmer list already says."""
    certain = _widest(row.certain)
    likely = _widest(row.replacing) - certain
    paths = certain | likely
    defaults = {}
    for path in paths | row.conditional.keys():
        if found := find(resource.inputs, path):
            known = (found.default, row.defaults.get(path), documented_default(found))
            defaults[path] = next((path for path in known if path is not None), None)
    row = msgspec.structs.replace(
        row,
        certain=certain,
        likely=likely,
        defaults={path: default for path, default in defaults.items() if default is not None},
        computed=row.computed & defaults.keys(),
        aliases=set(resource.aliases) - {resource.token},
        protection=row.protection or protection(resource),
    )
    if row != Row():
        row.name = row.name or _physical_name(resource, paths)
    return row


def protection(resource: Resource) -> Protection | None:
    for found in resource.inputs.values():
        if found.kind == "boolean" and _PROTECTION.fullmatch(folded(found.name)):
            return Protection(found.name, documented_default(found) is True)
    return None


def documented_default(found: Input) -> Any:
    """Only from a sentence that ends at the value: one that goes on has a condition."""
    stated = _DEFAULT.findall(" ".join(found.description.split()))
    if len(stated) != 1 or stated[0][2] not in (".", "") or found.is_list or found.is_required:
        return None
    written = stated[0][0] or stated[0][1]
    if found.kind in ("boolean", "number"):
        with contextlib.suppress(ValueError):
            return json.loads(written.lower())
    return written if found.kind == "string" else None


def _widest(paths: set[str]) -> set[str]:
    return {
        path
        for path in paths
        if not any(path[: separator.start()] in paths for separator in re.finditer(r"[.{]", path))
    }


def _physical_name(resource: Resource, replacing: set[str]) -> str | None:
    texts = {
        folded(given.name): given
        for given in resource.inputs.values()
        if given.kind == "string" and not given.is_list
    }
    words = re.findall(r"[A-Z][a-z0-9]*", re.sub(r".*:|V2$", "", resource.token))
    nouns = [folded("".join(words[start:])) for start in range(len(words))]
    after_type = [noun + ending for ending in ("name", "identifier", "id") for noun in nouns]
    for key in ("name", "identifier", *nouns, *after_type):
        if key in texts and f"{key}prefix" in texts:
            return texts[key].name
    for key in ("name", *after_type):
        if key in texts and texts[key].name in replacing:
            return texts[key].name
    return "name" if "name" in texts and not texts["name"].is_required else None
