"""What reviews of a branch's past changes found."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bot.model.causes import Cause, by_cause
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

    @property
    def is_blocked(self) -> bool:
        return self.report.conclusion is Conclusion.FAILURE

    @property
    def has_something_to_say(self) -> bool:
        return self.is_blocked or self.report.needs_attention

    @property
    def gaps(self) -> set[tuple[str, str]]:
        """Each unchecked Target with a reason. A file that is in none stands for itself."""
        entries = self.report.unchecked
        return {(name, entry.reason) for entry in entries for name in entry.targets or [entry.path]}

    @property
    def unchecked_targets(self) -> set[str]:
        return {name for name, _ in self.gaps}


class Gap(NamedTuple):
    target: str
    reason: str
    changes: int


@dataclass(frozen=True)
class Replay:
    changes: tuple[PastChange, ...]
    """Those that touch infrastructure, newest first."""
    failures: tuple[tuple[str, str], ...] = ()
    """Each commit that could not be reviewed, with the reason."""
    branch: str = ""
    is_interrupted: bool = False

    @property
    def blocked(self) -> int:
        return sum(change.is_blocked for change in self.changes)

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
        return sum(len(it.unchecked_targets.union(it.report.targets)) for it in self.changes)

    @property
    def unchecked_targets(self) -> int:
        """Wholly or in part."""
        return sum(len(change.unchecked_targets) for change in self.changes)

    @property
    def gaps(self) -> list[Gap]:
        """The most frequent first."""
        counts = Counter(gap for change in self.changes for gap in sorted(change.gaps))
        return [Gap(*gap, count) for gap, count in counts.most_common()]

    @property
    def gaps_by_cause(self) -> Mapping[Cause, Sequence[Gap]]:
        return by_cause(self.gaps, lambda gap: gap.reason)
