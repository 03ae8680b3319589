"""A ValidatingAdmissionPolicy of this repository denies an object, or a workload's pods.

```diff
 # the policy has expression: object.spec.replicas <= 5
-replicas: 3
+replicas: 8
```

**What to do.** Meet the policy, or change it first.

**Not reported.** A binding without `Deny`, and an expression that reads the user, asks the
authorizer, or fails. Kyverno's and Gatekeeper's policies are not evaluated.

**Sources.** [Validating admission policy](https://kubernetes.io/docs/reference/access-authn-authz/validating-admission-policy/)
"""

from collections.abc import Iterator

from bot.cluster.admission.pods import TEMPLATES
from bot.cluster.admission.policies import BINDING, POLICY
from bot.cluster.refusal import Cause
from bot.model import Change, Effect, KubernetesObject, Problem, Review, Rule, Severity
from wedgewatch_rules.admission._denials import judged_by, new_denials

rule = Rule("admission-policy-denied", __doc__, Severity.ERROR, Effect.REJECTED)

_USUAL = (*TEMPLATES, "Service", "Ingress.networking.k8s.io", "Namespace", "PersistentVolumeClaim")


@rule.on_change(KubernetesObject)
def policy_denies_it(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    if obj := change.after:
        is_policy = obj.type in (POLICY, BINDING)
        objects = judged_by(obj, review, None, *_USUAL) if is_policy else [obj]
        yield from new_denials(
            Cause.POLICY, objects, review, "Meet the policy, or change it first."
        )
