"""Reads a repository's index.yaml as a stream: parsed whole, one takes 28 times its size."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import IO, NamedTuple

import yaml

from bot.tools.fetching.errors import Unavailable

MAX_ENTRIES = 500_000

_MAX_DEPTH = 100
_KEPT = {("version",), ("digest",), ("urls", 0)}

_Path = tuple[str | int | None, ...]


class Entry(NamedTuple):
    url: str
    digest: str


def read_index(data: IO[bytes]) -> dict[str, dict[str, Entry]]:
    """By chart, and then by version. Raises ValueError or YAMLError for what is no index."""
    charts: dict[str, dict[str, Entry]] = defaultdict(dict)
    entries = groupby(_kept_fields(data), key=lambda field: field[0][1:3])
    for count, ((chart, _), fields) in enumerate(entries, 1):
        if count > MAX_ENTRIES:
            raise Unavailable(f"its repository's index is past the limit of {MAX_ENTRIES:,} charts")
        values = {path[3]: value for path, value in fields}
        entry = Entry(values.get("urls", ""), values.get("digest", ""))
        charts[str(chart)].setdefault(values.get("version", ""), entry)
    if not charts:
        raise ValueError("it lists no chart")
    return dict(charts)


def _kept_fields(data: IO[bytes]) -> Iterator[tuple[_Path, str]]:
    # The last step is a list's index, a map's key, or None while a map awaits its next key.
    path: list[str | int | None] = []
    for event in yaml.parse(data, yaml.CBaseLoader):
        if isinstance(event, yaml.CollectionStartEvent):
            path.append(0 if isinstance(event, yaml.SequenceStartEvent) else None)
            if len(path) > _MAX_DEPTH:
                raise ValueError("it is nested too deeply")
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            path.pop()
        elif isinstance(event, yaml.AliasEvent):
            if _may_hide_a_field(path):
                raise Unavailable("its repository's index gives a chart through a YAML alias")
        elif isinstance(event, yaml.ScalarEvent) and path:
            if path[-1] is None:
                path[-1] = event.value
                continue
            if path[0] == "entries" and tuple(path[3:]) in _KEPT:
                yield tuple(path), event.value
        if path:
            path[-1] = path[-1] + 1 if isinstance(path[-1], int) else None


def _may_hide_a_field(path: list[str | int | None]) -> bool:
    return path[:1] == ["entries"] and path[3:4] in ([], ["<<"], ["version"], ["digest"], ["urls"])
