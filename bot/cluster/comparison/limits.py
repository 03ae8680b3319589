"""Holds an update against update_limits.yaml."""

import inspect
from collections.abc import Iterator
from typing import Any

from bot.cluster.comparison import one_way
from bot.cluster.refusal import Cause, Refusal
from bot.cluster.schemas.shapes import tabled_minor
from bot.cluster.values import deltas, dig, holds_stand_in, items
from bot.cluster.write import Update
from bot.model import FieldPath, load_table
from bot.model.diff import Delta

_Row = dict[str, Any]


def has_limits(type_: str) -> bool:
    return bool(_rows(type_))


def check(update: Update) -> Iterator[Refusal]:
    configured = update.side.settings.kubernetes_minor
    for row in _rows(update.manifest.type):
        if not _applies(row, update, configured or tabled_minor()):
            continue
        is_lifted_later = "until" in row and not configured
        doubt = f"Kubernetes 1.{row['until']} allows it." if is_lifted_later else ""
        may = getattr(one_way, row.get("may", "never"))
        for pattern in row["paths"]:
            for whole in _matches(pattern.split("."), Delta((), update.old, update.new)):
                found = _changes(row, whole, update)
                if found and not (may is not one_way.never and _is_allowed(may, whole)):
                    limit = inspect.getdoc(may) or ""
                    yield Refusal(Cause.UPDATE_LIMIT, whole.path, limit, found, doubt)


def _rows(type_: str) -> list[_Row]:
    rows: list[_Row] = load_table(__file__, "update_limits.yaml").get(type_, [])
    return rows


def _applies(row: _Row, update: Update, minor: int) -> bool:
    def holds(conditions: _Row) -> bool:
        sides = {"old": update.old, "new": update.new}
        found = ((dig(sides, path), wanted) for path, wanted in conditions.items())
        return all(
            value is not None if wanted == "set" else value == wanted for value, wanted in found
        )

    is_lifted = minor >= row.get("until", minor + 1) or ("unless" in row and holds(row["unless"]))
    return holds(row.get("if", {})) and not is_lifted


def _matches(steps: list[str], within: Delta) -> Iterator[Delta]:
    """The old and new value at each path that fits the steps."""
    if not steps:
        yield within
    elif steps[0] == "*":
        for index, (old, new) in enumerate(zip(items(within.old), items(within.new), strict=False)):
            yield from _matches(steps[1:], Delta((*within.path, index), old, new))
    else:
        key: FieldPath = (steps[0],)
        inner = Delta(within.path + key, dig(within.old, key), dig(within.new, key))
        yield from _matches(steps[1:], inner)


def _changes(row: _Row, whole: Delta, update: Update) -> list[Delta]:
    path, old, new = whole.path, whole.old, whole.new
    if row.get("strict") and new is None and dig(update.sent, path) == {}:
        new = {}
    for free in row.get("except", []) if old != new else []:
        old, new = (_without(value, free.split(".")) for value in (old, new))
    return list(deltas(old, new, path))


def _without(value: Any, steps: list[str]) -> Any:
    """A copy without a part, and without the maps that held nothing else."""
    if not steps:
        return None
    if steps[0] == "*" and isinstance(value, list):
        return [_without(element, steps[1:]) for element in value]
    if not isinstance(value, dict):
        return value
    rest = value | {steps[0]: _without(value.get(steps[0]), steps[1:])}
    return {key: kept for key, kept in rest.items() if kept is not None} or None


def _is_allowed(may: Any, whole: Delta) -> bool:
    return holds_stand_in([whole.old, whole.new]) or bool(may(whole.old, whole.new))
