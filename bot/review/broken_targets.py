"""What becomes of the Targets that do not render in full: an error, or an unchecked entry."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property

from bot.model import Change, Resource, Severity, Unchecked, code_list
from bot.readers.rendering import NotRendered, OutOfReach
from bot.readers.targets.comparison import Comparison, Pair
from bot.review.findings import Placed, file_finding
from bot.review.own_rules import RENDER_FAILED
from bot.review.tracing.tracer import Place, Tracer


class BrokenTargets:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._pairs = comparison.affected

    @cached_property
    def paths(self) -> set[str]:
        """The files of the Targets that could not be compared."""
        failed = (side for it in self._pairs if not it.is_comparable for side in it.sides)
        return {path for side in failed for path in (*side.inputs, side.unit.place)}

    def may_hide(self, change: Change[Resource]) -> bool:
        """Whether a Resource that seems removed may live on in what was not rendered."""
        if change.after:
            return False
        target, rendered = change.resource.target, self._comparison.rendered
        if target.is_loose:
            return change.resource.source.path in self.paths
        lineage = rendered[target.name].sides[0].unit.lineage
        return any(_has_new_gaps(rendered[it.target.name]) for it in lineage)

    def findings(
        self, tracer: Tracer, reported: Collection[str], relaunched: Collection[str]
    ) -> Iterator[Placed]:
        """`reported` files already have a finding. `relaunched` charts take a major bump."""
        groups: dict[object, list[tuple[Pair, NotRendered]]] = defaultdict(list)
        for pair in self._pairs:
            failure = _new_failure(pair)
            if failure and pair.sides[-1].inputs.isdisjoint(reported):
                groups[failure.reason].append((pair, failure))
        by_place: dict[object, tuple[Place, list[tuple[Pair, NotRendered]]]] = {}
        for group in groups.values():
            place = tracer.place_of_failure(group[0][0].name, group[0][1])
            by_place.setdefault((place.span.file.path, place.span.line), (place, []))[1].extend(
                group
            )
        for place, group in by_place.values():
            names = tuple(sorted(pair.name for pair, _ in group))
            message = (
                f"Applying {code_list(names)} will fail, because {group[0][1].reason}. "
                "It rendered before this change."
            )
            placed = file_finding(RENDER_FAILED, place.span, message, identity=names[0])
            is_meant = all(
                it.is_guard and pair.sides[-1].unit.place in relaunched for pair, it in group
            )
            severity = Severity.WARNING if is_meant else Severity.ERROR
            finding = replace(
                placed.finding, targets=names, in_base=place.in_base, severity=severity, excerpt=""
            )
            yield replace(placed, finding=finding)

    def unchecked(self, are_failures_reported: bool) -> Iterator[Unchecked]:
        targets: dict[Unchecked, list[str]] = defaultdict(list)
        for pair in self._pairs:
            if not (are_failures_reported and _new_failure(pair)):
                for entry in _lacks(pair):
                    targets[entry].append(pair.name)
        return (replace(it, targets=tuple(names)) for it, names in targets.items())


def _has_new_gaps(pair: Pair) -> bool:
    base, head = pair.base, pair.head
    return bool(base and head and {*head.rendering.gaps} - {*base.rendering.gaps})


def _new_failure(pair: Pair) -> NotRendered | None:
    """One that the real applier is certain to meet, and did not meet in base."""
    base, head = pair.base, pair.head
    if not (base and head and (failure := head.rendering.failure)) or base.rendering.failure:
        return None
    # What was left out may be just what is missing now, but it cannot mend bad syntax.
    is_whole = not head.rendering.gaps or failure.is_syntax
    return (
        failure
        if failure.is_verdict and is_whole and base.unit.sources == head.unit.sources
        else None
    )


def _lacks(pair: Pair) -> Iterator[Unchecked]:
    side = pair.sides[-1]
    place, failure = side.unit.place, side.rendering.failure
    for gap in dict.fromkeys(side.rendering.gaps):
        yield Unchecked(place, gap, is_new=False)
    if failure:
        is_elsewhere = any(isinstance(it, OutOfReach) for it in side.unit.recipes)
        is_new = (
            not pair.base.rendering.failure
            if pair.base
            else failure.is_verdict and not is_elsewhere
        )
        yield Unchecked(place, failure.reason, is_new)
    elif earlier := pair.sides[0].rendering.failure:
        yield Unchecked(
            place, f"it cannot be compared with base, where {earlier.reason}", is_new=False
        )
