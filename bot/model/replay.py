"""What reviews of a branch's past changes found."""

from collections import Counter
from dataclasses import dataclass

from bot.model.report import Conclusion, Report, Severity


@dataclass(frozen=True)
class DiffLine:
    old: int | None
    new: int | None
    """Its numbers in base and in head. None on a side that lacks it."""
    text: str
    is_finding: bool = False


@dataclass(frozen=True)
class Excerpt:
    """The part of a file's diff around a finding, with what may be a secret hidden."""

    lines: tuple[DiffLine, ...] = ()
    is_masked: bool = False


@dataclass(frozen=True)
class PastChange:
    commit: str
    date: str
    subject: str
    report: Report


@dataclass(frozen=True)
class Replay:
    changes: tuple[PastChange, ...]
    """Those that touch infrastructure, newest first."""
    failures: tuple[tuple[str, str], ...] = ()
    """Each commit that could not be reviewed, with the reason."""

    @property
    def blocked(self) -> int:
        return sum(change.report.conclusion is Conclusion.FAILURE for change in self.changes)

    @property
    def commented(self) -> int:
        return sum(change.report.needs_attention for change in self.changes)

    @property
    def fully_checked(self) -> int:
        return sum(not change.report.unchecked for change in self.changes)

    @property
    def by_rule(self) -> dict[str, Counter[Severity]]:
        counts: dict[str, Counter[Severity]] = {}
        for finding in (finding for change in self.changes for finding in change.report.findings):
            counts.setdefault(finding.rule, Counter())[finding.severity] += 1
        return dict(sorted(counts.items()))

    @property
    def targets(self) -> int:
        """A Target counts once for each change that reaches it."""
        return sum(len(change.report.targets) for change in self.changes)

    @property
    def unchecked_targets(self) -> int:
        """Wholly or in part."""
        return sum(
            len(
                {
                    name
                    for entry in change.report.unchecked
                    for name in entry.targets or [entry.path]
                }
            )
            for change in self.changes
        )

    @property
    def unchecked_reasons(self) -> Counter[str]:
        return Counter(entry.reason for change in self.changes for entry in change.report.unchecked)
