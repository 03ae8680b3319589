"""What a failed upgrade means for a chart that others install: a major bump announces it."""

from collections.abc import Iterable
from dataclasses import replace

from bot.ecosystems.kubernetes.targets.comparison import Comparison
from bot.files.paths import join
from bot.model import (
    Change,
    Chart,
    Effect,
    KubernetesObject,
    Problem,
    Resource,
    Step,
    When,
    code,
    parse_version,
)
from bot.review.verdict import Blame, Placer, Verdict

_REASONS = {
    Effect.REJECTED: "the upgrade of its {} is refused",
    Effect.DESTROYS: "an upgrade loses its {}'s data",
}
_RELAUNCH = "The chart's major bump announces this, so it does not block."


class ChartUpgrades:
    def __init__(self, changes: Iterable[Change[Resource]], comparison: Comparison) -> None:
        self._changed = comparison.changed
        base = comparison.base.workspace
        bumps = {change.resource.name: to for change in changes if (to := _major_bump(change))}
        is_stated = base.settings.chart_bump not in ("auto", "off")
        self.relaunched = bumps if bumps and (is_stated or base.local_charts.is_published) else {}
        """The new version of each published chart that takes a major bump, by its folder."""

    def weigh(self, verdict: Verdict) -> Verdict:
        problem, blame = verdict.error, self._blame(verdict)
        if not (problem and blame):
            return verdict
        verdict = replace(verdict, blame=blame)
        if not (version := self.relaunched.get(blame.package)):
            return verdict
        text = (
            f"Put the steps for existing installs in the upgrade notes of {code(blame.package)} "
            f"{code(version)}."
        )
        announced = replace(problem, steps=(Step(When.BEFORE_MERGE, text), *problem.steps))
        return replace(verdict, outcome=announced).as_warning(_RELAUNCH)

    def comes_of_test_values(self, verdict: Verdict, place: Placer) -> bool:
        """Nobody upgrades from one version of a chart's `ci/` values to the next."""
        problem = verdict.outcome
        if (
            verdict.is_condition
            or verdict.effect not in _REASONS
            or not isinstance(problem, Problem)
        ):
            return False
        chart, values = problem.at.resource.target.alternative or ("", "")
        path = join(chart, values)
        is_edited = values.startswith("ci/") and path in self._changed
        return is_edited and place(problem).span.file.path == path

    def _blame(self, verdict: Verdict) -> Blame | None:
        """Only a chart's own Targets stand for other people's installs."""
        obj = verdict.error.at.resource if verdict.error else None
        reason = None if verdict.is_condition else _REASONS.get(verdict.effect)
        if not (reason and isinstance(obj, KubernetesObject)) or obj.target.is_declared:
            return None
        made = obj.provenance
        is_the_charts = made.chart and self._changed.isdisjoint(made.values_files)
        return Blame(made.chart, reason.format(obj.kind)) if is_the_charts else None


def _major_bump(change: Change[Resource]) -> str | None:
    """The new version. Before 1.0, a minor bump counts."""
    if not (isinstance(change.before, Chart) and isinstance(change.after, Chart)):
        return None
    old, new = (parse_version(side.at("version").text) for side in (change.before, change.after))
    if not (old and new):
        return None
    is_breaking = new.major > old.major or (new.major == old.major == 0 and new.minor > old.minor)
    return str(new) if is_breaking else None
