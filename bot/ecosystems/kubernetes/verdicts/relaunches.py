"""The errors that are only warnings, because they are in doubt or probably meant."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.model import (
    Change,
    Chart,
    Effect,
    KubernetesObject,
    Problem,
    Resource,
    Review,
    Step,
    When,
    code,
    parse_version,
)
from bot.review.checks import Result

_OF_UPDATES = (Effect.REJECTED, Effect.IGNORED)
_RELAUNCH = "The chart's major bump announces this, so it does not block."


def is_never_sent(result: Result, review: Review) -> bool:
    """Whether it judges an update that the applier does not make."""
    problem = result.outcome
    if not isinstance(problem, Problem) or result.is_condition or result.effect not in _OF_UPDATES:
        return False
    change = review.change_of(problem.at.resource)
    before, after = change.before, change.after
    return (
        isinstance(before, KubernetesObject)
        and isinstance(after, KubernetesObject)
        and (
            before.is_reinstalled_as(after)
            or (result.effect is Effect.REJECTED and after.is_ignored_at(problem.at.address))
        )
    )


def soften_doubts(result: Result, review: Review) -> Result:
    obj = result.error.at.resource if result.error else None
    if not isinstance(obj, KubernetesObject):
        return result
    if obj.provenance.doubt:
        return result.as_warning(obj.provenance.doubt)
    old, new = (review.change_of(obj).before or obj).target, obj.target
    # A base that gains its first overlay, say, may never have been applied by itself.
    is_guess = (
        old.name != new.name
        and not (old.is_loose or old.is_declared)
        and old.environment != new.environment
    )
    if is_guess and not result.is_condition:
        return result.as_warning(f"That holds if it takes the place of {code(old.name)}.")
    return result


def relaunched_charts(
    changes: Iterable[Change[Resource]], base: KubernetesWorkspace
) -> dict[str, str]:
    """The new version of each published chart that takes a major bump, or a minor before 1.0."""
    found = {}
    for before, after in ((it.before, it.after) for it in changes):
        if isinstance(before, Chart) and isinstance(after, Chart):
            old, new = (parse_version(it.at("version").text) for it in (before, after))
            if (
                old
                and new
                and (new.major, 0 if old.major else new.minor)
                > (old.major, 0 if old.major else old.minor)
            ):
                found[after.name] = str(new)
    is_stated = base.settings.chart_bump not in ("auto", "off")
    return found if found and (is_stated or base.local_charts.is_published) else {}


def upgrade_failures(results: Iterable[Result], changed: Collection[str]) -> dict[str, list[str]]:
    """Why a plain upgrade fails for everyone who installs a chart, by its folder."""
    reasons: dict[str, dict[str, None]] = defaultdict(dict)
    for result in results:
        if (problem := result.error) and (chart := _chart_at_fault(result, problem, changed)):
            obj = problem.at.resource
            kind = obj.type.partition(".")[0]
            is_refused = result.effect is Effect.REJECTED
            reason = (
                f"the upgrade of its {kind} is refused"
                if is_refused
                else f"an upgrade loses its {kind}'s data"
            )
            reasons[chart][reason] = None
    return {chart: list(it) for chart, it in reasons.items()}


def soften_relaunch(result: Result, relaunched: dict[str, str], changed: Collection[str]) -> Result:
    problem = result.error
    chart = _chart_at_fault(result, problem, changed) if problem else None
    if not (problem and chart in relaunched):
        return result
    text = (
        f"Put the steps for existing installs in the upgrade notes of {code(chart)} "
        f"{code(relaunched[str(chart)])}."
    )
    steps = (Step(When.BEFORE_MERGE, text), *problem.steps)
    return replace(result, outcome=replace(problem, steps=steps)).as_warning(_RELAUNCH)


def _chart_at_fault(result: Result, problem: Problem, changed: Collection[str]) -> str | None:
    """Only a chart's own Targets stand for other people's installs."""
    obj = problem.at.resource
    is_upgrade = not result.is_condition and result.effect in (Effect.REJECTED, Effect.DESTROYS)
    if not (is_upgrade and isinstance(obj, KubernetesObject)) or obj.target.is_declared:
        return None
    has_new_values = any(it in changed for it in obj.provenance.values_files)
    return None if has_new_values else obj.provenance.chart or None
