"""Which Resource of head continues which of base."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable

from bot.model import Change, KubernetesObject, Resource

_Fit = Callable[[Resource, Resource], bool]


def pair(
    before: Iterable[Resource], after: Iterable[Resource], lasting: Collection[str] = ()
) -> list[Change[Resource]]:
    """Pair by identity: within a file, then within a Target, then across the repository.

    `lasting` names head's rendered Targets.
    """

    def may_have_moved(one: Resource, other: Resource) -> bool:
        # A file that a Target no longer lists is not deployed by other means.
        is_dropped = (
            other.target.is_loose and not one.target.is_loose and one.target.name in lasting
        )
        return one.may_meet(other) and not is_dropped and _is_sample(one) == _is_sample(other)

    old, new = list(before), list(after)
    changes: list[Change[Resource]] = []
    rounds: list[tuple[Callable[[Resource], Hashable], _Fit]] = [
        (
            lambda it: (it.target.name, it.source.path if it.target.is_loose else None),
            lambda *_: True,
        ),
        (lambda it: it.target.name, may_have_moved),
        (lambda _: None, may_have_moved),
    ]
    for place, fits in rounds:
        candidates = defaultdict(list)
        for resource in old:
            candidates[resource.identity, place(resource)].append(resource)
        # Of several namesakes, the unchanged ones pair first.
        for must_be_equal in (True, False):
            for resource in new:
                namesakes = candidates[resource.identity, place(resource)]
                if match := _take(namesakes, resource, fits, must_be_equal):
                    changes.append(Change(match, resource))
            paired = {change.after for change in changes}
            new = [it for it in new if it not in paired]
        old = [it for namesakes in candidates.values() for it in namesakes]
    return [*changes, *(Change(it, None) for it in old), *(Change(None, it) for it in new)]


def _is_sample(resource: Resource) -> bool:
    """Whether a chart rendered it under a stand-in for the release's name."""
    is_rendered = isinstance(resource, KubernetesObject) and bool(resource.provenance.versions)
    return is_rendered and not resource.target.is_declared


def _take(
    namesakes: list[Resource], resource: Resource, fits: _Fit, must_be_equal: bool
) -> Resource | None:
    for candidate in namesakes:
        if fits(candidate, resource) and (not must_be_equal or candidate.same_as(resource)):
            namesakes.remove(candidate)
            return candidate
    return None
