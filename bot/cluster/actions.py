"""What an applier and the server together do with an object that changes."""

from bot.model import Change, KubernetesObject, PlanAction, Planned, Resource, Side


def planned(change: Change[Resource], side: Side) -> Planned | None:
    """None where the live object stays as it is."""
    before, after, obj = change.before, change.after, change.resource
    assert isinstance(obj, KubernetesObject)
    if not after:
        if obj.is_pruned:
            return Planned(change, PlanAction.DELETE)
        return Planned(change, PlanAction.UNKNOWN, "it is no longer declared, and is not pruned")
    if obj.is_never_applied:
        return None
    if not isinstance(before, KubernetesObject):
        return Planned(change, PlanAction.CREATE)
    if before.is_reinstalled_as(obj):
        return Planned(change, PlanAction.REPLACE, "its release is uninstalled and installed anew")
    if not change.differences:
        return None
    if obj.is_always_recreated:
        return Planned(change, PlanAction.REPLACE, "its applier makes it anew each time")
    return Planned(change, PlanAction.UPDATE)
