"""An object goes, or one of its keys or ports does, and something still names it.

Running pods carry on. The next one to start does not, perhaps weeks later. A route fails at once.

```diff
 kind: ConfigMap
 data:
-  LOG_LEVEL: info  # a container has a configMapKeyRef to it
```

It follows [the table of references](references.md), and names in a release's values. A Secret
also goes with the ExternalSecret, SealedSecret or Certificate that makes it.

**What to do.** Update the reference in the same change. A removed key is an error where both are
deployed together. A removed object is a warning, since somebody may create it in another way.

**Not reported.** `optional: true`, an object that is not pruned, one that a custom resource now
names, and one that base did not deploy either.

**Sources.** [concourse-chart#289](https://github.com/concourse/concourse-chart/issues/289)
"""

from bot.model import Change, Effect, KubernetesObject, Problem, Review, Rule, Severity
from wedgewatch_rules.references._losses import losses

rule = Rule("reference-removed", __doc__, Severity.WARNING, Effect.BREAKS)


@rule.on_change(KubernetesObject)
def something_needs_what_is_gone(change: Change[KubernetesObject], review: Review) -> list[Problem]:
    return losses(change, review, rule.id)
