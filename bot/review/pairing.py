"""Which Resource of head continues which of base."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable

from bot.model import Change, Resource

Fit = Callable[[Resource, Resource], bool]


def pair(
    before: Iterable[Resource], after: Iterable[Resource], may_have_moved: Fit = Resource.may_meet
) -> list[Change[Resource]]:
    """Pair by identity: within a file, then within a Target, then across the repository."""
    old, new = list(before), list(after)
    changes: list[Change[Resource]] = []
    rounds: list[tuple[Callable[[Resource], Hashable], Fit]] = [
        (_home, lambda *_: True),
        (lambda resource: resource.target.name, may_have_moved),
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
            new = [resource for resource in new if resource not in paired]
        old = [resource for namesakes in candidates.values() for resource in namesakes]
    removed = [Change(resource, None) for resource in old]
    return [*changes, *removed, *(Change(None, resource) for resource in new)]


def _home(resource: Resource) -> Hashable:
    return resource.target.name, resource.source.path if resource.target.is_loose else None


def _take(
    namesakes: list[Resource], resource: Resource, fits: Fit, must_be_equal: bool
) -> Resource | None:
    for candidate in namesakes:
        if fits(candidate, resource) and (not must_be_equal or candidate.same_as(resource)):
            namesakes.remove(candidate)
            return candidate
    return None
