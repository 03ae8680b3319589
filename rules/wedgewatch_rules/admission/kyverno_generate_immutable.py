"""A Kyverno rule that generates objects is edited, and Kyverno's webhook refuses the update.

All of such a rule is immutable but its `generate` block. Since Kyverno 1.13 its `match` may change
too, unless a rule of the policy has `synchronize: true`.

```diff
 rules:
   - name: add-queue
     match:
-      any: [{resources: {kinds: [Namespace], selector: {matchLabels: {type: tenant}}}}]
+      any: [{resources: {kinds: [Namespace]}}]
     generate: {synchronize: true, kind: LocalQueue}
```

**What to do.** Delete the policy and let it be created again. With `synchronize`, that deletes what
it generated, unless `orphanDownstreamOnPolicyDelete` is merged first.

**Not reported.** A rule that is only added or only removed, and an applier that recreates the
policy.

**Sources.** [generate.go](https://github.com/kyverno/kyverno/blob/main/pkg/validation/policy/generate.go)
"""

from collections.abc import Iterator

from bot.model import (
    Change,
    Effect,
    Field,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    code,
    same_value,
)

rule = Rule("kyverno-generate-immutable", __doc__, Severity.WARNING, Effect.REJECTED)

# The CRD fills in these two, so writing them changes nothing.
_FREE = {"generate", "skipBackgroundRequests", "allowExistingViolations"}


@rule.on_change(KubernetesObject, "ClusterPolicy.kyverno.io", "Policy.kyverno.io")
def webhook_refuses_it(change: Change[KubernetesObject], _: Review) -> Iterator[Problem]:
    before, after = change.before, change.after
    if not (before and after) or after.is_forced or after.is_never_updated:
        return
    old, new = (_generating(policy) for policy in (before, after))
    synchronizes = any(one.at("generate.synchronize").value is True for one in new)
    free = _FREE if synchronizes else {*_FREE, "match"}
    gone = [was for was in old if all(_edited(was, now, free) for now in new)]
    come = [now for now in new if all(_edited(was, now, free) for was in old)]
    if gone and come:
        was = next((one for one in gone if one.path == come[0].path), gone[0])
        field = come[0][_edited(was, come[0], free)[0]]
        message = (
            f"Kyverno will refuse the update of {code(after.label)}, because "
            f"{code(field.path[-1])} of a rule that generates objects cannot change. Delete the "
            "policy first, and keep what it generated with `orphanDownstreamOnPolicyDelete`."
        )
        yield Problem(field, message, field.evidence)


def _generating(policy: KubernetesObject) -> list[Field]:
    return [one for one in policy.at("spec.rules").children() if one["generate"].is_set]


def _edited(was: Field, now: Field, free: set[str]) -> list[str]:
    keys = dict.fromkeys(str(one.path[-1]) for one in [*now.children(), *was.children()])
    return [key for key in keys if key not in free and not same_value(was[key].raw, now[key].raw)]
