"""An object is removed or renamed while another still refers to it by name.

The referrer stays in `DependencyNotFound`, and no change to it is applied. Abandoning does not
help, because a reference by name needs the object and not the cloud resource.

```diff
-kind: PubSubTopic  # a subscription has topicRef: {name: orders}
-metadata:
-  name: orders
```

**What to do.** Keep the object. Most references are immutable, so pointing one elsewhere means
abandoning and recreating the referrer.

**Not reported.** `external` references, a name that the repository never held, an object that is
not pruned, and a referrer that goes too.

**Sources.** [references.go](https://github.com/GoogleCloudPlatform/k8s-config-connector/blob/master/pkg/k8s/references.go)
"""

from bot.cluster.config_connector.kinds import ANY_KIND
from bot.model import Change, Effect, KubernetesObject, Problem, Review, Rule, Severity
from wedgewatch_rules.references._losses import losses

rule = Rule("kcc-dangling-ref", __doc__, Severity.WARNING, Effect.LOOPS)


@rule.on_change(KubernetesObject, ANY_KIND)
def referrer_waits_for_ever(change: Change[KubernetesObject], review: Review) -> list[Problem]:
    return losses(change, review, rule.id)
