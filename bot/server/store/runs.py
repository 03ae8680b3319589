"""The check runs that the server has begun, and what each one showed."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from bot.github.verdict import Verdict
from bot.server.job import Job
from bot.server.store.database import Store, Transaction, transaction
from bot.server.store.schema import runs

_LONGEST_IN_A_QUEUE_S = 24 * 3600


class Stage(StrEnum):
    BEGUN = "begun"
    """Noted before GitHub is asked, so that no crash can leave a run that nobody knows of."""
    CONCLUDED = "concluded"
    LEFT = "left"
    """The pull request has another head now, or is closed."""


@dataclass(frozen=True)
class RunRecord:
    id: int
    head: str
    stage: Stage
    verdict: Verdict
    """Its blockers and failure. The report is not kept."""


class Runs(Store):
    @transaction
    def begin(self, db: Transaction, job: Job, head: str) -> int:
        insert = runs.insert().values(
            installation=job.installation,
            repository=job.repository_id,
            subject=job.subject,
            head=head,
            state=Stage.BEGUN,
            created_at=db.now(),
        )
        return int(db.run(insert.returning(runs.c.id)).scalar_one())

    @transaction
    def show(self, db: Transaction, run: int, verdict: Verdict) -> None:
        shown = {"blockers": verdict.blockers, "failure": verdict.failure, "shown_at": db.now()}
        db.run(runs.update().where(runs.c.id == run).values(shown))

    @transaction
    def conclude(self, db: Transaction, job: Job, head: str) -> None:
        begun = _of(job) & (runs.c.head == head) & (runs.c.state == Stage.BEGUN)
        db.run(runs.update().where(begun).values(state=Stage.CONCLUDED))

    @transaction
    def leave(self, db: Transaction, job: Job, head: str) -> None:
        db.run(runs.update().where(_of(job), runs.c.head == head).values(state=Stage.LEFT))

    @transaction
    def not_left(self, db: Transaction, job: Job) -> list[RunRecord]:
        """Oldest first."""
        query = runs.select().where(_of(job), runs.c.state != Stage.LEFT).order_by(runs.c.id)
        return [_record(it) for it in db.run(query)]

    @transaction
    def last_shown(self, db: Transaction, job: Job, before: float) -> RunRecord | None:
        query = runs.select().where(_of(job), runs.c.shown_at < before).order_by(runs.c.id.desc())
        row = db.run(query.limit(1)).first()
        return _record(row) if row else None

    @transaction
    def others_on(self, db: Transaction, job: Job, head: str) -> list[str]:
        """The other subjects of the repository whose verdict is on this commit."""
        query = (
            sa.select(runs.c.subject)
            .distinct()
            .where(
                runs.c.repository == job.repository_id,
                runs.c.head == head,
                runs.c.subject != job.subject,
                runs.c.state != Stage.LEFT,
            )
        )
        return list(db.run(query).scalars())

    @transaction
    def recent_merge_groups(self, db: Transaction, job: Job) -> list[tuple[str, str]]:
        """The subject and the commit of the repository's groups. Oldest first."""
        query = runs.select().where(
            runs.c.repository == job.repository_id,
            runs.c.subject.startswith("merge-group:"),
            runs.c.created_at > db.now() - _LONGEST_IN_A_QUEUE_S,
        )
        return [(run.subject, run.head) for run in db.run(query.order_by(runs.c.id))]


def _of(job: Job) -> sa.ColumnElement[bool]:
    return (runs.c.repository == job.repository_id) & (runs.c.subject == job.subject)


def _record(row: sa.Row[Any]) -> RunRecord:
    return RunRecord(row.id, row.head, Stage(row.state), Verdict(row.blockers, failure=row.failure))
