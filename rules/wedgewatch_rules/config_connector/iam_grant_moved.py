"""A grant moves from one IAM object to another, and is revoked for a while on the way.

Deleting the old object revokes the grant, although the new one declares it. It comes back at the
next reconcile, after about 10 minutes.

```diff
 kind: IAMPolicyMember
 metadata:
-  name: checkout-invoices
+  name: checkout-reads-invoices
```

**What to do.** Merge `cnrm.cloud.google.com/deletion-policy: abandon` on the old object first.

**Not reported.** An abandoned object, and a grant with another role, member, condition or resource.

**Sources.** [k8s-config-connector#367](https://github.com/GoogleCloudPlatform/k8s-config-connector/issues/367)
"""

from collections.abc import Iterator

from bot.cluster.config_connector.kinds import MEMBER, PARTIAL_POLICY, POLICY
from bot.model import Change, Effect, KubernetesObject, Problem, Review, Rule, Severity, code
from wedgewatch_rules.config_connector._iam import grants, indirect_grants, same_subject
from wedgewatch_rules.config_connector._succession import abandon_first
from wedgewatch_rules.shared.cloud_data import is_abandoned
from wedgewatch_rules.shared.fates import is_deleted_by_itself

rule = Rule("kcc-iam-grant-moved", __doc__, Severity.WARNING, Effect.BREAKS)


@rule.on_change(KubernetesObject, MEMBER, PARTIAL_POLICY)
def deletion_revokes_it(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    old = change.resource
    if change.after or is_abandoned(old) or not is_deleted_by_itself(change.resource, review):
        return
    for other in review.head.at_hand(MEMBER, PARTIAL_POLICY, POLICY):
        shared = sorted(grants(old) & grants(other) | indirect_grants(old) & indirect_grants(other))
        if shared and other.identity != old.identity and same_subject(old, other, review.head):
            message = (
                f"Deleting {code(old.label)} will revoke "
                f"{code(f'{shared[0].role} for {shared[0].member}')} for about 10 minutes, "
                f"although {code(other.label)} grants it. Merge `deletion-policy: abandon` first."
            )
            yield Problem(old.at("metadata.name"), message, steps=abandon_first(old, "remove it"))
            return
