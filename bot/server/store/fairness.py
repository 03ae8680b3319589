"""Whose turn it is: that of an installation, then of one of its repositories, then of a sender.

At each level, the one with the fewest running lanes goes first, and among equals the one that has
gone longest without a start. So a backlog delays only those who made it.
"""

from collections import Counter, defaultdict
from typing import Any

import sqlalchemy as sa

from bot.server.store.database import Transaction
from bot.server.store.schema import jobs

_MEMORY_S = 600
_LEVELS = jobs.c.installation, jobs.c.repository, jobs.c.sender

_Party = tuple[object, ...]


def next_lane(
    db: Transaction,
    is_ready: sa.ColumnElement[bool],
    is_running: sa.ColumnElement[bool],
    now: float,
) -> str | None:
    oldest = sa.func.min(jobs.c.id).label("oldest")
    candidates = db.run(sa.select(*_LEVELS, oldest).where(is_ready).group_by(*_LEVELS)).all()
    if not candidates:
        return None
    usage = sa.select(
        *_LEVELS,
        sa.func.count(jobs.c.lane.distinct()).filter(is_running).label("running"),
        sa.func.max(jobs.c.started_at).label("last_start"),
    ).where(is_running | (jobs.c.started_at > now - _MEMORY_S))
    running: Counter[_Party] = Counter()
    last_start: dict[_Party, float] = defaultdict(float)
    for row in db.run(usage.group_by(*_LEVELS)):
        for party in _parties(row):
            running[party] += row.running
            last_start[party] = max(last_start[party], row.last_start)
    first = min(
        candidates,
        key=lambda row: ([(running[it], last_start[it]) for it in _parties(row)], row.oldest),
    )
    return db.run(sa.select(jobs.c.lane).where(jobs.c.id == first.oldest)).scalar()


def _parties(row: sa.Row[Any]) -> list[_Party]:
    return [tuple(row[: depth + 1]) for depth in range(len(_LEVELS))]
