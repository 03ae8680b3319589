"""Durable jobs, in lanes, handed out fairly and under a lease."""

import logging
import uuid
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

import msgspec
import sqlalchemy as sa

from bot.github.client import TryLater
from bot.server.job import Job
from bot.server.store.database import Database, Store, Transaction, transaction
from bot.server.store.fairness import next_lane
from bot.server.store.schema import jobs


class State(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    GIVEN_UP = "given-up"


UNFINISHED = jobs.c.state.in_([State.WAITING, State.RUNNING])

_COMMIT_ID_CHARS = 40
# SQLite stores whatever it is given, so `faults` is not decoded on the way.
_RAW_COLUMNS = (
    *(column for column in jobs.c if column is not jobs.c.faults),
    sa.cast(jobs.c.faults, sa.Text).label("faults"),
)

log = logging.getLogger(__name__)


class LeaseLost(Exception):
    """The jobs are another worker's now, or were deleted."""


@dataclass(frozen=True)
class Claim:
    """All the jobs that waited in one lane. One review serves them all."""

    id: str
    jobs: tuple[Job, ...]
    """Oldest first. The fields below are the newest's, so a new push gets a fresh start."""
    faults: Mapping[str, int]
    """How many tries each class of fault has cost."""
    deaths: int
    """How many times in a row a server vanished while it held the job."""
    age_s: float

    @property
    def newest(self) -> Job:
        return self.jobs[-1]

    def has_patience_for(self, fault: TryLater) -> bool:
        return self.faults.get(type(fault).__name__, 0) < fault.patience


class Backlog(NamedTuple):
    waiting: int
    running: int
    oldest_age_s: float


class JobQueue(Store):
    def __init__(self, database: Database, lease_s: float) -> None:
        super().__init__(database)
        self.lease_s = lease_s

    @transaction
    def add(self, db: Transaction, job: Job, delay_s: float = 0) -> None:
        """A delivery that is already stored is run again only if it was given up."""
        start = db.now() + delay_s
        fresh = {
            "payload": msgspec.json.encode(job).decode(),
            "state": State.WAITING,
            "faults": {},
            "deaths": 0,
            "created_at": start,
            "due_at": start,
        }
        insert = db.insert(jobs).on_conflict_do_update(
            index_elements=["delivery"], set_=fresh, where=jobs.c.state == State.GIVEN_UP
        )
        row = fresh | {
            "delivery": job.delivery,
            "installation": job.installation,
            "repository": job.repository_id,
            "lane": job.lane,
            "sender": job.sender,
            "is_comment": job.comment is not None,
        }
        db.connection.execute(insert, row)

    @transaction
    def claim(self, db: Transaction, except_repositories: Collection[int] = ()) -> Claim | None:
        db.take_turn()
        now = db.now()
        is_due = jobs.c.due_at <= now
        is_waiting, is_running = jobs.c.state == State.WAITING, jobs.c.state == State.RUNNING
        db.run(
            jobs.update()
            .where(is_running, is_due)
            .values(state=State.WAITING, claim=None, deaths=jobs.c.deaths + 1)
        )
        is_ready = sa.and_(
            is_waiting,
            is_due,
            jobs.c.repository.not_in(except_repositories),
            jobs.c.lane.not_in(sa.select(jobs.c.lane).where(is_running).correlate(None)),
        )
        if (lane := next_lane(db, is_ready, is_running, now)) is None:
            return None
        claim = uuid.uuid4().hex
        taken = db.run(
            jobs.update()
            .where(is_waiting, jobs.c.lane == lane)
            .values(state=State.RUNNING, claim=claim, started_at=now, due_at=now + self.lease_s)
            .returning(*_RAW_COLUMNS)
        )
        if not (rows := sorted(taken, key=lambda it: it.id)):
            return None
        batch, newest = tuple(map(_job_in, rows)), rows[-1]
        return Claim(claim, batch, _faults_in(newest), newest.deaths, now - newest.created_at)

    @transaction
    def renew(self, db: Transaction, claim: Claim) -> None:
        if not db.run(_update(claim).values(due_at=db.now() + self.lease_s)).rowcount:
            raise LeaseLost

    @transaction
    def put_back(
        self, db: Transaction, claim: Claim, delay_s: float = 0, fault: TryLater | None = None
    ) -> None:
        faults = Counter(claim.faults) + Counter([type(fault).__name__] if fault else [])
        db.run(
            _update(claim).values(
                state=State.WAITING, claim=None, due_at=db.now() + delay_s, faults=faults, deaths=0
            )
        )

    @transaction
    def outlive(self, db: Transaction, claim: Claim) -> None:
        """Its holder lost the lease but lives, so the lapse was no death."""
        db.take_turn()
        deliveries = [job.delivery for job in claim.jobs]
        db.run(jobs.update().where(jobs.c.delivery.in_(deliveries)).values(deaths=0))

    @transaction
    def finish(self, db: Transaction, claim: Claim, state: State) -> None:
        db.run(_update(claim).values(state=state, claim=None, payload=""))

    @transaction
    def has(self, db: Transaction, delivery: str) -> bool:
        return bool(_count(db, jobs.c.delivery == delivery))

    @transaction
    def waiting_behind(self, db: Transaction, claim: Claim) -> int:
        return _count(db, jobs.c.lane == claim.newest.lane, jobs.c.state == State.WAITING)

    @transaction
    def comments_up_to(self, db: Transaction, job: Job, window_s: float) -> int:
        """How many comments with commands its sender has just made in its lane, with this one."""
        own = db.run(sa.select(jobs).where(jobs.c.delivery == job.delivery)).first()
        if own is None:
            raise LeaseLost
        return _count(
            db,
            jobs.c.lane == own.lane,
            jobs.c.sender == own.sender,
            jobs.c.is_comment,
            jobs.c.id <= own.id,
            jobs.c.created_at > own.created_at - window_s,
        )

    @transaction
    def backlog(self, db: Transaction) -> Backlog:
        """A job that is planned for later is not part of it."""
        now = db.now()
        is_open = UNFINISHED & (jobs.c.created_at <= now)
        query = sa.select(
            sa.func.count().filter(jobs.c.state == State.WAITING),
            sa.func.count().filter(jobs.c.state == State.RUNNING),
            sa.func.min(jobs.c.created_at),
        )
        waiting, running, oldest = db.connection.execute(query.where(is_open)).one()
        return Backlog(waiting, running, now - oldest if oldest else 0)


def _job_in(row: sa.Row[Any]) -> Job:
    """Of a damaged job, the other columns still tell what is to be reviewed."""
    try:
        return msgspec.json.decode(row.payload, type=Job)
    except msgspec.DecodeError:
        log.error("a stored job is damaged", extra={"delivery": row.delivery})
    subject = row.lane.rpartition("/")[2]
    is_pull = subject.isdecimal() and len(subject) < _COMMIT_ID_CHARS
    return Job(
        delivery=row.delivery,
        installation=row.installation,
        repository_id=row.repository,
        repository="",
        default_branch="",
        sender=row.sender,
        number=int(subject) if is_pull else None,
        head_sha=None if is_pull else subject,
        is_forced=True,
    )


def _faults_in(row: sa.Row[Any]) -> dict[str, int]:
    try:
        return msgspec.json.decode(row.faults, type=dict[str, int])
    except msgspec.DecodeError:
        return {}


def _update(claim: Claim) -> sa.Update:
    return jobs.update().where(jobs.c.claim == claim.id)


def _count(db: Transaction, *conditions: sa.ColumnElement[bool]) -> int:
    return int(db.run(sa.select(sa.func.count(jobs.c.id)).where(*conditions)).scalar_one())
