"""What Variants add to a review. A suspect becomes a Target, which plain helm renders whole."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby

from bot.ecosystems.kubernetes.helm.installs import Action, Install
from bot.ecosystems.kubernetes.helm.running import Cluster
from bot.ecosystems.kubernetes.helm.values import InlineValues, as_json
from bot.ecosystems.kubernetes.rendering.units import NotRendered, Unit
from bot.ecosystems.kubernetes.sources.charts import VALUES_FILE
from bot.ecosystems.kubernetes.targets.comparison import Comparison, Pair
from bot.ecosystems.kubernetes.tracing.tracer import Tracer
from bot.ecosystems.kubernetes.variants.charts import ChartVersion
from bot.ecosystems.kubernetes.variants.exploration import Exploration, Suspect
from bot.ecosystems.kubernetes.variants.misspelt_reads import misspelt_reads
from bot.ecosystems.kubernetes.variants.screening import fault_of
from bot.ecosystems.kubernetes.variants.variant import Trust
from bot.files.failures import crash_reason
from bot.files.paths import join
from bot.model import Planned, Problem, Release, Severity, Side, Unchecked, code
from bot.model.kubernetes.objects import RELEASE_NAME
from bot.model.wording import whole_code_span
from bot.review.verdict import FileProblem, Verdict

MAX_CHARTS = 12
MAX_SUSPECTS = 12
"""For one chart. Each costs two whole renders."""

_UNDOCUMENTED = "The chart does not document these values."


class Variants:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._explorations: list[Exploration] = []
        self._suspects: dict[str, Suspect] = {}
        self._left_out: dict[str, str] = {}
        self.pairs: list[Pair] = []
        """The suspects' Targets."""
        self.supplied: set[str] = set()
        """The charts that refuse their own defaults, and that render with what they insist on."""

    def explore(self, base: Side, head: Side) -> None:
        for count, pair in enumerate(filter(self._is_explored, self._comparison.affected)):
            try:
                if count >= MAX_CHARTS:
                    raise NotRendered(f"the change is past the limit of {MAX_CHARTS} charts")
                exploration = self._exploration(pair)
                self._confirm(pair, exploration, exploration.suspects(base, head))
                self._explorations.append(exploration)
            except NotRendered as failure:
                self._left_out[pair.name] = failure.reason
            except Exception as error:
                self._left_out[pair.name] = crash_reason(error)

    def entries(self, known: Iterable[Planned]) -> Iterator[Planned]:
        """What happens behind an option, where no other Target shows it."""
        seen = {(one.action, one.change.resource.label, one.fields) for one in known}
        for entry in (entry for one in self._explorations for entry in one.entries):
            key = entry.action, entry.change.resource.label, entry.fields
            if key not in seen and (entry.change.resource.target.alternative or ("", ""))[1]:
                seen.add(key)
                yield entry

    def unchecked(self) -> Iterator[Unchecked]:
        for name, reason in self._left_out.items():
            yield Unchecked(name, f"its options are not tried, because {reason}")
        for exploration in self._explorations:
            missed: dict[str, set[int]] = defaultdict(set)
            for block, (path, lines) in exploration.edits.blocks.items():
                missed[exploration.head.package.origins[path]] |= (
                    set() if block in exploration.ran else lines
                )
            for path in (
                path for path in missed if missed[path] and path in self._own(exploration)
            ):
                reason = f"no values were found that run {_lines(missed[path])}"
                yield Unchecked(path, reason, is_new=False, line=min(missed[path]))
            if exploration.is_cut_short:
                reason = "it has more options than can be tried within the limit of one review"
                yield Unchecked(exploration.head.folder, reason, is_new=False)

    def weigh(self, verdict: Verdict) -> Verdict | None:
        problem = verdict.outcome
        if not isinstance(problem, Problem):
            return verdict
        if not (suspect := self._suspects.get(problem.at.resource.target.name)):
            return verdict
        if fault_of(verdict) not in suspect.faults:
            return None
        if suspect.goal.variant.trust is not Trust.DOCUMENTED:
            verdict = verdict.as_warning(_UNDOCUMENTED)
        assert isinstance(verdict.outcome, Problem)
        said = verdict.outcome.message
        if verdict.rule.id == "unknown-field" and (value := suspect.blame.misplaced(problem.at)):
            said = (
                f"{code(problem.at.resource.label)} will be refused, or lose {code(value)}, "
                "because that is printed beside its key and not below it. Indent it further."
            )
        message = f"{said} {_shown_by(suspect)}"
        return replace(verdict, outcome=replace(verdict.outcome, message=message))

    def problems(self, tracer: Tracer) -> Iterator[FileProblem]:
        misspelt = (misspelt_reads(one.head, one.edits) for one in self._explorations)
        tried = (self._problems(pair, self._suspects[pair.name], tracer) for pair in self.pairs)
        by_line: dict[object, FileProblem] = {}
        for problem in chain(*misspelt, *tried):
            at, is_failure = problem.place.span, problem.rule_id == "render-failed"
            by_line.setdefault((at.file.path, at.line, is_failure), problem)
        return iter(by_line.values())

    def _problems(self, pair: Pair, suspect: Suspect, tracer: Tracer) -> Iterator[FileProblem]:
        if not pair.head or (pair.base and pair.base.rendering.failure):
            return
        chart, failure = suspect.blame.chart.folder, pair.head.rendering.failure
        is_refused = (
            failure and failure.is_guard and suspect.is_refused and "schema" not in failure.reason
        )
        if failure and (is_refused or (suspect.fails and suspect.blame.counts_failure(failure))):
            is_sure = (
                suspect.goal.variant.trust is Trust.DOCUMENTED
                and not is_refused
                and (failure.is_the_charts_own or not pair.head.rendering.gaps)
            )
            message = (
                f"{code(chart)} does not render with some values, because {failure.reason}. "
                f"{'They rendered before this change. ' * (not suspect.blame.is_new)}"
                f"{_shown_by(suspect)}"
            )
            place = tracer.place_of_failure(
                pair.name,
                failure,
                [step for path in suspect.goal.variant.settings for step in path],
            )
            severity = Severity.ERROR if is_sure else Severity.WARNING
            yield FileProblem("render-failed", place, message, severity, (pair.name,))
        releases = [
            fact
            for side in pair.sides
            for fact in side.rendering.facts
            if isinstance(fact, Release)
        ]
        for path in suspect.lost if len(releases) == 2 and releases[1].layers else ():
            if (
                not self._is_set_by_a_target(path)
                and releases[1].uses(path) is False
                and releases[0].uses(path)
            ):
                name = ".".join(path)
                message = (
                    f"{code(name)} has no effect with these values any more, though the chart "
                    "offers it. Read it again, or take it out of `values.yaml`. "
                    f"{_shown_by(suspect)}"
                )
                place = tracer.place_of_removal(pair.name, [name, *path])
                yield FileProblem("value-no-longer-read", place, message, targets=(pair.name,))

    def _is_set_by_a_target(self, path: tuple[str, ...]) -> bool:
        """The rule then tells of that override."""
        facts = (
            fact for one in self._comparison.affected for fact in one.sides[-1].rendering.facts
        )
        return any(isinstance(fact, Release) and fact.override(path).is_set for fact in facts)

    def _is_explored(self, pair: Pair) -> bool:
        """Only a chart's own Target stands for installs whose values are not known."""
        head = pair.head
        if not head or head.unit.target.alternative != (head.unit.place, VALUES_FILE):
            return False
        edited = head.inputs & self._comparison.changed
        is_shaped = any(
            "templates/" in path or path == join(head.unit.place, VALUES_FILE) for path in edited
        )
        return is_shaped and not any(
            one.rendering.failure and not one.rendering.failure.is_guard for one in pair.sides
        )

    def _exploration(self, pair: Pair) -> Exploration:
        comparison, unit = self._comparison, pair.sides[-1].unit
        base = ChartVersion(comparison.base.workspace, unit.place) if pair.base else None
        head = ChartVersion(comparison.head.workspace, unit.place)
        before, after = (side.rendering.objects if side else [] for side in (pair.base, pair.head))
        return Exploration(unit.target, base, head, (before, after))

    def _confirm(self, pair: Pair, exploration: Exploration, suspects: list[Suspect]) -> None:
        suspects = [
            one for one in suspects if one.faults or one.fails or one.is_refused or one.lost
        ]
        exploration.is_cut_short |= len(suspects) > MAX_SUSPECTS
        units = {
            one.target.name: _units(one, has_base=bool(pair.base))
            for one in suspects[:MAX_SUSPECTS]
        }
        self._suspects |= {one.target.name: one for one in suspects[:MAX_SUSPECTS]}
        self.pairs += (tried := self._comparison.try_out(units.values()))
        for failing in (one for one in tried if one.sides[-1].rendering.failure):
            # Its lines have run as far as they can.
            flows = map(
                exploration.head.program.flow,
                self._suspects[failing.name].goal.roots & {*exploration.edits.roots},
            )
            exploration.ran.update(
                visit.block
                for flow in flows
                for visit in flow.visits
                if self._suspects[failing.name].fails
            )
        if all(side.rendering.failure for side in pair.sides) and exploration.goals.usual.choices:
            usual = _units(exploration.suspect(exploration.usual), has_base=bool(pair.base))
            if all(one.is_comparable for one in self._comparison.try_out([usual])):
                self.supplied.add(pair.name)

    def _own(self, exploration: Exploration) -> set[str]:
        """A library's lines that one chart does not call may be another's to run."""
        folder = exploration.head.folder
        return set(exploration.head.workspace.contents.under(folder))


def _units(suspect: Suspect, has_base: bool) -> tuple[Unit | None, Unit]:
    variant, folder = suspect.goal.variant, suspect.blame.chart.folder
    values, flags = (InlineValues(as_json(variant.layer)),), ("--is-upgrade",) * variant.is_upgrade
    install = Install(folder, RELEASE_NAME, values, flags, cluster=Cluster(apis=variant.apis))
    # Base's schema need not know a value that the change adds.
    lenient = Action(checks_schema=False)
    earlier = replace(install, on_install=lenient, on_upgrade=lenient)
    later = replace(install, suspects=frozenset(suspect.goal.roots if suspect.fails else ()))
    base = Unit(suspect.target, (earlier,), folder) if has_base else None
    return base, Unit(suspect.target, (later,), folder)


def _shown_by(suspect: Suspect) -> str:
    folder = suspect.blame.chart.folder
    path = shlex.quote(folder if folder == "." else f"./{folder}")
    command = f"helm template {path} {suspect.goal.variant.flags}"
    return f"To see it, run {whole_code_span(command)}."


def _lines(numbers: set[int]) -> str:
    runs = [
        [one for _, one in run]
        for _, run in groupby(enumerate(sorted(numbers)), lambda it: it[1] - it[0])
    ]
    spans = [f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs]
    return f"line{'s' * (len(numbers) > 1)} {', '.join(spans)}"
