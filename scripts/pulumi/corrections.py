"""Applies corrections.yaml: what the sources state in a form that the script does not read."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from scripts.pulumi.resources import Package, SourceError, find
from scripts.pulumi.rows import Condition, Protection, Row

CORRECTIONS = Path(__file__).with_name("corrections.yaml")


class Correction(msgspec.Struct, forbid_unknown_fields=True):
    type: str
    source: str
    certain: set[str] = set()
    likely: set[str] = set()
    conditional: dict[str, Condition] = {}
    drop: set[str] = set()
    computed: set[str] = set()
    defaults: dict[str, Any] = {}
    name: str | None = None
    protection: Protection | None = None


def read_corrections() -> list[Correction]:
    try:
        return msgspec.yaml.decode(CORRECTIONS.read_bytes(), type=list[Correction])
    except msgspec.DecodeError as error:
        raise SourceError(f"{CORRECTIONS.name}: {error}") from None


def correct(rows: dict[str, Row], package: Package, corrections: Iterable[Correction]) -> None:
    resources = {resource.token: resource for resource in package.resources}
    for fix in (
        correction for correction in corrections if correction.type.startswith(f"{package.name}:")
    ):
        if fix.type not in resources:
            raise SourceError(f"{CORRECTIONS.name}: this release has no type {fix.type}")
        named = [fix.name, fix.protection.input if fix.protection else None]
        paths = fix.certain.union(fix.likely, fix.conditional, fix.computed, fix.defaults)
        paths.update(filter(None, named))
        if unknown := sorted(path for path in paths if not find(resources[fix.type].inputs, path)):
            raise SourceError(f"{CORRECTIONS.name}: {fix.type} has no input {', '.join(unknown)}")
        row = rows.setdefault(fix.type, Row())
        row.certain = (row.certain | fix.certain) - fix.likely - fix.drop
        row.likely = (row.likely | fix.likely) - fix.drop
        row.conditional |= fix.conditional
        row.computed |= fix.computed
        row.defaults |= fix.defaults
        row.name = fix.name or row.name
        row.protection = fix.protection or row.protection
