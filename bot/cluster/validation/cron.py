"""A CronJob's schedule, as robfig/cron reads one."""

import re
from typing import Any

_NAMED = re.compile(
    r"@(yearly|annually|monthly|weekly|daily|midnight|hourly|every ([\d.]+(ns|us|µs|ms|s|m|h))+)"
)
_TERM = re.compile(r"(?:[*?](?:-\w*)?|(\w{1,9})(?:-(\w{1,9}))?)(?:/(0*[1-9]\d*))?", re.ASCII)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_FIELDS = (
    (range(60), ()),
    (range(24), ()),
    (range(1, 32), ()),
    (range(1, 13), _MONTHS),
    (range(7), _DAYS),
)


def is_schedule(text: Any) -> bool:
    fields = str(text).split()
    if len(fields) != len(_FIELDS):
        return bool(_NAMED.fullmatch(str(text)))
    return all(
        _is_term(term, *limits)
        for field, limits in zip(fields, _FIELDS, strict=True)
        for term in filter(None, field.split(","))
    )


def _is_term(term: str, numbers: range, names: tuple[str, ...]) -> bool:
    if not (match := _TERM.fullmatch(term.lower())):
        return False
    named = dict(zip(names, numbers, strict=False))
    ends = [
        int(end) if end.isdecimal() else named.get(end, -1)
        for end in filter(None, match.group(1, 2))
    ]
    return all(end in numbers for end in ends) and ends == sorted(ends)
