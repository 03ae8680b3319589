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

from bot.cluster.admission.config_connector import (
    MAY_BE_THERE,
    Edit,
    immutable_edits,
    may_be_there,
    outermost,
)
from bot.cluster.config_connector.kinds import ANY_KIND, MEMBER
from bot.model import Change, Effect, KubernetesObject, Problem, Review, Rule, Severity, code
from wedgewatch_rules.config_connector._one_way import ONE_WAY
from wedgewatch_rules.shared.cloud_data import destroys_data

rule = Rule("kcc-immutable-field", __doc__, Severity.ERROR, Effect.REJECTED)


@rule.on_change(KubernetesObject, ANY_KIND)
def update_is_refused(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    if not (before and after) or after.is_never_updated:
        return
    edits = [*immutable_edits(before, after, review.head), *_wrong_way_edits(before, after)]
    for edit in outermost(edits):
        yield from _problem(edit, before, after)


def _wrong_way_edits(before: KubernetesObject, after: KubernetesObject) -> Iterator[Edit]:
    for path, (is_wrong_way, limit) in ONE_WAY.get(after.kind, {}).items():
        old, new = before.at(f"spec.{path}"), after.at(f"spec.{path}")
        if old.is_set and new.is_set and is_wrong_way(old.raw, new.raw):
            yield Edit(old, new, True, limit)


def _problem(edit: Edit, before: KubernetesObject, after: KubernetesObject) -> Iterator[Problem]:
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
    unless = f" {MAY_BE_THERE}" if may_be_there(edit, after) else ""
    severity = Severity.WARNING if edit.is_late or unless else None
    if edit.is_late:
        message = (
            f"Config Connector will admit this update of {label}, and never carry it out: {what}. "
            f"{advice}"
        )
    elif not after.is_forced:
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
