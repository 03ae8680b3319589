"""What becomes of the Targets that do not render in full: an error, or an unchecked entry."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property

from bot.ecosystems.kubernetes.gitops.generated import Generated
from bot.ecosystems.kubernetes.rendering.units import NotRendered, OutOfReach
from bot.ecosystems.kubernetes.sources.charts import CHART_FILE
from bot.ecosystems.kubernetes.targets.comparison import Comparison, Pair, Rendered
from bot.ecosystems.kubernetes.tracing.tracer import Tracer
from bot.files.paths import join
from bot.model import Change, Resource, Severity, Unchecked, code_list, same_value
from bot.review.placing import Place
from bot.review.unread import one_entry
from bot.review.verdict import FileProblem, Verdict

RENDER_FAILED = "render-failed"


class BrokenTargets:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._pairs = comparison.affected
        self._failures = _failures_brought_about(comparison)

    @cached_property
    def paths(self) -> set[str]:
        """The files of the Targets that could not be compared."""
        failed = (side for pair in self._pairs if not pair.is_comparable for side in pair.sides)
        return {path for side in failed for path in (*side.inputs, side.unit.place)}

    def may_hide(self, change: Change[Resource]) -> bool:
        """Whether a Resource that seems removed may live on in what was not rendered."""
        if change.after:
            return False
        target, rendered = change.resource.target, self._comparison.rendered
        if target.is_loose:
            return change.resource.source.path in self.paths
        lineage = rendered[target.name].sides[0].unit.lineage
        return any(_has_new_gaps(rendered[unit.target.name]) for unit in lineage)

    def weigh(self, verdict: Verdict) -> Verdict:
        """What base was rendered without may be all that makes the difference."""
        problem = None if verdict.is_condition else verdict.error
        pair = problem and self._comparison.rendered.get(problem.at.resource.target.name)
        if pair and (missed := _missed_in_base_alone(pair)):
            return verdict.as_warning(f"In base, {missed[0]}.")
        return verdict

    def problems(
        self, tracer: Tracer, reported: Collection[str], relaunched: Collection[str]
    ) -> Iterator[FileProblem]:
        """`reported` files already have a finding. `relaunched` charts take a major bump."""
        groups: dict[object, list[tuple[Pair, NotRendered]]] = defaultdict(list)
        for pair in self._pairs:
            failure = self._failures.get(pair.name)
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
            message = f"Applying {code_list(names)} will fail, because {group[0][1].reason}."
            if group[0][0].base:
                message += " It rendered before this change."
            is_meant = all(
                failure.is_guard and pair.sides[-1].unit.place in relaunched
                for pair, failure in group
            )
            owners = (pair.sides[-1].unit.owner for pair, _ in group if not pair.base)
            may_not_exist = sum(bool(one and one.provenance.is_optional) for one in owners)
            is_sure = not is_meant and may_not_exist < len(group)
            severity = Severity.ERROR if is_sure else Severity.WARNING
            yield FileProblem(RENDER_FAILED, place, message, severity, names)

    def unchecked(
        self, are_failures_reported: bool, supplied: Collection[str]
    ) -> Iterator[Unchecked]:
        """One entry for each cause. The `supplied` charts are checked with other values."""
        causes: dict[str, dict[str, Unchecked]] = defaultdict(dict)
        for pair in self._pairs:
            if (
                not (are_failures_reported and pair.name in self._failures)
                and pair.name not in supplied
            ):
                for entry in _lacks(pair):
                    causes[entry.reason][pair.name] = entry
        for reason, entries in causes.items():
            yield replace(
                one_entry((entry.path for entry in entries.values()), reason),
                is_new=any(entry.is_new for entry in entries.values()),
                targets=tuple(entries),
                spans=self._comparison.rendered[next(iter(entries))].sides[-1].unit.spans,
            )


def _has_new_gaps(pair: Pair) -> bool:
    base, head = pair.base, pair.head
    return bool(base and head and {*head.rendering.gaps} - {*base.rendering.gaps})


def _failures_brought_about(comparison: Comparison) -> dict[str, NotRendered]:
    """Those that the real applier is certain to meet, and did not meet in base, by Target."""
    found = {}
    for pair in comparison.affected:
        base, head = pair.base, pair.head
        if not (head and (failure := head.rendering.failure) and failure.is_verdict):
            continue
        # What was left out may be just what is missing now.
        is_whole = not head.rendering.gaps or failure.is_the_charts_own
        if is_whole and (
            not base.rendering.failure and not _unshown_sources(pair)
            if base
            else _is_stillborn(head, failure, comparison)
        ):
            found[pair.name] = failure
    return found


def _is_stillborn(new: Rendered, failure: NotRendered, comparison: Comparison) -> bool:
    """Whether a Target that the change adds fails for a reason inside the repository."""
    failed_in_base = (pair.base for pair in comparison.affected if pair.base)
    if any(
        old.rendering.failure
        and old.rendering.failure.is_verdict
        and _is_akin(old, new, comparison)
        for old in failed_in_base
    ):
        return False
    unit = new.unit
    if unit.owner is None:
        return unit.target.is_declared or not (
            failure.is_guard or _is_a_part(new, failure, comparison)
        )
    parents = (comparison.rendered[above.target.name].sides[-1] for above in unit.lineage[:-1])
    if any(parent.rendering.failure or parent.rendering.gaps for parent in parents):
        return False
    if not new.inputs and "${" in failure.reason:
        return False
    if any(isinstance(recipe, Generated) for recipe in unit.recipes):
        return True
    # The path may be another repository's, or another branch's.
    base = comparison.base
    here = {source for old in base.written.units if base.inputs(old) for source in old.sources}
    seen = here | new.rendering.shown
    return bool(new.inputs & comparison.changed) or bool(unit.sources and seen >= {*unit.sources})


def _is_akin(old: Rendered, new: Rendered, comparison: Comparison) -> bool:
    """Whether they share a file, perhaps a moved one."""
    before, after = (
        comparison.base.workspace.contents.blob_ids,
        comparison.head.workspace.contents.blob_ids,
    )
    shared = {before.get(path) for path in old.inputs} & {after.get(path) for path in new.inputs}
    is_same_owner = old.unit.owner and old.unit.recipes == new.unit.recipes
    return bool(shared - {None} or is_same_owner)


def _is_a_part(new: Rendered, failure: NotRendered, comparison: Comparison) -> bool:
    """Whether it may never be meant to render by itself, as a component or a chart's defaults."""
    workspace, folder = comparison.head.workspace, new.unit.place
    if folder not in workspace.local_charts.folders:
        is_component = workspace.kustomizations.data(folder).get("kind") == "Component"
        return is_component and all(map(workspace.contents.has, new.inputs))
    has_defaults_alone = new.unit.target.name == folder
    return not failure.is_syntax and any(
        join(folder, CHART_FILE) in other.inputs and not other.rendering.failure
        for pair in (comparison.affected if has_defaults_alone else ())
        if (other := pair.head)
    )


def _unshown_sources(pair: Pair) -> list[str]:
    """Those that the change brings in, and that could not be read."""
    if not (pair.base and pair.head):
        return []
    known = {*pair.base.unit.sources, *pair.head.rendering.shown}
    return [source for source in pair.head.unit.sources if source not in known]


def _missed_in_base_alone(pair: Pair) -> list[str]:
    if not (pair.base and pair.head and pair.is_comparable) or pair.head.rendering.missed:
        return []
    return pair.base.rendering.missed


def _is_beside_the_change(gap: str, pair: Pair) -> bool:
    """Whether it is about values that only the cluster has, while the change's effect is seen.

    Such values make errors warnings. An edit that shows nowhere may be one that they switch on.
    """
    is_live = all(
        side.unit.live_values and gap.endswith(side.unit.live_values) for side in pair.sides
    )
    if not (is_live and pair.is_comparable):
        return False
    old, new = (
        [obj.body for obj in side.rendering.objects] if side else None
        for side in (pair.base, pair.head)
    )
    return not same_value(old, new)


def _lacks(pair: Pair) -> Iterator[Unchecked]:
    side = pair.sides[-1]
    place, failure = side.unit.place, side.rendering.failure
    for gap in side.rendering.other_lacks:
        if not _is_beside_the_change(gap, pair):
            yield Unchecked(place, gap, is_new=False)
    if not failure:
        for source in [] if side.rendering.missed else _unshown_sources(pair):
            yield Unchecked(place, f"it now takes {source}, which this commit does not show")
        for gap in _missed_in_base_alone(pair):
            yield Unchecked(place, f"it cannot be compared with base, where {gap}", is_new=False)
    if failure:
        is_elsewhere = any(isinstance(recipe, OutOfReach) for recipe in side.unit.recipes)
        is_new = (
            not pair.base.rendering.failure
            if pair.base
            else failure.is_verdict and not is_elsewhere
        )
        yield Unchecked(place, side.rendering.why_it_fails, is_new)
    elif earlier := pair.sides[0].rendering.failure:
        yield Unchecked(
            place, f"it cannot be compared with base, where {earlier.reason}", is_new=False
        )
