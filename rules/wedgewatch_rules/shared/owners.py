"""Argo CD and Flux objects: which ones deploy an object, where to, and which one is renamed."""

from bot.model import APPLICATION_SET, Kubernetes, KubernetesObject, Review, Side, same_value

_WHAT_IT_DEPLOYS = (
    *("spec.path", "spec.chart.spec.chart", "spec.chartRef.name"),
    *("spec.source.path", "spec.source.chart", "spec.sources", "spec.generators"),
)
_WHERE_IT_DEPLOYS = ("spec.destination.server", "spec.destination.name", "spec.kubeConfig")
_OWN_CLUSTER = (None, "https://kubernetes.default.svc", "in-cluster")


def heir_of(removed: KubernetesObject, review: Review) -> KubernetesObject | None:
    """A new one that has its name, or that deploys the same from the same place."""
    for added in review.added_near(removed):
        fields = [(removed.at(path).raw, added.at(path).raw) for path in _WHAT_IT_DEPLOYS]
        is_same_file = added.source.path == removed.source.path
        # Many releases share one chart, so the chart alone says little.
        is_specific = (
            is_same_file
            or "Helm" not in removed.kind
            or same_value(removed.at("spec").raw, added.at("spec").raw)
        )
        deploys_same = any(old for old, _ in fields) and all(same_value(*pair) for pair in fields)
        is_same_place = same_value(
            removed.at("spec.destination").raw, added.at("spec.destination").raw
        )
        if added.name == removed.name or (
            deploys_same and is_specific and (is_same_file or is_same_place)
        ):
            return added
    return None


def owners_of(obj: KubernetesObject, side: Side) -> list[KubernetesObject]:
    """What deploys it, what deploys that, and so on."""
    found, kubernetes = list[KubernetesObject](), side.part(Kubernetes)
    while (owner := kubernetes.owner_of(obj.target)) and owner not in found:
        found.append(obj := owner)
    return found


def are_surely_together(one: KubernetesObject, other: KubernetesObject, side: Side) -> bool:
    """In one cluster. `may_meet` says only that no name speaks against it."""
    return _cluster_of(one, side) == _cluster_of(other, side)


def _cluster_of(obj: KubernetesObject, side: Side) -> tuple[object, ...]:
    owners = owners_of(obj, side)
    ways = (owner.at(path).raw for owner in owners for path in _WHERE_IT_DEPLOYS)
    return [obj, *owners][-1].target.name, *(way for way in ways if way not in _OWN_CLUSTER)


def is_generated(obj: KubernetesObject) -> bool:
    return obj.target.name.startswith(f"{APPLICATION_SET.partition('.')[0]} ")
