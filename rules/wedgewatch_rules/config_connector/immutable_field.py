"""An update changes a field that Config Connector cannot change in the cloud.

Its webhook refuses the apply. Some edits are admitted and fail in the reconcile instead, and then
the object stays in `UpdateFailed`.

```diff
 kind: ContainerNodePool
 spec:
   nodeConfig:
-    machineType: e2-standard-4
+    machineType: e2-standard-8
```

Respelling a reference from `name` to `external` is a change too. It is a warning where only the
reconcile fails, and where a field is added that the live object may already hold. An applier that
forces the update deletes the resource, which is reported for kinds that hold data.

**What to do.** Revert it, or add a resource with a new name and move over. An IAMPolicyMember only
needs a new name.

**Not reported.** Adding what the live object already has: a `resourceID` equal to the name, a
default of the CRD, or an IAM reference's `apiVersion`. Placeholders and `# kpt-set` values.

**Sources.** [immutable_fields_validator.go](https://github.com/GoogleCloudPlatform/k8s-config-connector/blob/master/pkg/webhook/immutable_fields_validator.go)
"""

from collections.abc import Iterator
from typing import NamedTuple

from bot.model import (
    Change,
    Effect,
    Field,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    Side,
    code,
    same_value,
)
from wedgewatch_rules.config_connector._fields import fields_at, is_stand_in
from wedgewatch_rules.config_connector._iam import IAM_TYPES, MEMBER
from wedgewatch_rules.config_connector._kinds import (
    ANY_KIND,
    DOMAIN,
    controller_of,
    is_older_than,
    kind_facts,
    type_of,
)
from wedgewatch_rules.config_connector._one_way import ONE_WAY
from wedgewatch_rules.config_connector.ownership import cloud_id, destroys_data

rule = Rule("kcc-immutable-field", __doc__, Severity.ERROR, Effect.REJECTED)


class _Edit(NamedTuple):
    old: Field
    new: Field
    is_late: bool
    limit: str = "cannot change"


@rule.on_change(KubernetesObject, ANY_KIND)
def update_is_refused(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    if not (before and after) or after.is_never_updated:
        return
    reported: list[Field] = []
    for edit in _edits(before, after, review.head):
        is_covered = any(edit.new.path[: len(it.path)] == it.path for it in reported)
        if not (is_covered or is_stand_in(edit.old) or is_stand_in(edit.new)):
            reported.append(edit.new)
            yield from _problem(edit, before, after)


def _edits(before: KubernetesObject, after: KubernetesObject, side: Side) -> Iterator[_Edit]:
    for path, mode in _modes(after, side):
        for old in fields_at(before.at("spec"), path):
            new, is_in_list = after.at(old.path), "[" in path
            # Items that come, go or move cannot be told apart.
            lists = (
                it.at(("spec", *path.partition("[")[0].split("."))).children()
                for it in (before, after)
            )
            if path == "resourceID" and mode in ("cel", "late") and old.is_absent != new.is_absent:
                # Admission does not see it, and the object then addresses another resource.
                is_named = kind_facts(after.kind).get("id") == "name"
                if is_named and cloud_id(before) != cloud_id(after):
                    yield _Edit(old, new, True)
            is_comparable = not is_in_list or _stay_in_place(*lists)
            if (
                is_comparable
                and _differs(old, new, mode)
                and not _is_implied(old, new, path, after)
            ):
                yield _Edit(old, new, mode == "late" or is_in_list)
    for path, (is_wrong_way, limit) in ONE_WAY.get(after.kind, {}).items():
        old, new = before.at(f"spec.{path}"), after.at(f"spec.{path}")
        if old.is_set and new.is_set and is_wrong_way(old.raw, new.raw):
            yield _Edit(old, new, True, limit)


def _modes(obj: KubernetesObject, side: Side) -> Iterator[tuple[str, str]]:
    facts = kind_facts(obj.kind)
    was_checked = facts.get("controller") == "direct" and controller_of(obj, side) == "terraform"
    for path, mode in facts.get("immutable", {}).items():
        yield path, "value" if was_checked else mode
    if obj.kind == "StorageBucket":
        yield "location", "value" if is_older_than("1.132.0", side, obj) else "late"


def _stay_in_place(old: list[Field], new: list[Field]) -> bool:
    moved = (one for one, other in zip(old, new, strict=False) if one.raw != other.raw)
    return len(old) == len(new) and not any(it.raw == other.raw for it in moved for other in new)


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
        groups = {(it["apiVersion"].text or "").partition("/")[0] for it in (old, new)}
        rest = [
            {key: it[key].raw for key in ("kind", "name", "namespace", "external")}
            for it in (old, new)
        ]
        return rest[0] == rest[1] and groups != {type_of(new["kind"].text).partition(".")[2]}
    default = kind_facts(obj.kind).get("defaults", {}).get(path)
    if path == "resourceID" and kind_facts(obj.kind).get("id") == "name":
        default = obj.name
    if obj.kind == "StorageBucket" and path == "location":
        return (old.text or default or "").upper() == (new.text or default or "").upper()
    return same_value(*(default if it.is_absent else it.raw for it in (old, new)))


def _problem(edit: _Edit, before: KubernetesObject, after: KubernetesObject) -> Iterator[Problem]:
    old, new, label = edit.old, edit.new, code(after.label)
    what = f"{code(new.name)} {edit.limit}"
    if not any(
        side.is_secret or isinstance(side.raw, dict | list) or "\n" in str(side.raw)
        for side in (old, new)
    ):
        what += f", and goes from {old.shown} to {new.shown}"
    advice = (
        "Give it a new name."
        if after.type == MEMBER
        else "Revert it, or move to a resource with a new name."
    )
    is_own_id = new.path[-1] == "resourceID" and kind_facts(after.kind).get("id") == "name"
    is_merged = after.annotation(f"{DOMAIN}/state-into-spec").text != "absent"
    may_be_there = old.is_absent and is_merged and not is_own_id and after.type not in IAM_TYPES
    severity = Severity.WARNING if edit.is_late or may_be_there else None
    if edit.is_late:
        message = (
            f"Config Connector will admit this update of {label}, and never carry it out: {what}. "
            f"{advice}"
        )
    elif not after.is_forced:
        unless = " That is unless the live object already has this value." if may_be_there else ""
        message = f"Config Connector will refuse this update of {label}: {what}.{unless} {advice}"
    else:
        if destroys_data(before):
            message = (
                f"{label} will be deleted from Google Cloud and made anew, because its update is "
                f"forced and {what}. {advice}"
            )
            yield Problem(new, message, severity=severity, effect=Effect.DESTROYS)
        return
    yield Problem(new, message, severity=severity)
