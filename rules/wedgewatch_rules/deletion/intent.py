"""Tells an application that is removed on purpose from one that only stops being deployed.

Whichever edit brings the loss about, the sign of purpose is the same: the change also deletes the
files in which the application is written.
"""

from bot.model import Kubernetes, KubernetesObject, Review, Target
from wedgewatch_rules.deletion.data import deployed_below
from wedgewatch_rules.shared.owners import is_generated

DELETE_THE_FILES = "delete the files that declare it too, or override this check"


def is_owner_removed_whole(owner: KubernetesObject, review: Review) -> bool:
    """For an Argo CD or Flux object that head no longer deploys."""
    if (file := owner.provenance.generated_from) and file not in review.head.paths:
        return True
    objects = list(deployed_below(owner, review.base))
    if any(_loses_files(target, review) for target in {obj.target for obj in objects}):
        return True
    # Where the chart is published or shared, the release is all there is to delete.
    has_own_files = any(not (obj.provenance.chart or is_generated(obj)) for obj in objects) or any(
        _is_left_over(chart, review) for chart in {obj.provenance.chart for obj in objects}
    )
    return not (has_own_files or _is_still_written(owner, review))


def is_object_removed_on_purpose(obj: KubernetesObject, review: Review) -> bool:
    """For an object that leaves a Target."""
    if obj.target.is_loose or _loses_files(obj.target, review):
        return True
    if obj.provenance.chart and obj.source.path not in review.base.part(Kubernetes).files_of(
        obj.target
    ):
        # A published chart may drop it, and then nobody has switched it off.
        versions = {other.provenance.versions for other in review.head.beside(obj)}
        return obj.provenance.versions not in versions
    before, after = (side.texts([obj.source.path]) for side in (review.base, review.head))
    return before != after


def _loses_files(target: Target, review: Review) -> bool:
    before, after = review.base.paths, review.head.paths
    return any(
        path in before and path not in after
        for path in review.base.part(Kubernetes).files_of(target)
    )


def _is_left_over(chart: str, review: Review) -> bool:
    """Whether a chart of this repository stays, with nothing that deploys it."""
    return bool(chart and review.head.part(Kubernetes).chart(chart)) and not review.head.part(
        Kubernetes
    ).is_deployed(chart)


def _is_still_written(owner: KubernetesObject, review: Review) -> bool:
    if is_generated(owner) or owner.provenance.chart:
        return True
    return any(
        (other.name, other.source.path) == (owner.name, owner.source.path)
        for other in review.head.at_hand(owner.type)
    )
