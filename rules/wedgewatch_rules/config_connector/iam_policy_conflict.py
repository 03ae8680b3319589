"""An IAMPolicy and another IAM object manage the same resource, and undo each other.

An IAMPolicy overwrites the resource's whole policy at each reconcile. A grant that another object
makes, and the IAMPolicy lacks, is revoked and granted again every few minutes, so access flaps.

```yaml
kind: IAMPolicyMember  # an IAMPolicy has the same resourceRef, and does not list this member
spec:
  role: roles/storage.objectViewer
  member: group:finance@example.com
  resourceRef: {kind: StorageBucket, name: invoices}
```

**What to do.** Move the grant into the IAMPolicy, or turn that into an IAMPartialPolicy.

**Not reported.** Members beside partial policies, the same name on another kind, and objects of
different environments.

**Sources.**
[k8s-config-connector#199](https://github.com/GoogleCloudPlatform/k8s-config-connector/issues/199)
"""

from collections.abc import Iterator

from bot.cluster.config_connector.kinds import AUDIT_CONFIG, IAM_TYPES, POLICY
from bot.model import (
    Depth,
    Effect,
    Fix,
    KubernetesObject,
    Problem,
    Rule,
    Severity,
    Side,
    code,
    code_list,
)
from wedgewatch_rules.config_connector._iam import Grant, grants, has_unknown_grants, same_subject

rule = Rule("kcc-iam-policy-conflict", __doc__, Severity.WARNING, Effect.LOOPS)


@rule.condition(KubernetesObject, *IAM_TYPES, watches=(POLICY,))
def policy_overwrites_it(iam: KubernetesObject, side: Side) -> Iterator[Problem]:
    for policy in side.environment_of(iam).find(POLICY, depth=Depth.OWN_FILES).resources:
        if policy.identity == iam.identity or not same_subject(iam, policy, side):
            continue
        at, cause = iam.at("spec.resourceRef"), policy.at("spec.resourceRef")
        other = f"{code(policy.label)} in {code(policy.source.path)}"
        if iam.type == POLICY:
            # Each of the two sees the other, and one report is enough.
            if iam.label > policy.label:
                message = (
                    f"Access will flap. {code(iam.label)} and {other} each overwrite the whole "
                    "policy of one resource. Merge them into one."
                )
                yield Problem(at, message, policy.label, cause=cause)
        elif not has_unknown_grants(policy) and (lost := sorted(grants(iam) - grants(policy))):
            message = (
                f"Access will flap. {other} overwrites this resource's whole policy at each "
                "reconcile, and lacks "
                f"{code_list(f'{grant.role} for {grant.member}' for grant in lost)} "
                f"from {code(iam.label)}. Add that to it, or make it an IAMPartialPolicy."
            )
            fix = (
                _grant_in(policy, lost[0]) if len(lost) == 1 and iam.type != AUDIT_CONFIG else None
            )
            yield Problem(at, message, frozenset(lost), fix, cause=policy.at("spec.bindings"))


def _grant_in(policy: KubernetesObject, grant: Grant) -> Fix | None:
    if grant.condition:
        return None
    title, bindings = "Add the grant to the IAMPolicy", policy.at("spec.bindings")
    for binding in bindings.children():
        if binding["role"].text == grant.role and binding["condition"].is_absent:
            return Fix(title, binding["members"].append(grant.member))
    return Fix(title, bindings.append({"role": grant.role, "members": [grant.member]}))
