"""An IAM object's `resourceRef.apiVersion` is removed, wrong or left to be filled in.

Config Connector fills in `spec.resourceRef.apiVersion` when an IAMPolicy, IAMPartialPolicy,
IAMPolicyMember or IAMAuditConfig is created, and never again. The reference is immutable, so any
later write that lacks the value is refused, and the object can no longer be updated.

```yaml
resourceRef:
  kind: IAMServiceAccount  # apiVersion: iam.cnrm.cloud.google.com/v1beta1 is missing
  name: ledger
```

It is an error if the field is removed, names the wrong group, or is missing from an object that is
replaced whole, as with Argo CD's `Replace=true`. It is a warning in operator code that applies the
object server-side, where it has wedged in production. Otherwise a missing field is a notice: an
ordinary apply keeps the filled-in value, but a change of applier can lose it.

**What to do.** Write the field out. Adding the right value to an existing object is accepted.

**Not reported.** Other `*Ref` fields, and a reference with `kind` alone, where the schema forbids
`apiVersion`.

**Sources.** [restate-operator#136](https://github.com/restatedev/restate-operator/pull/136),
[iam_defaulter.go](https://github.com/GoogleCloudPlatform/k8s-config-connector/blob/master/pkg/webhook/iam_defaulter.go)
"""

import re
from collections.abc import Iterator

from bot.cluster.config_connector.kinds import IAM_TYPES, kind_facts
from bot.model import Change, Effect, Fix, KubernetesObject, Problem, Review, Rule, Severity, code

rule = Rule("kcc-iam-ref-api-version", __doc__, Severity.ERROR, Effect.REJECTED)

_REFERENCE = "spec.resourceRef"
_WRITTEN_OUT = re.compile(r"[a-z0-9./-]+")


@rule.on_change(KubernetesObject, *IAM_TYPES)
def reference_loses_api_version(change: Change[KubernetesObject], _: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    if not after:
        return
    reference = after.at(_REFERENCE)
    field = reference["apiVersion"]
    if not (reference["name"].is_written or reference["external"].is_written):
        return
    earlier = before.at(_REFERENCE)["apiVersion"] if before else None
    right = kind_facts(reference["kind"].text).get("apiVersion")
    # The live object holds what base wrote, whichever version that was.
    value = earlier.text if earlier and earlier.text and not _fault(before) else right
    fix = Fix(f"Set `apiVersion` to {code(value)}", field.set(value)) if value else None
    fault = _fault(after)
    if fault in ("missing", "replaced") and earlier and earlier.is_set and not after.is_forced:
        fault = "removed"
    elif not fault or (before and _fault(before) == fault and earlier and earlier.raw == field.raw):
        return
    is_operators = after.target.applier.tool == "operator" and after.is_applied_server_side
    severity, message = _MESSAGES["applied" if fault == "missing" and is_operators else fault]
    details = {"name": code(after.label), "value": field.shown, "kind": reference["kind"].shown}
    yield Problem(field, message.format(**details), (fault, field.text), fix, severity)


def _fault(iam: KubernetesObject | None) -> str | None:
    if iam is None:
        return None
    field = iam.at(_REFERENCE)["apiVersion"]
    if field.is_absent:
        return "replaced" if iam.is_replaced_whole and not iam.is_forced else "missing"
    right = kind_facts(iam.at(_REFERENCE)["kind"].text).get("apiVersion")
    if right and field.text and _WRITTEN_OUT.fullmatch(field.text):
        return "wrong" if field.text.rpartition("/")[0] != right.rpartition("/")[0] else None
    return None


_MESSAGES = {
    "removed": (
        Severity.ERROR,
        "Config Connector will refuse this update of {name}. Its `resourceRef` is immutable, and "
        "`apiVersion` is filled in only on creation. Put the field back.",
    ),
    "replaced": (
        Severity.ERROR,
        "Every sync of {name} after the first will be refused. It is replaced whole, which drops "
        "the `apiVersion` that Config Connector adds to its immutable `resourceRef`. Write it out.",
    ),
    "wrong": (
        Severity.ERROR,
        "Config Connector will refuse {name}, because {value} is not the API group of {kind}. "
        "Correct `resourceRef.apiVersion`.",
    ),
    "applied": (
        Severity.WARNING,
        "This operator risks wedging on {name}. Config Connector adds `apiVersion` to its "
        "immutable `resourceRef` only on creation, and refuses each later apply that loses it. "
        "Write it out.",
    ),
    "missing": (
        Severity.NOTICE,
        "Updates of {name} may one day be refused. Config Connector adds `apiVersion` to its "
        "immutable `resourceRef` only on creation, and some appliers then drop it. Write it out.",
    ),
}
