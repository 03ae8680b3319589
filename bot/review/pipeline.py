"""The review, from two Snapshots to a Report."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache

from bot.ecosystems.kubernetes.tracing.fixes import Speller
from bot.ecosystems.kubernetes.tracing.tracer import Tracer
from bot.ecosystems.kubernetes.tracing.trials import Trials
from bot.ecosystems.kubernetes.verdicts import relaunches as softening
from bot.ecosystems.kubernetes.verdicts.reverts import History, Reverts
from bot.git.repository import Repository
from bot.git.snapshot import Snapshot
from bot.model import ChartBump, Problem, Review, Rule, Settings, Severity, Step, Unchecked
from bot.model.report import Conclusion, Finding, Report, Suppressed
from bot.model.settings import SETTINGS_PATH
from bot.review import rollout
from bot.review.checks import Result, clears_a_finding, run_rules
from bot.review.configuration import read_settings
from bot.review.findings import FindingMaker, Placed
from bot.review.gathering import Gathering
from bot.review.own_rules import RENDER_FAILED, UNREADABLE_MANIFEST
from bot.review.packs import load_rules
from bot.review.settings_changes import settings_findings
from bot.review.suppressions import apply_suppression
from bot.team_rules import team_rules
from bot.tools.options import RenderOptions


@dataclass(frozen=True)
class Commits:
    merge_base: str
    head: str | None
    """None for the working tree."""
    base_tip: str
    settings: str
    """The commit whose settings count. It is never one that the change controls."""


def review(repository: Repository, commits: Commits, options: RenderOptions) -> Report:
    snapshot = cache(lambda commit: Snapshot.of_commit(repository, commit))
    base = snapshot(commits.merge_base)
    head = snapshot(commits.head) if commits.head else Snapshot.of_working_tree(repository)
    settings, mistakes = read_settings(snapshot(commits.settings), load_rules())
    gathered = Gathering(base, head, lambda: snapshot(commits.base_tip), settings, options)
    history = cache(lambda: repository.history(commits.base_tip))
    warnings = tuple(it.warning for it in mistakes)
    with team_rules(settings) as own:
        report = _Judgement(base, head, gathered, history, load_rules() | own).report()
    return replace(report, warnings=warnings)


class _Judgement:
    def __init__(
        self,
        base: Snapshot,
        head: Snapshot,
        gathered: Gathering,
        history: History,
        rules: Mapping[str, Rule],
    ) -> None:
        self._base, self._head, self._gathered = base, head, gathered
        self._settings = gathered.head.settings
        self._changed = head.changed_since(base)
        self._by_id = rules
        self._rules = [it for it in rules.values() if self._settings.rules.get(it.id) != "off"]
        self._review = Review(
            gathered.base, gathered.head, gathered.changes, history, lambda: gathered.base_tip
        )
        self._relaunched = softening.relaunched_charts(
            gathered.changes, gathered.comparison.base.shop
        )
        trials = Trials(gathered.comparison)
        self._tracer = Tracer(gathered.comparison, trials)
        self._maker = FindingMaker(self._review, self._tracer, Speller(trials))
        self._reverts = Reverts(self._review, base, history, trials, self._maker.place)

    def report(self) -> Report:
        gathered, results = self._gathered, self._results()
        findings, suppressed = _judged(self._placed(results), self._settings)
        outcomes = dict.fromkeys(
            it.outcome for it in results if not isinstance(it.outcome, Problem)
        )
        unchecked = [
            *gathered.broken_files.unchecked(
                {it.path for it in findings if it.rule == UNREADABLE_MANIFEST.id}
            ),
            *gathered.broken_targets.unchecked(RENDER_FAILED in self._rules),
            *gathered.unread_edits,
            *(it for it in outcomes if isinstance(it, Unchecked)),
        ]
        steps = [
            *(step for finding in findings for step in finding.steps),
            *(it for it in outcomes if isinstance(it, Step)),
            *rollout.team_steps(self._settings, self._changed),
        ]
        charts = tuple({it.chart: it for it in outcomes if isinstance(it, ChartBump)}.values())
        edited = {it.resource.target.name for it in gathered.changes if it.is_edit}
        report = Report(
            base=self._base.commit or "",
            head=self._head.commit,
            conclusion=_conclusion(findings, bool(unchecked), self._settings),
            findings=findings,
            charts=charts,
            steps=rollout.in_order(steps),
            unchecked=tuple(sorted(unchecked, key=lambda it: it.path)),
            suppressed=suppressed,
            skipped=gathered.skipped,
            targets=tuple(sorted(edited | {it.name for it in gathered.comparison.affected})),
            restarts=rollout.restarts(gathered.changes),
            ships_a_fix=not all(it.done for it in charts)
            and clears_a_finding(self._rules, self._review),
            unreadable_paths=gathered.unreadable_paths | gathered.broken_targets.paths,
            manuals=tuple(
                self._by_id[it].manual for it in dict.fromkeys(it.rule for it in findings)
            ),
        )
        return self._maker.censor.report(report)

    def _results(self) -> list[Result]:
        """Charts come last, since the bump that one needs follows from what its objects do."""
        changed = set(self._changed)
        results = [
            self._reverts.soften(softening.soften_doubts(it, self._review))
            for it in run_rules(self._rules, self._review, on_charts=False)
            if not softening.is_never_sent(it, self._review)
        ]
        informed = replace(
            self._review, upgrade_failures=softening.upgrade_failures(results, changed)
        )
        return [
            *(softening.soften_relaunch(it, self._relaunched, changed) for it in results),
            *run_rules(self._rules, informed, on_charts=True),
        ]

    def _placed(self, results: list[Result]) -> Iterator[Placed]:
        yield from self._maker.make(
            (it.rule, it.outcome) for it in results if isinstance(it.outcome, Problem)
        )
        yield from (unreadable := list(self._gathered.broken_files.findings()))
        reported = {it.finding.path for it in unreadable}
        yield from self._gathered.broken_targets.findings(self._tracer, reported, self._relaunched)
        if SETTINGS_PATH in self._changed:
            yield from settings_findings(self._base, self._head, load_rules())


def _judged(
    placed: Iterable[Placed], settings: Settings
) -> tuple[tuple[Finding, ...], tuple[Suppressed, ...]]:
    """Apply the settings' severities, and then the suppressions."""
    verdicts = []
    for it in placed:
        severity = settings.rules.get(it.finding.rule, it.finding.severity)
        if severity != "off":
            finding = replace(it.finding, severity=Severity(severity))
            verdicts.append(apply_suppression(replace(it, finding=finding), settings))
    findings = [it for it in verdicts if isinstance(it, Finding)]
    findings.sort(key=lambda it: (it.severity.rank, it.path, it.line, it.rule))
    return tuple(findings), tuple(it for it in verdicts if isinstance(it, Suppressed))


def _conclusion(findings: Iterable[Finding], has_unchecked: bool, settings: Settings) -> Conclusion:
    if any(settings.fails_on(it.severity) for it in findings):
        return Conclusion.FAILURE
    if has_unchecked:
        return Conclusion.FAILURE if settings.fail_on_unchecked else Conclusion.NEUTRAL
    return Conclusion.SUCCESS
