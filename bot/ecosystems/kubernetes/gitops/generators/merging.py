"""The `merge` generator's join, where a key may be unknown."""

from collections.abc import Sequence
from dataclasses import replace

from bot.ecosystems.kubernetes.gitops.generators.failures import Refused, check_count
from bot.ecosystems.kubernetes.gitops.generators.rows import ANY_CLUSTER, Row
from bot.ecosystems.kubernetes.helm.values import as_json
from bot.model import code
from bot.model.paths import Address


def merged_rows(children: Sequence[list[Row]], keys: Sequence[str], at: Address) -> list[Row]:
    """A row with an unknown key stays as the default, beside one copy for each override."""
    for index, rows in enumerate(children):
        _check_unique(rows, keys, (*at, "generators", index))
    rows = [replace(row, is_optional=True) if _is_open(row, keys) else row for row in children[0]]
    for number, overrides in enumerate(children[1:], start=2):
        known = {_key(row, keys): n for n, row in enumerate(rows) if not _is_open(row, keys)}
        defaults = [row for row in rows if _is_open(row, keys)]
        for override in overrides:
            is_open = _is_open(override, keys)
            if not is_open and (place := known.get(_key(override, keys))) is not None:
                rows[place] = rows[place].under(override)
                continue
            for index in known.values() if is_open else ():
                if (values := _values_to_meet(override, rows[index], keys)) is not None:
                    rows[index] = rows[index].under(override.narrowed(values))
            for default in defaults:
                if (values := _values_to_meet(default, override, keys)) is not None:
                    rows.append(_narrowed(default, override, values, f"{number}"))
                    check_count(len(rows))
    return rows


def _narrowed(default: Row, override: Row, values: dict[str, str], mark: str) -> Row:
    if values or ANY_CLUSTER not in default.stand_ins:
        return default.narrowed(values).under(override)
    return default.under(override).narrowed({}, mark)


def _values_to_meet(row: Row, other: Row, keys: Sequence[str]) -> dict[str, str] | None:
    """What a row's stand-ins must be for it to have the other's key. None where it cannot."""
    values = {}
    for key in keys:
        own, wanted = row.parameters.get(key), other.parameters.get(key)
        if other.has_unknown(wanted) and own is not None:
            continue
        if row.is_unknown(own) and isinstance(wanted, str):
            values[str(own)] = wanted
        elif own != wanted:
            return None
    return values


def _check_unique(rows: list[Row], keys: Sequence[str], at: Address) -> None:
    seen = set()
    for row in (row for row in rows if not (row.is_optional or _is_open(row, keys))):
        if (key := (_key(row, keys), row.origins)) in seen:
            raise Refused(at, f"a child of its `merge` generator has the key {code(key[0])} twice")
        seen.add(key)


def _key(row: Row, keys: Sequence[str]) -> str:
    return as_json({key: row.parameters.get(key) for key in keys})


def _is_open(row: Row, keys: Sequence[str]) -> bool:
    return bool(row.stand_ins) and row.has_unknown([row.parameters.get(key) for key in keys])
