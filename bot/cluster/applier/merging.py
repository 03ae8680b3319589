"""What an apply makes of the live object: head's fields, and those that base never wrote."""

from collections import Counter
from collections.abc import Hashable
from enum import Enum
from typing import Any

from bot.cluster.schemas.shapes import Shape
from bot.cluster.values import entries, items
from bot.model import KubernetesObject


class Mode(Enum):
    CLIENT_SIDE = "client-side"
    SERVER_SIDE = "server-side"
    REPLACE = "replace"

    @classmethod
    def of(cls, obj: KubernetesObject) -> "Mode":
        if obj.is_replaced_whole:
            return cls.REPLACE
        return cls.SERVER_SIDE if obj.is_applied_server_side else cls.CLIENT_SIDE


def merge(live: Any, base: Any, head: Any, shape: Shape, mode: Mode) -> Any:
    if mode is Mode.REPLACE:
        return head
    if isinstance(head, dict):
        return _merge_map(entries(live), entries(base), head, shape, mode)
    keys = shape.apply_keys if mode is Mode.SERVER_SIDE else shape.patch_keys
    if not (isinstance(head, list) and keys):
        return head
    old, applied, new = (_keyed(items(listed), keys) for listed in (live, base, head))
    return [
        *(
            merge(old.get(key), applied.get(key), item, shape.element, mode)
            for key, item in new.items()
        ),
        *(item for key, item in old.items() if key not in applied and key not in new),
    ]


def item_key(item: Any, keys: tuple[str, ...]) -> tuple[str, ...]:
    """What an item is merged by. `protocol` is the only key that has a default."""
    return tuple(
        str(entries(item).get(key) or ("TCP" if key == "protocol" else "")) for key in keys
    )


def _merge_map(
    live: dict[str, Any], base: dict[str, Any], head: dict[str, Any], shape: Shape, mode: Mode
) -> dict[str, Any]:
    is_client_side = mode is Mode.CLIENT_SIDE
    drops_the_rest = is_client_side and shape.retains_keys and head
    # Server-side apply owns a list's items, so an empty list gives it nothing to take back.
    owned = {key for key, value in base.items() if is_client_side or value != []}
    merged = (
        {} if drops_the_rest else {key: value for key, value in live.items() if key not in owned}
    )
    for key, value in head.items():
        if value is not None:
            merged[key] = merge(live.get(key), base.get(key), value, shape[key], mode)
        elif is_client_side or not isinstance(live.get(key), dict):
            merged.pop(key, None)
        elif rest := merge(live[key], base.get(key), {}, shape[key], mode):
            merged[key] = rest
    return merged


def _keyed(listed: list[Any], keys: tuple[str, ...]) -> dict[Hashable, Any]:
    """Items that share a key are told apart by their order."""
    seen: Counter[Hashable] = Counter()
    keyed: dict[Hashable, Any] = {}
    for item in listed:
        key = item_key(item, keys)
        seen[key] += 1
        keyed[key, seen[key]] = item
    return keyed
