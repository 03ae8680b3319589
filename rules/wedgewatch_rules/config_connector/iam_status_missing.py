"""On Config Connector before 1.20.1, an IAM object that already matches the cloud never gets ready.

Those releases write a status only after they change something. An IAMPolicy that adopts an
identical policy, or an IAMPolicyMember that takes over one of its grants, gets none, and whatever
waits for `Ready` waits for ever.

```yaml
kind: IAMPolicy  # new, while the vendored install bundle says cnrm.cloud.google.com/version: 1.19.1
```

**What to do.** Upgrade Config Connector to 1.20.1 or later first.

**Not reported.** Anything, unless the release is known to be older. It is read from
`config-connector-version` in the settings, else from an install bundle in the repository.

**Sources.**
[k8s-config-connector#261](https://github.com/GoogleCloudPlatform/k8s-config-connector/issues/261)
"""

from collections.abc import Iterator

from bot.cluster.config_connector.kinds import MEMBER, POLICY, installed_version
from bot.model import (
    Change,
    Effect,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    Step,
    When,
    code,
)
from wedgewatch_rules.config_connector._iam import grants, same_subject

rule = Rule("kcc-iam-status-missing", __doc__, Severity.WARNING, Effect.LOOPS)

_FIXED_IN = "1.20.1"


@rule.on_change(KubernetesObject, POLICY, MEMBER)
def adopts_on_old_release(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    iam = change.after
    if not iam or (change.before and not iam.is_always_recreated):
        return
    if iam.type == MEMBER and not any(
        grants(iam) & grants(policy) and same_subject(iam, policy, review.head)
        for policy in review.base.at_hand(POLICY)
    ):
        return
    version = installed_version(review.head, iam)
    if version is not None and version.compare(_FIXED_IN) < 0:
        yield Problem(
            iam.at("kind"),
            f"{code(iam.label)} may never become Ready. Config Connector {code(version)} writes no "
            f"status when the cloud's policy already matches. Upgrade to {_FIXED_IN} or later.",
            steps=(Step(When.BEFORE_APPLY, f"Upgrade Config Connector to {_FIXED_IN} or later."),),
        )
