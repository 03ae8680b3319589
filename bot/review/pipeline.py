"""The review, from two commits to a Report."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from enum import Enum, auto

from bot.files.paths import path_matcher
from bot.files.sorts import is_prose
from bot.git.repository import Repository
from bot.git.snapshot import Snapshot
from bot.model import ChartBump, Problem, Review, Rule, Settings, Severity, Step, Unchecked
from bot.model.report import Conclusion, Diff, Finding, NoSchema, Report, Suppressed
from bot.model.settings import SETTINGS_PATH
from bot.review import planning, rollout
from bot.review.checks import clears_a_finding, run_rules
from bot.review.configuration import read_settings
from bot.review.ecosystems import Ecosystems
from bot.review.findings import FindingMaker, Placed, file_finding
from bot.review.packs import load_rules
from bot.review.placing import on_its_line
from bot.review.proposal import Proposal
from bot.review.settings_changes import settings_problems
from bot.review.showing.lines import DiffWriter
from bot.review.showing.overview import Overview
from bot.review.suppressions import apply_suppression
from bot.review.verdict import Verdict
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


class Diffs(Enum):
    """Whom the Report's diffs are for."""

    NOBODY = auto()
    READERS = auto()
    """Those of the repository, who may have no login for a private source."""
    USER = auto()


def review(
    repository: Repository, commits: Commits, options: RenderOptions, diffs: Diffs = Diffs.READERS
) -> Report:
    base = Snapshot.of_commit(repository, commits.merge_base)
    head = (
        Snapshot.of_commit(repository, commits.head)
        if commits.head
        else Snapshot.of_working_tree(repository)
    )
    changed = head.changed_since(base)
    is_prose_only = all(map(is_prose, changed))
    governing = (
        base
        if commits.settings == base.commit
        else Snapshot.of_commit(repository, commits.settings)
    )
    # Telling a misspelt rule id takes the rules, which a change to prose seldom needs.
    settings, mistakes = read_settings(governing, None if is_prose_only else load_rules())
    proposal = Proposal(base, head, settings, options, commits.base_tip, governing)
    with closing(Ecosystems(proposal)) as ecosystems, team_rules(settings) as own:
        rules = {} if is_prose_only and not ecosystems.concerned else load_rules() | own
        report = _Judgement(proposal, ecosystems, rules, changed).report(diffs)
    return replace(report, warnings=tuple(mistake.warning for mistake in mistakes))


class _Judgement:
    def __init__(
        self,
        proposal: Proposal,
        ecosystems: Ecosystems,
        rules: Mapping[str, Rule],
        changed: list[str],
    ) -> None:
        """`changed` holds the skipped files too."""
        self._proposal, self._ecosystems, self._changed = proposal, ecosystems, changed
        self._base, self._head = proposal.base.contents.snapshot, proposal.head.contents.snapshot
        self._settings = proposal.settings
        self._by_id = rules
        self._rules = [rule for rule in rules.values() if self._settings.is_on(rule.id)]
        self._review = Review(
            ecosystems.side(proposal.base),
            ecosystems.side(proposal.head),
            planning.joined(ecosystems.plans.values()),
            proposal.history,
            lambda: ecosystems.side(proposal.base_tip),
        )
        self._maker = FindingMaker(self._review, ecosystems)

    def report(self, diffs: Diffs) -> Report:
        plan, verdicts = self._review.plan, self._verdicts()
        findings, suppressed = _judged(self._placed(verdicts), self._settings)
        remarks = dict.fromkeys(
            verdict.outcome for verdict in verdicts if not isinstance(verdict.outcome, Problem)
        )
        doubts = [remark for remark in remarks if isinstance(remark, Unchecked)]
        gaps = dict.fromkeys(on_its_line(gap, self._proposal) for gap in (*plan.unchecked, *doubts))
        unchecked = [
            replace(gap, fails_the_check=_fails_on(gap, self._settings))
            for gap in sorted(gaps, key=lambda gap: gap.path)
        ]
        steps = [
            *(step for finding in findings for step in finding.steps),
            *(remark for remark in remarks if isinstance(remark, Step)),
            *rollout.team_steps(self._settings, self._changed),
        ]
        bumps = {bump.chart: bump for bump in remarks if isinstance(bump, ChartBump)}.values()
        fired = dict.fromkeys(finding.rule for finding in findings)
        overview = Overview(plan)
        report = Report(
            base=self._base.commit or "",
            head=self._head.commit,
            conclusion=_conclusion(findings, unchecked, self._settings),
            findings=findings,
            charts=tuple(bumps),
            steps=rollout.in_order(steps),
            plan=planning.worded(plan),
            tallies=overview.tallies(),
            diffs=self._diffs(overview, diffs) if plan.entries else (),
            posts_plan=overview.takes_something_away
            or (self._settings.always_post_plan and bool(plan.entries)),
            unchanged=tuple(plan.unchanged([*doubts, *gaps])),
            unchecked=tuple(unchecked),
            suppressed=suppressed,
            skipped=self._proposal.skipped,
            without_schema=tuple(
                sorted(remark.type for remark in remarks if isinstance(remark, NoSchema))
            ),
            targets=tuple(
                sorted(plan.targets | {edit.resource.target.name for edit in plan.edits})
            ),
            restarts=tuple(sorted({resource.label for resource in plan.restarts})),
            ships_a_fix=not all(bump.done for bump in bumps)
            and clears_a_finding(self._rules, self._review),
            unreadable_paths=plan.unread,
            manuals=tuple(self._by_id[rule_id].manual for rule_id in fired),
        )
        return self._maker.censor.report(report)

    def _diffs(self, overview: Overview, audience: Diffs) -> tuple[Diff, ...]:
        if audience is Diffs.NOBODY:
            return ()
        is_open = audience is Diffs.USER or not self._proposal.base.tools.has_read_private
        known = self._maker.censor.known
        diffs = overview.diffs(DiffWriter(known, shows_values=is_open).lines)
        return tuple(replace(diff, reason=known.redact(diff.reason)) for diff in diffs)

    def _verdicts(self) -> list[Verdict]:
        """Packages come last, since the version that one needs follows from what it ships."""
        weighed = (
            self._ecosystems.weigh(verdict, self._review, self._maker.place)
            for verdict in run_rules(self._rules, self._review, on_packages=False)
        )
        verdicts = list(filter(None, weighed))
        failures = defaultdict(list)
        for blame in dict.fromkeys(verdict.blame for verdict in verdicts if verdict.blame):
            failures[blame.package].append(blame.reason)
        informed = replace(self._review, upgrade_failures=dict(failures))
        return [*verdicts, *run_rules(self._rules, informed, on_packages=True)]

    def _placed(self, verdicts: list[Verdict]) -> Iterator[Placed]:
        yield from self._maker.make(
            (verdict.rule, verdict.outcome)
            for verdict in verdicts
            if isinstance(verdict.outcome, Problem)
        )
        problems = [
            problem
            for ecosystem in self._ecosystems.concerned
            for problem in ecosystem.file_problems(self._review)
        ]
        if SETTINGS_PATH in self._changed:
            problems += settings_problems(self._base, self._head, load_rules())
        yield from (file_finding(self._by_id[problem.rule_id], problem) for problem in problems)


def _judged(
    placed: Iterable[Placed], settings: Settings
) -> tuple[tuple[Finding, ...], tuple[Suppressed, ...]]:
    """Apply the settings' severities, and then the suppressions."""
    results = []
    for one in placed:
        severity = settings.rules.get(one.finding.rule, one.finding.severity)
        if severity != "off":
            finding = replace(one.finding, severity=Severity(severity))
            results.append(apply_suppression(replace(one, finding=finding), settings))
    findings = [result for result in results if isinstance(result, Finding)]
    findings.sort(key=lambda found: (found.severity.rank, found.path, found.line, found.rule))
    return tuple(findings), tuple(result for result in results if isinstance(result, Suppressed))


def _fails_on(gap: Unchecked, settings: Settings) -> bool:
    return settings.fail_on_unchecked and not any(
        accepted.cause in (None, gap.cause.id)
        # The path may be a folder's.
        and (
            not accepted.paths or any(map(path_matcher(accepted.paths), (gap.path, f"{gap.path}/")))
        )
        for accepted in settings.accept_unchecked
    )


def _conclusion(
    findings: Iterable[Finding], unchecked: list[Unchecked], settings: Settings
) -> Conclusion:
    is_blocked = any(settings.fails_on(finding.severity) for finding in findings)
    if is_blocked or any(gap.fails_the_check for gap in unchecked):
        return Conclusion.FAILURE
    return Conclusion.NEUTRAL if unchecked else Conclusion.SUCCESS
