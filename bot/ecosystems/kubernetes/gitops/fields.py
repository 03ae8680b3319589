"""Finds the fields of an Argo CD or Flux object that count and are not modelled."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from bot.ecosystems.kubernetes.helm.values import as_json
from bot.ecosystems.kubernetes.rendering.units import Remarks
from bot.model import code, load_table

_Path = tuple[str, ...]

_UNKNOWN = "unknown"
_CLAUSES = {
    "render": "it is rendered without {}",
    "apply": "{} is not taken into account",
    _UNKNOWN: "{} is not a field that wedgewatch knows",
}


def unmodelled(kind: str, spec: Any, holder: str = "") -> Remarks:
    """`kind` is an entry of fields.yaml. `holder` names what has them, if the owner does not."""
    found = list(_look_up(kind, (), (), spec))

    def clauses(*sorts: str) -> tuple[str, ...]:
        names = ((sort, code(".".join(path))) for sort, path, _ in found if sort in sorts)
        return tuple(
            dict.fromkeys(
                _CLAUSES[sort].format(f"the {name} of {holder}" if holder else f"its {name}")
                for sort, name in names
            )
        )

    values = as_json([value for _, _, value in found]) if found else ""
    return Remarks(clauses("render"), clauses("apply", _UNKNOWN), values=values)


def is_zero(value: Any) -> bool:
    """Whether Go reads it as it would read no value at all."""
    return all(map(is_zero, value.values())) if isinstance(value, dict) else not value


def _look_up(kind: str, above: _Path, path: _Path, value: Any) -> Iterator[tuple[str, _Path, Any]]:
    """The sort, the whole path and the value of each such field at or below `path`."""
    sorts, likes, holders = _table(kind)
    sort = sorts.get(path)
    if sort in ("read", "harmless") or is_zero(value):
        return
    if path in likes:
        yield from _look_up(likes[path], above + path, (), value)
    elif sort or path not in holders:
        yield sort or _UNKNOWN, above + path, value
    elif isinstance(value, list):
        for item in value:
            # A sync option is written `Name=value`.
            entry = dict([item.partition("=")[::2]]) if isinstance(item, str) else item
            yield from _look_up(kind, above, path, entry)
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _look_up(kind, above, (*path, str(key)), inner)


@cache
def _table(kind: str) -> tuple[dict[_Path, str], dict[_Path, str], set[_Path]]:
    """Each field's sort, the entries that fields are like, and the paths that lead to either."""
    entry = dict(load_table(__file__, "fields.yaml")[kind])
    likes = {tuple(name.split(".")): other for name, other in entry.pop("like", {}).items()}
    sorts = {tuple(name.split(".")): sort for sort, names in entry.items() for name in names}
    return sorts, likes, {path[:cut] for path in [*sorts, *likes] for cut in range(len(path))}
