"""The cluster stores a value in another form, so Argo CD shows a difference for ever.

An operator that writes a custom resource back spells `2.5Gi` as `2560Mi`, and Argo CD compares
quantities as such only in built-in kinds. The API server gives a `resourceFieldRef` the `divisor`
`"0"`, and server-side apply replaces that block as a whole.

```diff
 kind: TektonConfig
   limits:
+    memory: 2.5Gi
```

**What to do.** Write what the cluster stores.

**Not reported.** A field under `ignoreDifferences`, and kinds whose operators are known to leave
the spec alone. A whole number, such as `1000m`, is reported only for operators that are known to
write back.

**Sources.** [Argo CD: known Kubernetes types in CRDs](https://argo-cd.readthedocs.io/en/stable/user-guide/diffing/#known-kubernetes-types-in-crds-resource-limits-volume-mounts-etc)
"""

from collections.abc import Iterator

from bot.cluster.makers import is_written_back
from bot.model import (
    DEPLOYERS,
    Effect,
    Field,
    Fix,
    Kubernetes,
    KubernetesObject,
    Problem,
    Rule,
    Severity,
    Side,
    code,
    walk,
)
from bot.model.kubernetes.quantity import Quantity
from wedgewatch_rules.shared.fields import field_at, fields_at
from wedgewatch_rules.shared.pods import WORKLOADS, containers_of

rule = Rule("value-rewritten", __doc__, Severity.WARNING, Effect.LOOPS)

_LEFT_ALONE = ("monitoring.coreos.com", "kyverno.io", "gatekeeper.sh", "cnrm.cloud.google.com")


@rule.condition(KubernetesObject)
def quantity_is_respelt(obj: KubernetesObject, side: Side) -> Iterator[Problem]:
    is_exempt = obj.type in DEPLOYERS or obj.group.endswith(_LEFT_ALONE)
    if obj.target.applier.tool != "argo-cd" or not obj.is_custom or is_exempt:
        return
    respelt = {}
    for address, value in walk(obj.at("spec").raw, ("spec",)):
        is_amount = address[-3:-1] in (("resources", "limits"), ("resources", "requests"))
        quantity = Quantity.parse(value) if is_amount else None
        is_telling = "." in str(value) or is_written_back(obj)
        if quantity and quantity.canonical != str(value) and is_telling:
            respelt[field_at(obj, address)] = quantity.canonical
    respelt = {field: text for field, text in respelt.items() if not _is_ignored(field, side)}
    for field, stored in list(respelt.items())[-1:]:
        message = (
            f"{code(obj.label)} will be out of sync for ever if its operator writes it back, "
            f"because {field.shown} is then stored as {code(stored)}. Write what is stored."
        )
        fix = Fix("Write what is stored", *(one.set(text) for one, text in respelt.items()))
        evidence = frozenset(one.evidence for one in respelt)
        yield Problem(obj.at("spec"), message, evidence, fix, written_at=field)


@rule.condition(KubernetesObject, *WORKLOADS)
def divisor_is_filled_in(workload: KubernetesObject, side: Side) -> Iterator[Problem]:
    is_argos = workload.target.applier.tool == "argo-cd" and workload.is_applied_server_side
    for container in containers_of(workload) if is_argos or workload.target.alternative else ():
        for source in fields_at(container, "env.*.valueFrom.resourceFieldRef"):
            if source["divisor"].is_absent and not _is_ignored(source["divisor"], side):
                message = (
                    f"{code(workload.label)} will be out of sync for ever where Argo CD applies "
                    "it server-side, because the server fills in the `divisor`. State it."
                )
                fix = Fix("State the divisor", source["divisor"].set("1"))
                yield Problem(source, message, "divisor", fix)


def _is_ignored(field: Field, side: Side) -> bool:
    obj = field.resource
    assert isinstance(obj, KubernetesObject)
    owner = side.part(Kubernetes).owner_of(obj.target)
    entries = owner.at("spec.ignoreDifferences").children() if owner else []
    steps = [step for step in field.address if isinstance(step, str)]
    return any(
        entry["kind"].text in (obj.kind, "*")
        and (
            entry["managedFieldsManagers"].is_set
            or any(step in str(entry.raw) for step in steps[-3:])
        )
        for entry in entries
    ) or obj.is_ignored_at(field.address)
