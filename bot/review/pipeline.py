"""The review, from two Snapshots to a Report."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache

from bot.git.repository import Repository
from bot.git.snapshot import Snapshot
from bot.model import ChartBump, Problem, Review, Settings, Severity, Step, Unchecked
from bot.model.report import Conclusion, Finding, Report, Suppressed
from bot.model.settings import SETTINGS_PATH
from bot.readers.index import Index
from bot.readers.scope import Scope
from bot.readers.tree import Tree
from bot.review import rollout
from bot.review.broken_files import BrokenFiles, settings_findings
from bot.review.checks import run_rules
from bot.review.configuration import read_settings
from bot.review.findings import FindingMaker, Placed
from bot.review.own_rules import UNREADABLE_MANIFEST
from bot.review.packs import load_rules
from bot.review.pairing import pair
from bot.review.reverts import History, soften_reverts
from bot.review.suppressions import apply_suppression


@dataclass(frozen=True)
class Commits:
    merge_base: str
    head: str | None
    """None for the working tree."""
    base_tip: str
    settings: str
    """The commit whose settings count. It is never one that the change controls."""


def review(repository: Repository, commits: Commits) -> Report:
    snapshot = cache(lambda commit: Snapshot.of_commit(repository, commit))
    base = snapshot(commits.merge_base)
    head = snapshot(commits.head) if commits.head else Snapshot.of_working_tree(repository)
    settings, mistakes = read_settings(snapshot(commits.settings), load_rules())
    report = compare(base, head, settings, cache(lambda: repository.history(commits.base_tip)))
    warnings = tuple(
        f"{SETTINGS_PATH} is broken on line {it.at.line}, so the defaults apply. {it.message}"
        for it in mistakes
    )
    return replace(report, warnings=warnings)


def compare(
    base: Snapshot,
    head: Snapshot,
    settings: Settings,
    history: History,
) -> Report:
    rules = load_rules()
    scope, index = Scope(settings), Index()
    changed = head.changed_since(base)
    trees = Tree(base, settings, scope, index), Tree(head, settings, scope, index)
    before, after = (tree.read(changed) for tree in trees)
    broken = BrokenFiles(before, after)
    changes = [it for it in pair(before.resources, after.resources) if not broken.may_hide(it)]

    enabled = [rule for rule in rules.values() if settings.rules.get(rule.id) != "off"]
    results = list(run_rules(enabled, Review(*trees, changes, history)))
    problems = [(it.rule, it.outcome) for it in results if isinstance(it.outcome, Problem)]
    problems = soften_reverts(problems, changes, base, history)
    placed = [*FindingMaker(changes).make(problems), *broken.findings()]
    if SETTINGS_PATH in changed:
        placed += settings_findings(*(read_settings(side, rules)[1] for side in (base, head)))
    findings, suppressed = _judged(placed, settings)

    outcomes = list(
        dict.fromkeys(it.outcome for it in results if not isinstance(it.outcome, Problem))
    )
    unchecked = [
        *broken.unchecked({it.path for it in findings if it.rule == UNREADABLE_MANIFEST.id}),
        *(it for it in outcomes if isinstance(it, Unchecked)),
    ]
    steps = [
        *(step for finding in findings for step in finding.steps),
        *(it for it in outcomes if isinstance(it, Step)),
        *rollout.team_steps(settings, changed),
    ]
    return Report(
        base=base.commit or "",
        head=head.commit,
        conclusion=_conclusion(findings, bool(unchecked), settings),
        findings=findings,
        charts=tuple(it for it in outcomes if isinstance(it, ChartBump)),
        steps=rollout.in_order(steps),
        unchecked=tuple(sorted(unchecked, key=lambda it: it.path)),
        suppressed=suppressed,
        targets=tuple(sorted({it.resource.target.name for it in changes if it.is_edit})),
        unreadable_paths=frozenset(after.failures),
        manuals=tuple(rules[it].manual for it in dict.fromkeys(it.rule for it in findings)),
    )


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
    threshold = -1 if settings.fail_on == "never" else Severity(settings.fail_on).rank
    if any(finding.severity.rank <= threshold for finding in findings):
        return Conclusion.FAILURE
    if has_unchecked:
        return Conclusion.FAILURE if settings.fail_on_unchecked else Conclusion.NEUTRAL
    return Conclusion.SUCCESS
