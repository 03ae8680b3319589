"""Whether an object lives in a namespace."""

from bot.cluster.identity import is_cluster_wide
from bot.cluster.schemas.crds import custom_of
from bot.cluster.schemas.shapes import ANY, shape_of
from bot.model import CRD, KubernetesObject, Side


def is_namespaced(obj: KubernetesObject, side: Side) -> bool | None:
    """None for a custom kind with no schema."""
    if shape_of(obj) != ANY or obj.type == CRD:
        return not is_cluster_wide(obj.kind)
    custom = custom_of(obj, side)
    return custom.is_namespaced if custom else None
