"""What the Plan says of an object. A rule asks here, so that its finding agrees with the Plan."""

from bot.model import KubernetesObject, PlanAction, Review


def is_deleted(obj: KubernetesObject, review: Review) -> bool:
    entry = review.plan.entry_of(obj)
    return entry is not None and entry.action is PlanAction.DELETE


def is_deleted_by_itself(obj: KubernetesObject, review: Review) -> bool:
    """What goes with an Argo CD or Flux object is reported once, on that object."""
    entry = review.plan.entry_of(obj)
    return entry is not None and entry.action is PlanAction.DELETE and not entry.follows_owner


def is_replaced(obj: KubernetesObject, review: Review) -> bool:
    entry = review.plan.entry_of(obj)
    return entry is not None and entry.action is PlanAction.REPLACE
