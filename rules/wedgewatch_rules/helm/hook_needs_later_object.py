"""A hook that runs before the apply needs an object that only the apply creates.

The hook's pod cannot start, so the release times out, and every retry does the same.

```diff
 kind: Job
 metadata:
   annotations: {helm.sh/hook: pre-upgrade}
+      serviceAccountName: migrate  # a new, ordinary ServiceAccount
```

**What to do.** Make that object a hook with a lower weight, or release it first.

**Not reported.** Hooks that run afterwards, optional references, and an object that base already
deployed or that is an earlier hook.

**Sources.** [Helm: chart hooks](https://helm.sh/docs/topics/charts_hooks/)
"""

from collections.abc import Iterator

from bot.model import Change, Effect, KubernetesObject, Problem, Review, Rule, Severity, code
from wedgewatch_rules.shared.pods import CLAIM, near
from wedgewatch_rules.shared.references import references_to

rule = Rule("hook-needs-later-object", __doc__, Severity.WARNING, Effect.LOOPS)

_AT_INSTALL = {"pre-install", "presync"}
_EARLY = {*_AT_INSTALL, "pre-upgrade"}


@rule.on_change(KubernetesObject, "Job.batch", "Pod")
def pod_cannot_start(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    hook = change.after
    if hook is None or not hook.hook_events & _EARLY:
        return
    # A first install runs no upgrade hook, and kubectl runs none at all.
    is_first = not review.base.has_target(hook.target) and hook.target.applier.tool == "helm"
    if is_first and not hook.hook_events & _AT_INSTALL:
        return
    for needed in near(hook, review.head, "ServiceAccount", "ConfigMap", "Secret", CLAIM):
        used = [reference for reference in references_to(needed, hook) if not reference.is_optional]
        if used and not review.change_of(needed).before and not _is_earlier(needed, hook):
            message = (
                f"The hook {code(hook.label)} will never start, because it needs "
                f"{code(needed.label)}, which is new and is created only after it. Make that an "
                "earlier hook, or release it first."
            )
            yield Problem(used[0].name, message, needed.name)


def _is_earlier(needed: KubernetesObject, hook: KubernetesObject) -> bool:
    """At equal weights Helm goes by name and Argo CD by kind, so those are given the benefit."""
    return bool(needed.hook_events & _EARLY) and _weight(needed) <= _weight(hook)


def _weight(hook: KubernetesObject) -> int:
    texts = (
        hook.annotation(key).text or ""
        for key in ("argocd.argoproj.io/sync-wave", "helm.sh/hook-weight")
    )
    return next(
        (int(text) for text in texts if text.removeprefix("-").isdecimal() and len(text) < 19), 0
    )
