"""Who let what past the gate. It is kept here, since any writer can edit a comment on GitHub."""

import sqlalchemy as sa

from bot.github.verdict import Override
from bot.server.job import Job
from bot.server.store.database import Store, Transaction, transaction
from bot.server.store.schema import overrides


class Overrides(Store):
    @transaction
    def add(self, db: Transaction, job: Job, comment_id: int, override: Override) -> None:
        insert = db.insert(overrides).values(
            installation=job.installation,
            repository=job.repository_id,
            number=job.number,
            comment=comment_id,
            login=override.user,
            reason=override.reason,
            blockers=sorted(override.keys),
            created_at=db.now(),
        )
        db.run(insert.on_conflict_do_nothing())

    @transaction
    def by_comment(self, db: Transaction, repository: int, number: int) -> dict[int, Override]:
        """A pull request's overrides, oldest first."""
        query = sa.select(overrides).filter_by(repository=repository, number=number)
        return {
            it.comment: Override(it.login, it.reason, frozenset(it.blockers))
            for it in db.run(query.order_by(overrides.c.id))
        }
