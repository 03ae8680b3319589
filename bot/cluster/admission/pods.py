"""The pod that a workload asks for, and the objects of its namespace that judge it."""

from copy import deepcopy
from decimal import Decimal
from typing import Any, NamedTuple

from bot.cluster.decoding import decode
from bot.cluster.schemas.shapes import Shape
from bot.cluster.validation.linked.pods import containers
from bot.cluster.values import dig, entries
from bot.model import Depth, KubernetesObject, Side
from bot.model.kubernetes.quantity import Quantity
from bot.model.paths import Address

_IN_SPEC = ("spec", "template")
TEMPLATES: dict[str, tuple[str, ...]] = {
    "Pod": (),
    "CronJob.batch": ("spec", "jobTemplate", *_IN_SPEC),
    **dict.fromkeys(("Deployment.apps", "StatefulSet.apps", "DaemonSet.apps"), _IN_SPEC),
    **dict.fromkeys(("ReplicaSet.apps", "ReplicationController", "Job.batch"), _IN_SPEC),
    "Rollout.argoproj.io": _IN_SPEC,
}
"""Where each kind of workload has its pod."""


class Pod(NamedTuple):
    body: dict[str, Any]
    """Decoded, and the caller's own to change."""
    at: Address

    @property
    def spec(self) -> dict[str, Any]:
        return entries(self.body.get("spec"))

    @property
    def containers(self) -> list[tuple[Address, dict[str, Any]]]:
        return [((*self.at, "spec", *at), container) for at, container in containers(self.spec)]

    def total(self, section: str, resource: str) -> Decimal:
        """Init containers run one at a time, beside the sidecars that have started."""
        running = peak = Decimal(0)
        for at, container in self.containers:
            own = amount(dig(container, ("resources", section, resource))) or 0
            peak = max(peak, running + own)
            running += own if "containers" in at[-2:] or "restartPolicy" in container else 0
        return peak


def amount(value: Any) -> Decimal | None:
    return value.amount if isinstance(value, Quantity) else None


def pod_of(obj: KubernetesObject) -> Pod | None:
    at = TEMPLATES.get(obj.type)
    template = None if at is None else obj.at(at).raw
    if at is None or not isinstance(dig(template, "spec"), dict):
        return None
    return Pod(decode(deepcopy(template), Shape("core/v1.Pod")), at)


def in_its_namespace(obj: KubernetesObject, side: Side, type_: str) -> list[KubernetesObject]:
    """Most repositories have none, which shows with nothing rendered."""
    if not (obj.namespace and side.at_hand(type_)):
        return []
    found = side.environment_of(obj).find(type_, namespace=obj.namespace, depth=Depth.OWN_FILES)
    certain = (other for other in reversed(found.resources) if other not in found.guesses)
    return list({other.name: other for other in certain}.values())
