"""Who let what past the gate. It is kept here, since any writer can edit a comment on GitHub."""

from collections.abc import Collection

import sqlalchemy as sa

from bot.github.verdict import Override
from bot.server.job import Job
from bot.server.store.database import Store, Transaction, transaction
from bot.server.store.schema import overrides, runs


class Overrides(Store):
    """One that has no keys is a withdrawal, or was withdrawn."""

    @transaction
    def add(self, db: Transaction, job: Job, comment_id: int, override: Override) -> None:
        _insert(db, job, comment_id, override)

    @transaction
    def withdraw(self, db: Transaction, job: Job, comment_id: int) -> None:
        """Its own row stops an earlier override that is delivered later. Comment ids only grow."""
        _insert(db, job, comment_id, Override(job.sender, "", frozenset()))
        given = overrides.update().filter_by(repository=job.repository_id, number=job.number)
        db.run(given.where(overrides.c.comment <= comment_id).values(blockers=[]))

    @transaction
    def replace_keys(
        self, db: Transaction, repository: int, number: int, comment: int, keys: Collection[str]
    ) -> None:
        """Unless it has been withdrawn meanwhile."""
        row = overrides.update().filter_by(repository=repository, number=number, comment=comment)
        stands = sa.cast(overrides.c.blockers, sa.Text) != "[]"
        db.run(row.where(stands).values(blockers=sorted(keys)))

    @transaction
    def head_given_for(
        self, db: Transaction, repository: int, number: int, comment: int
    ) -> str | None:
        """The commit whose verdict was the last to show what the override covers."""
        own = overrides.select().filter_by(repository=repository, number=number, comment=comment)
        if (override := db.run(own).first()) is None:
            return None
        shown = runs.select().filter_by(repository=repository, subject=str(number))
        earlier = shown.where(runs.c.shown_at <= override.created_at).order_by(runs.c.id.desc())
        keys = set(override.blockers)
        return next((run.head for run in db.run(earlier).all() if keys & run.blockers.keys()), None)

    @transaction
    def by_comment(self, db: Transaction, repository: int, number: int) -> dict[int, Override]:
        """A pull request's overrides, oldest first."""
        query = sa.select(overrides).filter_by(repository=repository, number=number)
        return {
            it.comment: Override(it.login, it.reason, frozenset(it.blockers))
            for it in db.run(query.order_by(overrides.c.id))
        }


def _insert(db: Transaction, job: Job, comment_id: int, override: Override) -> None:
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
