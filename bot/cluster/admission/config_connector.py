"""Config Connector's webhook, which refuses an edit to an immutable field."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from bot.cluster.config_connector.fields import fields_at, is_stand_in
from bot.cluster.config_connector.kinds import (
    DOMAIN,
    IAM_TYPES,
    cloud_id,
    controller_of,
    is_older_than,
    kind_facts,
    type_of,
)
from bot.cluster.refusal import Cause, Refusal
from bot.cluster.write import Update
from bot.model import Field, KubernetesObject, Side, same_value
from bot.model.diff import Delta

MAY_BE_THERE = "That is unless the live object already has this value."


class Edit(NamedTuple):
    old: Field
    new: Field
    is_late: bool
    """The webhook lets it through, and the controller never carries it out."""
    limit: str = "cannot change"


def check(update: Update) -> Iterator[Refusal]:
    before, after = update.stored.manifest, update.manifest
    if not after.group.endswith(DOMAIN):
        return
    for edit in outermost(immutable_edits(before, after, update.side)):
        if not edit.is_late:
            delta = Delta(edit.new.path, edit.old.raw, edit.new.raw)
            doubt = MAY_BE_THERE if may_be_there(edit, after) else ""
            yield Refusal(Cause.CONFIG_CONNECTOR, delta.path, edit.limit, [delta], doubt)


def outermost(edits: Iterable[Edit]) -> Iterator[Edit]:
    """Without those inside an earlier one, and those whose value something else fills in."""
    given: list[Field] = []
    for edit in edits:
        is_covered = any(edit.new.path[: len(field.path)] == field.path for field in given)
        if not (is_covered or is_stand_in(edit.old) or is_stand_in(edit.new)):
            given.append(edit.new)
            yield edit


def may_be_there(edit: Edit, obj: KubernetesObject) -> bool:
    """Whether the controller may have written an added value into the live object already."""
    is_own_id = edit.new.path[-1] == "resourceID" and kind_facts(obj.kind).get("id") == "name"
    is_merged = obj.annotation(f"{DOMAIN}/state-into-spec").text != "absent"
    return edit.old.is_absent and is_merged and not is_own_id and obj.type not in IAM_TYPES


def immutable_edits(
    before: KubernetesObject, after: KubernetesObject, side: Side
) -> Iterator[Edit]:
    for path, mode in _modes(after, side):
        for old in fields_at(before.at("spec"), path):
            new, is_in_list = after.at(old.path), "[" in path
            # Items that come, go or move cannot be told apart.
            lists = (
                version.at(("spec", *path.partition("[")[0].split("."))).children()
                for version in (before, after)
            )
            if path == "resourceID" and mode in ("cel", "late") and old.is_absent != new.is_absent:
                # Admission does not see it, and the object then addresses another resource.
                is_named = kind_facts(after.kind).get("id") == "name"
                if is_named and cloud_id(before) != cloud_id(after):
                    yield Edit(old, new, True)
            is_comparable = not is_in_list or _stay_in_place(*lists)
            if (
                is_comparable
                and _differs(old, new, mode)
                and not _is_implied(old, new, path, after)
            ):
                yield Edit(old, new, mode == "late" or is_in_list)


def _modes(obj: KubernetesObject, side: Side) -> Iterator[tuple[str, str]]:
    facts = kind_facts(obj.kind)
    was_checked = facts.get("controller") == "direct" and controller_of(obj, side) == "terraform"
    for path, mode in facts.get("immutable", {}).items():
        yield path, "value" if was_checked else mode
    if obj.kind == "StorageBucket":
        yield "location", "value" if is_older_than("1.132.0", side, obj) else "late"


def _stay_in_place(old: list[Field], new: list[Field]) -> bool:
    moved = (one for one, other in zip(old, new, strict=False) if one.raw != other.raw)
    return len(old) == len(new) and not any(
        item.raw == other.raw for item in moved for other in new
    )


def _differs(old: Field, new: Field, mode: str) -> bool:
    if mode in ("block", "list"):
        return old.is_absent != new.is_absent
    if mode in ("cel", "late") and (old.is_absent or new.is_absent):
        return False
    return not same_value(old.raw, new.raw)


def _is_implied(old: Field, new: Field, path: str, obj: KubernetesObject) -> bool:
    """Whether the live object keeps its value, although the manifests differ."""
    if obj.type in IAM_TYPES and path == "resourceRef":
        # A missing or wrong `apiVersion` has a rule of its own.
        groups = {
            (reference["apiVersion"].text or "").partition("/")[0] for reference in (old, new)
        }
        rest = [
            {key: reference[key].raw for key in ("kind", "name", "namespace", "external")}
            for reference in (old, new)
        ]
        return rest[0] == rest[1] and groups != {type_of(new["kind"].text).partition(".")[2]}
    default = kind_facts(obj.kind).get("defaults", {}).get(path)
    if path == "resourceID" and kind_facts(obj.kind).get("id") == "name":
        default = obj.name
    if obj.kind == "StorageBucket" and path == "location":
        return (old.text or default or "").upper() == (new.text or default or "").upper()
    return same_value(*(default if field.is_absent else field.raw for field in (old, new)))
