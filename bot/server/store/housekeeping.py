"""Deletes what is old or uninstalled, and remembers how far deliveries have been caught up."""

from contextlib import suppress
from datetime import timedelta

import msgspec
import sqlalchemy as sa

from bot.server.job import Removal
from bot.server.store.database import Store, Transaction, transaction
from bot.server.store.queue import UNFINISHED
from bot.server.store.schema import jobs, overrides, removals, runs, server

REDELIVERY_WINDOW = timedelta(days=3)
"""How long GitHub can repeat a delivery, and so how long a finished job is of use."""

_KEEP_RECORDS = timedelta(days=90)


class Housekeeping(Store):
    @transaction
    def remove(self, db: Transaction, removal: Removal) -> None:
        """Delete its rows, and leave word for each replica to delete its files."""
        payload = msgspec.json.encode(removal).decode()
        note = db.insert(removals).values(
            delivery=removal.delivery, payload=payload, created_at=db.now()
        )
        if not db.run(note.on_conflict_do_nothing().returning(removals.c.delivery)).first():
            return
        for table in (jobs, runs, overrides):
            delete = table.delete().filter_by(installation=removal.installation)
            if removal.repository_ids is not None:
                delete = delete.where(table.c.repository.in_(removal.repository_ids))
                # The repository may be back already, and then its new jobs must not be lost.
                delete = delete.where(~UNFINISHED) if table is jobs else delete
            db.run(delete)

    @transaction
    def removals(self, db: Transaction) -> set[Removal]:
        found = set()
        for payload in db.run(sa.select(removals.c.payload)).scalars():
            # A damaged note must not stop the upkeep. Unused folders go after a month anyway.
            with suppress(msgspec.DecodeError):
                found.add(msgspec.json.decode(payload, type=Removal))
        return found

    @transaction
    def prune(self, db: Transaction, max_finished_jobs: int) -> None:
        db.take_turn()
        now = db.now()
        newest_first = sa.select(jobs.c.id).where(~UNFINISHED).order_by(jobs.c.id.desc())
        last_surplus = db.run(newest_first.offset(max_finished_jobs).limit(1)).scalar() or 0
        is_old = jobs.c.started_at < now - REDELIVERY_WINDOW.total_seconds()
        db.run(jobs.delete().where(~UNFINISHED, is_old | (jobs.c.id <= last_surplus)))
        for table in (runs, overrides, removals):
            db.run(table.delete().where(table.c.created_at < now - _KEEP_RECORDS.total_seconds()))

    @transaction
    def caught_up_to(self, db: Transaction) -> float | None:
        return db.run(sa.select(server.c.caught_up_to)).scalar()

    @transaction
    def note_caught_up_to(self, db: Transaction, time: float) -> None:
        db.run(server.update().values(caught_up_to=time))
