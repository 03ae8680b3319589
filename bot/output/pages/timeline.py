"""Findings over time, in even periods."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, timedelta

from bot.model import Severity
from bot.model.replay import PastChange

_MAX_BARS = 40
_PERIODS = {1: "day", 7: "week", 14: "2 weeks", 28: "4 weeks", 91: "13 weeks", 364: "52 weeks"}


@dataclass
class Bar:
    first: date
    last: date
    changes: list[PastChange] = field(default_factory=list)

    @property
    def counts(self) -> Counter[Severity]:
        return Counter(it.severity for past in self.changes for it in past.report.findings)


@dataclass(frozen=True)
class Timeline:
    period: str
    bars: list[Bar]
    """Oldest first. The last ends on the day of the newest change."""

    @property
    def most_findings(self) -> int:
        return max(it.counts.total() for it in self.bars)

    @property
    def most_changes(self) -> int:
        return max(len(it.changes) for it in self.bars)


def timeline_of(changes: Sequence[PastChange]) -> Timeline | None:
    if not changes:
        return None
    dates = [date.fromisoformat(it.date) for it in changes]
    newest, span = max(dates), (max(dates) - min(dates)).days
    days = next((it for it in _PERIODS if span // it < _MAX_BARS), max(_PERIODS))
    ends = (newest - timedelta(days * index) for index in range(span // days + 1))
    bars = [Bar(end - timedelta(days - 1), end) for end in ends]
    for change, day in zip(changes, dates, strict=True):
        bars[(newest - day).days // days].changes.append(change)
    return Timeline(_PERIODS[days], bars[::-1])
