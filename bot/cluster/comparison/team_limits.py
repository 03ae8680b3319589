"""Holds an update against the `immutable-fields` of the settings."""

import inspect
from collections.abc import Iterator
from typing import Any

from bot.cluster.comparison import one_way
from bot.cluster.refusal import Cause, Refusal
from bot.cluster.values import deltas, entries, holds_stand_in
from bot.cluster.write import Update
from bot.model import KubernetesObject, Maybe, Named, OpenMap, Side, item_steps
from bot.model.diff import Delta
from bot.model.kubernetes.quantity import Quantity
from bot.model.selectors import EACH, names_type, steps_of
from bot.model.team_settings import ImmutableFields

_MAY_BE_DEFAULT = "It is accepted if that is the field's default."


def team_limits(obj: KubernetesObject, side: Side) -> list[ImmutableFields]:
    return [row for row in side.settings.immutable_fields if names_type(row.kind, obj.type)]


def check(update: Update) -> Iterator[Refusal]:
    for row in team_limits(update.manifest, update.side):
        may = getattr(one_way, (row.may or "never").replace("-", "_"))
        for path in row.paths:
            for whole in _matches(steps_of(path), update.delta(())):
                found = list(deltas(whole.old, whole.new, whole.path))
                if found and not _is_allowed(may, whole):
                    # Without the CRD, a field that comes or goes may only spell out its default.
                    is_open = not update.custom and all(
                        None in (delta.old, delta.new) for delta in found
                    )
                    doubt = _MAY_BE_DEFAULT if is_open else ""
                    limit = f"{inspect.getdoc(may)}, by the repository's settings"
                    yield Refusal(Cause.TEAM_LIMIT, whole.path, limit, found, doubt)


def _matches(steps: tuple[str, ...], within: Delta) -> Iterator[Delta]:
    """The old and new value at each path that fits. `*` takes the items that both sides have."""
    if not steps:
        yield within
        return
    old, new = _children(within.old), _children(within.new)
    if steps[0] == EACH:
        keys = [key for key in new if key in old]
    elif isinstance(within.old, list) or isinstance(within.new, list):
        if steps[0].isdecimal():
            old, new = (dict(enumerate(children.values())) for children in (old, new))
        keys = [int(steps[0]) if steps[0].isdecimal() else Named(steps[0])]
    else:
        keys = [steps[0]]
    for key in keys:
        before, after = old.get(key, _missing(within.old)), new.get(key, _missing(within.new))
        yield from _matches(steps[1:], Delta((*within.path, key), before, after))


def _children(value: Any) -> dict[Any, Any]:
    if isinstance(value, list):
        return dict(zip(item_steps(value), value, strict=True))
    return entries(value)


def _missing(holder: Any) -> Maybe | None:
    is_unseen = not isinstance(holder, dict | list) and holds_stand_in(holder)
    return Maybe() if is_unseen or isinstance(holder, OpenMap) else None


def _is_allowed(may: Any, whole: Delta) -> bool:
    old, new = whole.old, whole.new
    if may is one_way.never:
        return False
    if may is one_way.grow:
        # A custom resource's quantities are plain text or numbers.
        old, new = (
            size if isinstance(size, Quantity) else Quantity.parse(size) for size in (old, new)
        )
        return not (old and new) or new >= old
    return holds_stand_in([old, new]) or bool(may(old, new))
