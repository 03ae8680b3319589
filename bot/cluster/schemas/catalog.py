"""The schemas of well-known custom kinds, which scripts/crd_catalog writes."""

import json
from collections.abc import Collection
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

_FILE = Path(__file__).with_name("catalog.zip")


class Listing(NamedTuple):
    scope: str
    versions: dict[str, dict[str, Any]]
    source: str
    """The repository that it comes from."""
    day: str


@cache
def listed_types() -> Collection[str]:
    with ZipFile(_FILE) as catalog:
        return frozenset(catalog.namelist())


@lru_cache(maxsize=128)
def listing_of(type_: str) -> Listing | None:
    if type_ not in listed_types():
        return None
    with ZipFile(_FILE) as catalog:
        return Listing(**json.loads(catalog.read(type_)))
