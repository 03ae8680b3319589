"""A pod needs more than the Pod Security level of its namespace allows.

The workload applies, and then none of its pods is created.

```diff
 # the Namespace has pod-security.kubernetes.io/enforce: baseline
 volumes:
+  - {name: device, hostPath: {path: /dev/ttyUSB0}}
```

**What to do.** Do without it, or lower the namespace's level in the same change.

**Not reported.** The modes `warn` and `audit`, and a level that only the API server's own
configuration sets. A field that `restricted` demands and the pod leaves out is a warning, and so is
a stricter label over pods that already run.

**Sources.** [Pod Security Standards](https://kubernetes.io/docs/concepts/security/pod-security-standards/)
"""

from collections.abc import Iterator

from bot.cluster.admission.pod_security import ENFORCE
from bot.cluster.admission.pods import TEMPLATES
from bot.cluster.refusal import Cause
from bot.model import Change, Effect, KubernetesObject, Problem, Review, Rule, Severity
from wedgewatch_rules.admission._denials import judged_by, new_denials

rule = Rule("pod-security-denied", __doc__, Severity.ERROR, Effect.BREAKS)

_ADVICE = "Change the pod, or the namespace's level."


@rule.on_change(KubernetesObject, *TEMPLATES)
def pod_needs_more(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    yield from _one_each(new_denials(Cause.POD_SECURITY, [change.after], review, _ADVICE))


@rule.on_change(KubernetesObject, "Namespace")
def level_is_raised(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    old, new = (
        side and side.at("metadata.labels")[ENFORCE].text for side in (change.before, change.after)
    )
    if change.after and new not in (old, None, "privileged"):
        workloads = judged_by(change.after, review, change.after.name, *TEMPLATES)
        yield from _one_each(new_denials(Cause.POD_SECURITY, workloads, review, _ADVICE))


def _one_each(problems: Iterator[Problem]) -> list[Problem]:
    """A pod that was not written for the level breaks it in many places. The surest comes first."""
    by_certainty = sorted(problems, key=lambda problem: problem.severity is not None)
    return list({problem.at.resource: problem for problem in reversed(by_certainty)}.values())
