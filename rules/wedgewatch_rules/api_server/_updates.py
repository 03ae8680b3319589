"""The updates that this family judges."""

from bot.cluster.applier.apply import Apply, apply_of
from bot.model import Change, KubernetesObject, Review
from bot.providers.kubernetes import is_not_sent


def update_of(change: Change[KubernetesObject], review: Review) -> Apply | None:
    """None where no live object is updated, or where the two versions cannot be compared."""
    apply = apply_of(change, review.base, review.head)
    if not apply or apply.before.version != apply.after.version:
        return None
    declared = apply.before.provenance.declared_by, apply.after.provenance.declared_by
    return None if is_not_sent(*declared) else apply
