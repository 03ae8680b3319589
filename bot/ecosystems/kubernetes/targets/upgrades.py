"""Whether a release on both sides is compared as helm's upgrade or as its install."""

from bot.ecosystems.kubernetes.rendering.units import Rendering
from bot.model import Release, code_list


def compares_as_upgrade(base: Rendering, head: Rendering) -> bool:
    """Otherwise the installs are compared, which says more than an upgrade that cannot render."""
    old, new = (base.upgrade or base).failure, (head.upgrade or head).failure
    return old is None and not (new and new.needs_cluster) and not _is_reinstalled(base, head)


def left_uncompared(base: Rendering, head: Rendering, *, has_new_users: bool) -> list[str]:
    """What the change may do in the render that is not compared, each as a clause."""
    if head.failure or not head.upgrade or _is_reinstalled(base, head):
        return []
    if compares_as_upgrade(base, head):
        labels = _changed_for_installs_only(base, head, head.upgrade) if has_new_users else []
        return [f"{code_list(labels)}, which only an install has, went unreviewed"] * bool(labels)
    old, new = (base.upgrade or base).failure, head.upgrade.failure
    # Many charts refuse every upgrade that cannot look up their passwords.
    is_as_before = bool(old and old.needs_cluster) and base.upgrade_parts == head.upgrade_parts
    if new is None or is_as_before:
        return []
    return [f"it is compared as an install, because in an upgrade {new.reason}"]


def _is_reinstalled(base: Rendering, head: Rendering) -> bool:
    was, now = (
        [fact.installation for fact in side.facts if isinstance(fact, Release)]
        for side in (base, head)
    )
    pairs = zip(filter(None, was), filter(None, now), strict=False)
    return any(before.changed_part(after) for before, after in pairs)


def _changed_for_installs_only(base: Rendering, head: Rendering, upgrade: Rendering) -> list[str]:
    earlier = {obj.identity: obj for obj in base.objects}
    upgraded = {obj.identity for obj in upgrade.objects}
    return [
        obj.label
        for obj in ([] if upgrade.failure else head.objects)
        if obj.identity not in upgraded
        if not (obj.identity in earlier and obj.same_as(earlier[obj.identity]))
    ]
