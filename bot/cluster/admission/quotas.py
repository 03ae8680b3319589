"""A namespace's ResourceQuotas, where what the repository deploys is enough to pass one."""

from collections.abc import Iterator
from decimal import Decimal

from bot.cluster.admission.limit_ranges import claims_of, defaulted_pod
from bot.cluster.admission.pods import TEMPLATES, amount, in_its_namespace
from bot.cluster.refusal import Cause, Refusal
from bot.cluster.values import dig, holds_open
from bot.model import Field, KubernetesObject, Side, code
from bot.model.kubernetes.quantity import Quantity

COUNTED = (*TEMPLATES, "PersistentVolumeClaim", "Service")

_OF_PODS = {
    f"{section}.{name}": (section, name)
    for section in ("requests", "limits")
    for name in ("cpu", "memory", "ephemeral-storage")
}
_OF_PODS |= {name: ("requests", name) for name in ("cpu", "memory", "ephemeral-storage")}
_PASSING = ("Job.batch", "CronJob.batch", "DaemonSet.apps")
_BY_HAND = "It is accepted if the cluster has a LimitRange that the repository does not."


def check(obj: KubernetesObject, side: Side) -> Iterator[Refusal]:
    for quota in in_its_namespace(obj, side, "ResourceQuota") if obj.type in COUNTED else ():
        if quota.at("spec.scopes").is_absent and quota.at("spec.scopeSelector").is_absent:
            for hard in quota.at("spec.hard").children():
                yield from _unstated(obj, side, hard)
                yield from _exceeded(obj, side, hard)


def _unstated(obj: KubernetesObject, side: Side, hard: Field) -> Iterator[Refusal]:
    section, name = _OF_PODS.get(str(hard.path[-1]), ("", ""))
    pod = defaulted_pod(obj, side) if name in ("cpu", "memory") else None
    for at, container in pod.containers if pod else ():
        resources = container.get("resources")
        if dig(resources, (section, name)) is None and not holds_open(resources):
            path = (*at, "resources", section, name)
            yield Refusal(Cause.QUOTA, path, "must be set", doubt=_BY_HAND, by=hard)


def _exceeded(obj: KubernetesObject, side: Side, hard: Field) -> Iterator[Refusal]:
    name, most = str(hard.path[-1]), Quantity.parse(hard.raw)
    if most is None or not (own := _used(obj, side, name)):
        return
    others = (
        other
        for other in side.beside(obj, *COUNTED)
        if other is not obj and other.namespace == obj.namespace and not other.is_hook
        if other.type not in _PASSING and not other.target.is_loose
    )
    if own + sum(_used(other, side, name) for other in others) > most.amount:
        verb = "needs" if own > most.amount else "and what is deployed with it need"
        limit = f"{verb} more than the {hard.shown} that {code(name)} allows"
        yield Refusal(Cause.QUOTA, ("spec",), limit, by=hard)


def _used(obj: KubernetesObject, side: Side, name: str) -> Decimal:
    replicas = obj.at("spec.replicas").raw
    copies = Decimal(replicas if isinstance(replicas, int) else replicas is None)
    if name in _OF_PODS or name in ("pods", "count/pods"):
        pod = defaulted_pod(obj, side)
        return copies * ((pod.total(*_OF_PODS[name]) if name in _OF_PODS else 1) if pod else 0)
    sizes = [
        amount(dig(claim, "spec.resources.requests.storage")) or 0 for _, claim in claims_of(obj)
    ]
    is_service = obj.type == "Service"
    counts = {
        "requests.storage": sum(sizes),
        "persistentvolumeclaims": len(sizes),
        "services": is_service,
        "services.loadbalancers": is_service and obj.at("spec.type").text == "LoadBalancer",
    }
    return copies * counts.get(name.removeprefix("count/"), 0)
