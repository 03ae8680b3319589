"""Why a name that nothing here deploys is a mistake, and not something that is made by hand."""

import re
from typing import NamedTuple

from bot.cluster.identity import is_cluster_wide
from bot.model import APPLICATION, HELM_RELEASE, Answer, Kubernetes, Review, Side, code
from bot.model.kubernetes.objects import RELEASE_NAME
from bot.model.wording import is_slip
from wedgewatch_rules.references._referents import (
    deployed,
    may_come_of,
    pool_at_hand,
    pool_beside,
    referents,
)
from wedgewatch_rules.shared.references import IN_VALUES, Reference, references_of

_IS_COPIED = re.compile(r"reflect|replicat|kubed|sync")
_ADD_IT = "Add it, or correct the name."


class Evidence(NamedTuple):
    sentence: str
    meant: str | None = None


def evidence_against(
    reference: Reference, earlier: list[Reference], review: Review
) -> Evidence | None:
    """The cheap questions come first, since nearly every reference is sound."""
    head = review.head
    if pool_beside(reference, head).answering(reference) or _is_used_already(reference, review):
        return None
    # A folder that makes a namespace is often deployed to only some of the clusters.
    is_by_cluster = reference.type == "Namespace" and reference.referrer.environment
    if pool_at_hand(reference, head).answering(reference) and not is_by_cluster:
        return None
    if pool_at_hand(reference, review.base).answering(reference) and not is_by_cluster:
        return None  # It goes with this change, which another rule reports.
    if slip := _slip(reference, head):
        return None if deployed(reference, head) else slip
    if reference.bond is IN_VALUES:
        return None
    sure = _moved(reference, review) or _misplaced(reference, head)
    likely = sure or _expected(reference, earlier, review)
    if not likely or _may_be_made(reference, head) or deployed(reference, head):
        return None
    if sure or reference.referrer.target.alternative:
        return likely
    environment = head.environment_of(reference.referrer)
    answer = environment.has(reference.type, reference.wanted, reference.namespace or None)
    return likely if answer is Answer.NO else None


def _is_used_already(reference: Reference, review: Review) -> bool:
    """In base. A namespace is also told only once for all that goes into it."""
    referrer, kept = reference.referrer, review.base.kept
    if (key := (_is_used_already, referrer.place)) not in kept:
        beside = review.base.beside(referrer)
        kept[key] = {one.key for old in beside for one in references_of(old)}
    if reference.key in kept[key]:
        return True
    is_namespace = reference.type == "Namespace"
    return is_namespace and kept.setdefault((key, reference.key), referrer) is not referrer


def _slip(reference: Reference, head: Side) -> Evidence | None:
    wanted = reference.wanted
    for pool in (pool_beside(reference, head), pool_at_hand(reference, head)):
        for one in (one for one in pool.all if one.may_be_in(reference.namespace)):
            if is_slip(wanted, one.unhashed):
                return Evidence(f"Did you mean {code(one.unhashed)}?", one.unhashed)
            if (
                one.unhashed == wanted != one.name
                and one.object.target == reference.referrer.target
            ):
                return Evidence(
                    f"Kustomize calls it {code(one.name)}, and does not write that here. "
                    "Set `disableNameSuffixHash`, or give it a `nameReference`."
                )
    return None


def _moved(reference: Reference, review: Review) -> Evidence | None:
    """The change takes a namesake away, and the reference followed it only in part."""
    removed = (one.before for one in review.plan.edits if one.before and not one.after)
    for old in (
        old for old in removed if (old.type, old.name) == (reference.type, reference.wanted)
    ):
        heirs = [
            new.name
            for new in pool_beside(reference, review.head).all
            if new.may_be_in(reference.namespace) and new.object is not reference.referrer
            if not review.change_of(new.object).before and reference.wanted in new.name
        ]
        if old.may_meet(reference.referrer):
            meant = heirs[0] if len(heirs) == 1 else None
            advice = f"Did you mean {code(meant)}?" if meant else _ADD_IT
            return Evidence(f"This change removes {code(old.label)}. {advice}", meant)
    return None


def _misplaced(reference: Reference, head: Side) -> Evidence | None:
    """Many applications have a Secret or a Service of one name, so only those beside it count."""
    is_singular = reference.type.endswith(
        ("fluxcd.io", "cnrm.cloud.google.com", "networking.k8s.io")
    )
    pools = [pool_beside(reference, head), *([pool_at_hand(reference, head)] * is_singular)]
    for one in (one for pool in pools for one in pool.all if one.name == reference.wanted):
        is_copied = _IS_COPIED.search(str(one.object.at("metadata.annotations").raw))
        # A file that was not rendered may be put into any namespace.
        is_placed = pools[0].all.count(one) or not one.object.target.is_loose
        if is_placed and not is_copied and not one.may_be_in(reference.namespace):
            return Evidence(f"The one of that name is in {code(one.namespace)}.")
    return None


def _expected(reference: Reference, earlier: list[Reference], review: Review) -> Evidence | None:
    """These hold only where all that could make the referent was seen."""
    referrer, head = reference.referrer, review.head
    if referrer.target.alternative:
        is_own = RELEASE_NAME in reference.wanted
        return Evidence(f"Its name is the release's own. {_ADD_IT}") if is_own else None
    if reference.type == "Namespace":
        made = referents(reference.type, head.at_hand(reference.type))
        if referrer.target.is_declared and any(one.name == reference.wanted for one in made):
            return Evidence(f"Only what {code(referrer.environment_name)} does not get creates it.")
        return None
    if (
        not reference.bond.is_closed
        or reference.type == "Secret"
        or is_cluster_wide(reference.kind)
    ):
        return None
    was = (one for one in earlier if one.name.path == reference.name.path)
    if any(pool_beside(one, review.base).answering(one) for one in was):
        return Evidence(f"The one that it named before is deployed with it. {_ADD_IT}")
    return Evidence(_ADD_IT) if referrer.target.is_declared else None


def _may_be_made(reference: Reference, head: Side) -> bool:
    referrer, kubernetes = reference.referrer, head.part(Kubernetes)
    if reference.type == "Namespace" or reference.type.endswith("fluxcd.io"):
        return False
    if referrer.target.alternative:
        chart = kubernetes.chart(referrer.target.alternative[0])
        parts = chart.at("dependencies").children() if chart else []
        if any(str(part["alias"].raw or part["name"].raw) in reference.wanted for part in parts):
            return True
    releases = [] if referrer.target.alternative else head.at_hand(HELM_RELEASE, APPLICATION)
    unrendered = (
        release
        for release in referrer.neighbours_among(releases)
        if release.name in reference.wanted and kubernetes.deployed_by(release) is None
    )
    makers = (
        obj
        for obj in head.beside(referrer)
        if not obj.group.endswith("cnrm.cloud.google.com")
        if obj.type not in (HELM_RELEASE, APPLICATION) or kubernetes.deployed_by(obj) is None
    )
    return any(unrendered) or any(may_come_of(reference, obj) for obj in makers)
