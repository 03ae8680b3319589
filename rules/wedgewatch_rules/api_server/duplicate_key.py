"""One map has a key twice, so the first value is lost, or the file is refused.

kubectl, Helm and Argo CD keep the last value and say nothing. So does Kustomize in a kustomization,
where a second `patches:` drops all of the first. Flux refuses a chart that prints a key twice.

```diff
 resources:
   - deployment.yaml
+resources:  # deployment.yaml is no longer applied
+  - budget.yaml
```

**What to do.** Join the two, or remove one.

**Not reported.** A key that overrides one from `<<`, and equal values where nothing refuses them.
In a manifest that Kustomize builds it is `render-failed`.

**Sources.** [Flux: mapping key already defined](https://github.com/fluxcd/helm-controller/issues/283)
"""

from collections.abc import Iterator

from bot.model import (
    HELM_RELEASE,
    Change,
    Effect,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    Side,
    code,
)
from bot.model.kubernetes.repeats import RepeatingDocument
from wedgewatch_rules.shared.fields import field_at

rule = Rule("duplicate-key", __doc__, Severity.WARNING, Effect.IGNORED)


@rule.on_change(RepeatingDocument)
def first_value_is_lost(change: Change[RepeatingDocument], _: Review) -> Iterator[Problem]:
    for repeat in change.resource.repeats:
        field = field_at(change.resource, repeat.address)
        message = (
            f"What line {repeat.first_line} says is lost, because {code(field.name)} is written "
            "again here, and the last one counts. Join the two."
        )
        yield from [] if repeat.is_equal else [Problem(field, message)]


@rule.condition(KubernetesObject)
def chart_prints_it_twice(obj: KubernetesObject, _: Side) -> Iterator[Problem]:
    for repeat in obj.provenance.repeats:
        field = field_at(obj, repeat.address)
        start = f"The chart prints {code(field.name)} twice in {code(obj.label)}"
        if obj.target.name.startswith(f"{HELM_RELEASE.partition('.')[0]} "):
            message = f"{start}, so Flux will refuse the release. Print it once."
            yield Problem(field, message, severity=Severity.ERROR, effect=Effect.REJECTED)
        elif not obj.target.is_declared:
            message = (
                f"{start}. Flux and Kustomize refuse that, and Helm keeps the last. Print it once."
            )
            yield Problem(field, message, effect=Effect.REJECTED)
        elif not repeat.is_equal:
            yield Problem(field, f"{start}, and the first value is lost. Print it once.")
