"""An IAMPolicy is removed from a resource that stays, or added to a project, and grants vanish.

An IAMPolicy is the resource's whole policy. Deleting it writes an empty one, which also drops the
grants of what replaces it. On a project, folder or organization, creating it drops the bindings
that Google's service agents need.

```diff
-kind: IAMPolicy
+kind: IAMPolicyMember  # its grant is wiped when the IAMPolicy is pruned
```

**What to do.** Merge `cnrm.cloud.google.com/deletion-policy: abandon` first, and then swap in one
change. On a project, use an IAMPartialPolicy.

**Not reported.** An abandoned policy, a resource that goes too, and a new IAMPartialPolicy.

**Sources.**
[k8s-config-connector#24](https://github.com/GoogleCloudPlatform/k8s-config-connector/issues/24),
[#129](https://github.com/GoogleCloudPlatform/k8s-config-connector/issues/129)
"""

from collections.abc import Iterator

from bot.cluster.config_connector.kinds import POLICY
from bot.model import Change, Effect, KubernetesObject, Problem, Review, Rule, Severity, code
from wedgewatch_rules.config_connector._iam import same_subject
from wedgewatch_rules.config_connector._succession import abandon_first
from wedgewatch_rules.shared.cloud_data import is_abandoned
from wedgewatch_rules.shared.fates import is_deleted_by_itself
from wedgewatch_rules.shared.references import references_of

rule = Rule("kcc-iam-policy-wipes", __doc__, Severity.WARNING, Effect.BREAKS)


@rule.on_change(KubernetesObject, POLICY)
def removal_empties_the_policy(
    change: Change[KubernetesObject], review: Review
) -> Iterator[Problem]:
    policy = change.resource
    if change.after or is_abandoned(policy) or not is_deleted_by_itself(change.resource, review):
        return
    subjects = {(reference.kind, reference.wanted) for reference in references_of(policy)}
    removed = (
        edit.before
        for edit in review.changes
        if isinstance(edit.before, KubernetesObject) and not edit.after
    )
    if not any(
        (gone.kind, gone.name) in subjects and gone.may_meet(policy) and not is_abandoned(gone)
        for gone in removed
    ):
        message = (
            f"Deleting {code(policy.label)} will empty the whole policy of its resource, with the "
            "grants that other objects make. Merge `deletion-policy: abandon` first."
        )
        yield Problem(policy.at("metadata.name"), message, steps=abandon_first(policy, "remove it"))


@rule.on_change(KubernetesObject, POLICY)
def creation_drops_service_agents(
    change: Change[KubernetesObject], review: Review
) -> Iterator[Problem]:
    policy = change.resource
    kind = policy.at("spec.resourceRef.kind")
    if change.before or kind.text not in ("Project", "Folder", "Organization"):
        return
    if not any(same_subject(policy, other, review.base) for other in review.base.at_hand(POLICY)):
        message = (
            f"{code(policy.label)} will overwrite every binding of its {kind.text}, with those "
            "that Google's service agents need. Use an IAMPartialPolicy."
        )
        yield Problem(policy.at("kind"), message)
