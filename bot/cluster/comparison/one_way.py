"""The ways in which a limited field may still change. update_limits.yaml names them.

Each takes the old and the new value, which differ. Its docstring states the limit.
"""

from typing import Any

from bot.cluster.values import dig, entries, items
from bot.model.kubernetes.quantity import Quantity

_BETA_LABELS = {
    "beta.kubernetes.io/arch": "kubernetes.io/arch",
    "beta.kubernetes.io/instance-type": "node.kubernetes.io/instance-type",
    "beta.kubernetes.io/os": "kubernetes.io/os",
    "failure-domain.beta.kubernetes.io/region": "topology.kubernetes.io/region",
    "failure-domain.beta.kubernetes.io/zone": "topology.kubernetes.io/zone",
}


def never(old: Any, new: Any) -> bool:
    """cannot change"""
    return False


def be_set(old: Any, new: Any) -> bool:
    """cannot change once it is set"""
    return old is None


def stay_set(old: Any, new: Any) -> bool:
    """cannot be removed"""
    return new is not None


def grow(old: Any, new: Any) -> bool:
    """can only grow"""
    return not (isinstance(old, Quantity) and isinstance(new, Quantity)) or new > old


def be_set_or_lowered(old: Any, new: Any) -> bool:
    """can only be set or lowered"""
    return not isinstance(old, int) or (isinstance(new, int) and new < old)


def be_reordered(old: Any, new: Any) -> bool:
    """cannot change"""
    return lose_items(old, new) and lose_items(new, old)


def be_appended_to(old: Any, new: Any) -> bool:
    """can only be appended to"""
    return items(new)[: len(items(old))] == items(old)


def lose_items(old: Any, new: Any) -> bool:
    """can only lose items"""
    return all(item in items(old) for item in items(new))


def gain_keys(old: Any, new: Any) -> bool:
    """can only gain keys"""
    return entries(new) | entries(old) == entries(new)


def gain_tolerations(old: Any, new: Any) -> bool:
    """can only gain items"""
    before, after = (
        [entries(toleration) | {"tolerationSeconds": None} for toleration in items(side)]
        for side in (old, new)
    )
    return lose_items(after, before)


def gain_or_lose_items(old: Any, new: Any) -> bool:
    """can gain and lose items, which cannot change"""
    earlier = {str(dig(item, "name")): item for item in items(old)}
    return all(earlier.get(str(dig(item, "name")), item) == item for item in items(new))


def be_narrowed(old: Any, new: Any) -> bool:
    """can only gain requirements within its terms"""
    before, after = (items(dig(side, "nodeSelectorTerms")) for side in (old, new))
    return not before or (
        len(before) == len(after)
        and all(
            term and be_appended_to(dig(term, key), dig(narrowed, key))
            for term, narrowed in zip(before, after, strict=True)
            if term != narrowed
            for key in ("matchExpressions", "matchFields")
        )
    )


def be_set_or_leave_beta(old: Any, new: Any) -> bool:
    """cannot change once it is set"""
    return old is None or _same_but_for_beta_labels(old, new)


def _same_but_for_beta_labels(old: Any, new: Any) -> bool:
    if isinstance(old, dict) and isinstance(new, dict) and old.keys() == new.keys():
        return all(
            _same_but_for_beta_labels(value, new[key])
            or (key == "key" and _BETA_LABELS.get(str(value)) == new[key])
            for key, value in old.items()
        )
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return all(map(_same_but_for_beta_labels, old, new))
    return bool(old == new)
