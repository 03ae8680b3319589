"""Sorts the reasons for which something goes unchecked into a few causes, each with a remedy."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Literal, NamedTuple, TypeVar

from bot.model.tables import load_table
from bot.model.wording import CODE_SPAN

CauseId = Literal[
    "offline", "host-not-allowed", "host-down", "not-fetched", "not-run", "limit", "live-state",
    "plug-in", "other-tool", "set-aside", "unused", "does-not-render", "other",
]  # fmt: skip

_Entry = TypeVar("_Entry")


class Cause(NamedTuple):
    id: CauseId
    pattern: str
    title: str
    remedy: str


@cache
def all_causes() -> list[Cause]:
    return [Cause(name, **entry) for name, entry in load_table(__file__, "causes.yaml").items()]


def cause_of(reason: str) -> Cause:
    # The change chooses what stands in code spans, and must not choose the cause.
    ours = CODE_SPAN.sub("", reason)
    return next(cause for cause in all_causes() if re.search(cause.pattern, ours))


def by_cause(
    entries: Iterable[_Entry], reason: Callable[[_Entry], str]
) -> dict[Cause, list[_Entry]]:
    groups: dict[Cause, list[_Entry]] = {}
    for entry in entries:
        groups.setdefault(cause_of(reason(entry)), []).append(entry)
    return {cause: groups[cause] for cause in all_causes() if cause in groups} if groups else {}
