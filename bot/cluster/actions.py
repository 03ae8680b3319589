"""What the appliers and the server together do with the objects that change."""

from collections.abc import Iterable
from typing import cast

from bot.cluster.applier import removal
from bot.cluster.applier.apply import apply_of
from bot.files.failures import crash_reason
from bot.model import (
    Change,
    KubernetesObject,
    PlanAction,
    Planned,
    Resource,
    Side,
    code,
    format_path,
)

_Change = Change[KubernetesObject]


def planned(changes: Iterable[Change[Resource]], base: Side, head: Side) -> list[Planned]:
    """An entry for each object, unless the live one stays as it is."""
    own = [cast(_Change, change) for change in changes if change.resource.is_object]
    removed = (change.resource for change in own if not change.after)
    taken = removal.taken_along(removed, base, head)
    entries = (
        _with_its_owner(change) if change.before in taken else _by_itself(change, base, head)
        for change in own
    )
    return list(filter(None, entries))


def _with_its_owner(change: _Change) -> Planned:
    action = PlanAction.REPLACE if change.after else PlanAction.DELETE
    return Planned(
        change, action, "what deploys it is deleted, and takes it along", follows_owner=True
    )


def _by_itself(change: _Change, base: Side, head: Side) -> Planned | None:
    before, after = change.before, change.after
    if before and after and before.is_reinstalled_as(after):
        reason = "its release is uninstalled and installed anew"
        return Planned(change, PlanAction.REPLACE, reason, follows_owner=True)
    if before and after and removal.leaves_its_release(before, after):
        return Planned(change, PlanAction.DELETE, "it leaves its release")
    if change.resource.is_never_applied:
        return None
    if not after:
        return _removed(change, head)
    if not before:
        return _added(change, base)
    entry = _edited(change, base, head) if change.differences else None
    is_replaced = entry and entry.action is PlanAction.REPLACE
    if not is_replaced and removal.is_handed_over(before, after, head):
        reason = "it moves to another Target, and the old one may prune it first"
        return Planned(change, PlanAction.UNKNOWN, reason)
    return entry


def _removed(change: _Change, head: Side) -> Planned:
    obj = change.resource
    if removal.goes_with_its_release(obj, head):
        return Planned(change, PlanAction.DELETE, "its release is uninstalled", follows_owner=True)
    reason = removal.why_it_may_stay(obj, head)
    return Planned(change, PlanAction.UNKNOWN if reason else PlanAction.DELETE, reason)


def _added(change: _Change, base: Side) -> Planned | None:
    obj = change.resource
    is_skipped = _is_only_installed(obj) and not obj.target.applier.adds_crds
    if is_skipped and base.has_target(obj.target):
        return _skipped_by_helm(change)
    return Planned(change, PlanAction.CREATE)


def _edited(change: _Change, base: Side, head: Side) -> Planned | None:
    obj = change.resource
    if obj.at("metadata.name").is_absent:
        return Planned(change, PlanAction.CREATE, "each apply makes one under a new name")
    if _is_only_installed(obj):
        return _skipped_by_helm(change)
    if obj.is_only_created or all(obj.is_ignored_at(new.address) for _, new in change.differences):
        return None
    if obj.is_always_recreated:
        return Planned(change, PlanAction.REPLACE, "its applier makes it anew each time")
    apply = apply_of(change, base, head)
    try:
        refusals = apply.forced_refusals if apply else []
    except Exception as error:
        return Planned(change, PlanAction.UNKNOWN, crash_reason(error))
    if not refusals:
        return Planned(change, PlanAction.UPDATE)
    surest = min(refusals, key=lambda refusal: bool(refusal.doubt))
    edit = f"the edit to {code(format_path(surest.path))}" if surest.path else "the edit"
    verb = "may refuse" if surest.doubt else "refuses"
    return Planned(change, PlanAction.REPLACE, f"the server {verb} {edit}, and the apply is forced")


def _is_only_installed(obj: KubernetesObject) -> bool:
    return obj.provenance.in_crds_folder and not obj.target.applier.upgrades_crds


def _skipped_by_helm(change: _Change) -> Planned | None:
    """Where nothing says how a chart is installed, some of its users may still get the edit."""
    reason = "it is in `crds/`, which Helm installs and never upgrades"
    is_known = change.resource.target.is_declared
    return None if is_known else Planned(change, PlanAction.UNKNOWN, reason)
