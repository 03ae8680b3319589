"""Flux applies an object for which nothing sets a namespace.

Unlike kubectl, Flux has no default. The dry run fails with "namespace not specified", and nothing
of that Kustomization is applied.

```yaml
kind: ConfigMap
metadata:
  name: settings  # and neither the kustomization nor `targetNamespace` gives a namespace
```

**What to do.** Set `metadata.namespace`, the kustomization's `namespace`, or `targetNamespace`.

**Not reported.** A kind with no schema, whose scope is not known, and a Kustomization that had
such an object already.

**Sources.** [Flux: target namespace](https://fluxcd.io/flux/components/kustomize/kustomizations/#target-namespace)
"""

from collections.abc import Iterator

from bot.cluster.schemas.scopes import is_namespaced
from bot.model import (
    FLUX_KUSTOMIZATION,
    Change,
    Effect,
    Kubernetes,
    KubernetesObject,
    Problem,
    Review,
    Rule,
    Severity,
    Side,
    code,
)

rule = Rule("flux-needs-namespace", __doc__, Severity.ERROR, Effect.REJECTED)


@rule.on_change(KubernetesObject)
def nothing_sets_one(change: Change[KubernetesObject], review: Review) -> Iterator[Problem]:
    obj, side = change.after, review.head
    if not (obj and _lacks_one(obj, side)):
        return
    told = side.kept.setdefault(rule, set())
    if obj.target in told:
        return
    told.add(obj.target)
    earlier = [*review.predecessors(change), *review.base.beside(obj)]
    if any(_lacks_one(old, review.base) for old in earlier):
        return
    owner = side.part(Kubernetes).owner_of(obj.target)
    if owner and owner.type == FLUX_KUSTOMIZATION and owner.at("spec.targetNamespace").is_absent:
        message = (
            f"Flux will apply nothing of {code(owner.label)}, because {code(obj.label)} has no "
            "namespace. Give it one, or set `targetNamespace`."
        )
        # What deploys a Kustomization may patch it, unless that was rendered too.
        is_seen = not owner.target.is_loose or not side.at_hand(
            "FluxInstance.fluxcd.controlplane.io"
        )
        severity = None if is_seen else Severity.WARNING
        yield Problem(obj.at("metadata.namespace"), message, severity=severity)


def _lacks_one(obj: KubernetesObject, side: Side) -> bool:
    is_fluxs = obj.target.applier.tool == "flux" and not obj.is_never_applied
    return is_fluxs and not obj.namespace and bool(is_namespaced(obj, side))
