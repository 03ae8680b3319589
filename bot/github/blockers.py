"""What fails a check, under keys that outlast a push. Overrides and runs store these keys.

A cause is a finding's fingerprint, `unchecked:PATH` or `unreviewed:COMMIT`. One that reaches no
Target is its own key. Any other has a key for each occurrence, the JSON array of an `Occurrence`.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from bot.model import Settings, code, code_list
from bot.model.report import Report
from bot.output.phrases import counted

Blockers = Mapping[str, str]
"""A line of Markdown for each key."""

_MAX_LISTED = 20


class Occurrence(NamedTuple):
    cause: str
    """It changes when a finding gains or loses the first of its Targets. The rest does not."""
    target: str
    offence: str
    ordinal: int
    """Tells apart findings that are alike in Target and offence."""

    @classmethod
    def of(cls, key: str) -> "Occurrence":
        return cls(*json.loads(key)) if key.startswith("[") else cls(key, "", key, 1)


def blockers_of(report: Report, settings: Settings) -> Blockers:
    blockers: dict[str, str] = {}
    seen: Counter[tuple[str, str]] = Counter()
    for cause, line, reach in _causes(report, settings):
        seen.update(reach)
        keys = [json.dumps(Occurrence(cause, *place, seen[place])) for place in reach]
        blockers |= dict.fromkeys(keys or [cause], line)
    return blockers


def cause_of(key: str) -> str:
    return Occurrence.of(key).cause


def covered(blockers: Blockers, keys: Iterable[str]) -> frozenset[str]:
    """The present keys of what `keys`, from any earlier review, stood for."""
    given = {Occurrence.of(key)[1:] for key in keys}
    return frozenset(key for key in blockers if Occurrence.of(key)[1:] in given)


def targets_by_cause(keys: Iterable[str]) -> dict[str, set[str]]:
    targets = defaultdict(set)
    for occurrence in map(Occurrence.of, keys):
        if occurrence.target:
            targets[occurrence.cause].add(occurrence.target)
    return dict(targets)


def listed(blockers: Blockers, keys: Collection[str]) -> list[str]:
    """A list item for each cause among `keys`, with its Targets."""
    lines = {cause_of(key): line for key, line in blockers.items() if key in keys}
    reached, items = targets_by_cause(keys), []
    for cause, line in lines.items():
        targets = sorted(name for name in reached.get(cause, ()) if code(name) not in line)
        items.append(f"- {line}" + (f", for {code_list(targets)}" if targets else ""))
    if left_out := items[_MAX_LISTED:]:
        items[_MAX_LISTED:] = [f"- and {counted(len(left_out), 'other')}"]
    return items


def _causes(
    report: Report, settings: Settings
) -> Iterator[tuple[str, str, Collection[tuple[str, str]]]]:
    """Each with its line, and its pairs of Target and offence."""
    for finding in report.findings:
        if settings.fails_on(finding.severity):
            cause, line = finding.fingerprint, f"{code(finding.rule)} in {code(finding.path)}"
            line += f", on {code(finding.resource)}" if finding.resource else ""
            yield cause, line, finding.reach or [(target, cause) for target in finding.targets]
    gaps: dict[str, set[str]] = defaultdict(set)
    for gap in (gap for gap in report.unchecked if gap.fails_the_check):
        gaps[gap.path].update(gap.targets or [gap.path])
    for path, targets in gaps.items():
        cause, line = f"unchecked:{path}", f"{code(path)}, which is not checked"
        yield cause, line, [(target, cause) for target in sorted(targets)]
