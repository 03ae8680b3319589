"""A Job deletes itself when it is done, so Argo CD or Flux creates it again, for ever.

```diff
 kind: Job
 spec:
+  ttlSecondsAfterFinished: 300
```

**What to do.** Leave the time to live out, or make the Job a hook.

**Not reported.** A hook, a CronJob's Jobs, and a Helm release without drift detection.

**Sources.** [Flux: running Jobs](https://fluxcd.io/flux/use-cases/running-jobs/),
[Argo CD: automatic self-healing](https://argo-cd.readthedocs.io/en/stable/user-guide/auto_sync/#automatic-self-healing)
"""

from collections.abc import Iterator

from bot.model import (
    APPLICATION,
    HELM_RELEASE,
    Effect,
    Fix,
    Kubernetes,
    KubernetesObject,
    Problem,
    Rule,
    Severity,
    Side,
    code,
)

rule = Rule("job-runs-again", __doc__, Severity.WARNING, Effect.LOOPS)


@rule.condition(KubernetesObject, "Job.batch")
def is_made_again(job: KubernetesObject, side: Side) -> Iterator[Problem]:
    lifetime, owner = (
        job.at("spec.ttlSecondsAfterFinished"),
        side.part(Kubernetes).owner_of(job.target),
    )
    if not (owner and lifetime.is_set) or job.is_hook or job.is_never_applied:
        return
    if owner.type == HELM_RELEASE and owner.at("spec.driftDetection.mode").text != "enabled":
        return
    heals = (
        owner.type != APPLICATION or owner.at("spec.syncPolicy.automated.selfHeal").value is True
    )
    fate = "run it again" if heals else "be out of sync, and run it again at the next sync"
    message = (
        f"{code(job.label)} deletes itself when it is done, so {code(owner.label)} will {fate}, "
        "for ever. Leave the time to live out."
    )
    yield Problem(lifetime, message, fix=Fix("Keep the finished Job", lifetime.remove()))
