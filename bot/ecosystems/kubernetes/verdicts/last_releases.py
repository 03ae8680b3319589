"""For a chart whose version is set at release: the upgrade from the release that people have."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property

from bot.ecosystems.kubernetes.helm.installs import Install
from bot.ecosystems.kubernetes.rendering.units import Rendering, Unit
from bot.ecosystems.kubernetes.sources import charts
from bot.ecosystems.kubernetes.sources.workspace import KubernetesWorkspace
from bot.ecosystems.kubernetes.targets.comparison import Comparison, Pair
from bot.files.contents import BlobStore, Contents
from bot.files.failures import Unreadable
from bot.files.paths import join
from bot.git.repository import GitError
from bot.git.snapshot import Snapshot
from bot.model import (
    Effect,
    KubernetesObject,
    Problem,
    Review,
    Step,
    When,
    code,
    parse_version,
    same_value,
)
from bot.model.kubernetes.chart import LastRelease
from bot.model.kubernetes.objects import RELEASE_NAME
from bot.review.verdict import Blame, Verdict

_TAG = re.compile(r"(?P<name>.*?)[-/@]?v?(?P<version>\d+\.\d+\.\d+)")
_HURT_UPGRADES = (Effect.REJECTED, Effect.DESTROYS)


@dataclass(frozen=True)
class _AsReleased:
    install: Install
    workspace: KubernetesWorkspace

    def inputs(self, workspace: KubernetesWorkspace) -> Iterable[str]:
        return ()

    def render(self, workspace: KubernetesWorkspace, unit: Unit) -> Rendering:
        return self.install.render(self.workspace, unit)


class LastReleases:
    def __init__(
        self, comparison: Comparison, history: Callable[[], Sequence[Mapping[str, object]]]
    ) -> None:
        self._comparison, self._history = comparison, history
        self._base = comparison.base.workspace
        self._found = cache(self._find)

    def of(self, folder: str) -> LastRelease | None:
        """None where base is released as it is, or no tag says what is."""
        return found[0] if (found := self._found(folder)) else None

    @cached_property
    def pairs(self) -> list[Pair]:
        """Each such chart's defaults, as they were released and in head."""
        units = []
        for pair in self._comparison.affected:
            unit = pair.sides[-1].unit
            is_own = unit.target.alternative == (unit.place, charts.VALUES_FILE)
            if (
                is_own
                and pair.base
                and pair.head
                and pair.is_comparable
                and (found := self._found(unit.place))
            ):
                install = Install(unit.place, RELEASE_NAME)
                name = found[0].target
                new = replace(
                    unit, target=replace(unit.target, name=name, alternative=(unit.place, name))
                )
                units.append((replace(new, recipes=(_AsReleased(install, found[1]),)), new))
        return self._comparison.try_out(units)

    def weigh(self, verdict: Verdict, review: Review) -> Verdict | None:
        problem = verdict.outcome
        obj = problem.at.resource if isinstance(problem, Problem) else None
        chart = (
            obj.provenance.chart
            if isinstance(obj, KubernetesObject) and obj.target.alternative
            else ""
        )
        pair = next((one for one in self.pairs if one.sides[-1].unit.place == chart), None)
        if not (isinstance(problem, Problem) and obj and pair and (release := self.of(chart))):
            return verdict
        hurts = verdict.error and not verdict.is_condition and verdict.effect in _HURT_UPGRADES
        is_since = obj.target.name == pair.name
        if not hurts or not pair.is_comparable:
            return None if is_since else verdict
        # Where the other of the two upgrades starts.
        other = self._comparison.rendered[chart].base if is_since else pair.base
        twin = (
            next((one for one in other.rendering.objects if one.identity == obj.identity), None)
            if other
            else None
        )
        if not is_since:
            now = review.change_of(obj).after
            is_harmless = not twin or (
                now and same_value(twin.at(problem.at.path).raw, problem.at.raw)
            )
            why = f"It does not affect an upgrade from {code(release.tag)}, the last release."
            return verdict.as_warning(why) if is_harmless and obj.target.name == chart else verdict
        if not twin and review.change_of(obj).after:
            return replace(
                verdict,
                outcome=replace(
                    problem,
                    message=f"{problem.message} That is for an upgrade from {code(release.tag)}.",
                ),
            )
        reason = f"the upgrade of its {obj.type.partition('.')[0]} from {code(release.tag)} fails"
        text = (
            f"Put the steps for existing installs of {code(chart)} in its upgrade notes, "
            f"since {reason}."
        )
        return replace(
            verdict, outcome=Step(When.BEFORE_APPLY, text), blame=Blame(release.target, reason)
        )

    def _find(self, folder: str) -> tuple[LastRelease, KubernetesWorkspace] | None:
        described = self._base.local_charts.description(folder)
        if not self._has_unreleased_edits(folder):
            return None
        repository, current = (
            self._base.contents.snapshot.repository,
            parse_version(str(described.get("version"))),
        )
        with suppress(GitError, Unreadable):
            for version, tag, commit in _releases(repository.tags(), str(described.get("name")))[
                -1:
            ]:
                is_stale = current and (parsed := parse_version(version)) and parsed < current
                if is_stale or not repository.has_earlier(
                    commit, self._base.contents.snapshot.commit or "HEAD"
                ):
                    continue
                snapshot = Snapshot.of_commit(repository, commit)
                repository.expect(snapshot.blob_ids.values())
                workspace = self._base.away(Contents(snapshot, BlobStore()))
                if workspace.contents.has(join(folder, charts.CHART_FILE)):
                    return LastRelease(
                        tag, version, f"{folder} since {tag}", charts.read_chart(workspace, folder)
                    ), workspace
        return None

    def _has_unreleased_edits(self, folder: str) -> bool:
        """Whether the chart's last commit left its Chart.yaml alone, or none set it."""
        described, shaping = (
            join(folder, charts.CHART_FILE),
            (join(folder, "templates"), join(folder, charts.VALUES_FILE)),
        )
        is_placeholder = str(self._base.local_charts.description(folder).get("version")).startswith(
            "0.0.0"
        )
        touching = (
            paths
            for paths in self._history()
            if described in paths or any(path.startswith(shaping) for path in paths)
        )
        return is_placeholder or described not in next(touching, {described})


def _releases(tags: Mapping[str, str], chart: str) -> list[tuple[str, str, str]]:
    """Each one's version, tag and commit, oldest first. The chart's own tags come before all."""
    found = [(match, commit) for tag, commit in tags.items() if (match := _TAG.fullmatch(tag))]
    for names in (
        {chart, f"{chart}-chart", f"charts/{chart}", f"helm-{chart}"},
        {"chart", "helm", "helm-chart"},
        {""},
    ):
        if own := [
            (match["version"], match[0], commit)
            for match, commit in found
            if match["name"] in names
        ]:
            return sorted(own, key=lambda release: list(map(int, release[0].split("."))))
    return []
