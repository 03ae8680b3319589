"""The tables, and how a database of an earlier release gets them. Times are Unix seconds."""

from collections.abc import Callable
from typing import Any

import sqlalchemy as sa

MIGRATIONS: list[Callable[[sa.Connection], object]] = []
"""Step n takes a database from version n to n + 1. A change to the tables appends one."""

_tables = sa.MetaData()


class NewerSchema(Exception):
    pass


def _column(name: str, sort: Any, default: object = None) -> sa.Column[Any]:
    return sa.Column(name, sort, nullable=False, default=default)


def _repository_table(name: str, *parts: sa.schema.SchemaItem) -> sa.Table:
    # SQLite numbers rows by itself only for a key of the type INTEGER.
    key = sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True)
    return sa.Table(
        name,
        _tables,
        key,
        _column("installation", sa.BigInteger),
        _column("repository", sa.BigInteger),
        _column("created_at", sa.Double),
        *parts,
    )


server = sa.Table(
    "server",
    _tables,
    _column("schema_version", sa.Integer),
    sa.Column("caught_up_to", sa.Double),
)
jobs = _repository_table(
    "jobs",
    sa.Column("delivery", sa.Text, nullable=False, unique=True),
    _column("lane", sa.Text),
    _column("sender", sa.Text),
    _column("is_comment", sa.Boolean),
    _column("payload", sa.Text),
    _column("state", sa.Text),
    _column("faults", sa.JSON),
    _column("deaths", sa.Integer),
    # When a waiting job may start, or when a running job's lease ends.
    _column("due_at", sa.Double),
    sa.Column("claim", sa.Text, index=True),
    sa.Column("started_at", sa.Double, index=True),
    sa.Index("jobs_by_state", "state", "due_at"),
    sa.Index("jobs_by_lane", "lane"),
)
runs = _repository_table(
    "runs",
    _column("subject", sa.Text),
    _column("head", sa.Text),
    _column("state", sa.Text),
    _column("blockers", sa.JSON, default={}),
    _column("failure", sa.Text, default=""),
    sa.Column("shown_at", sa.Double),
    sa.Index("runs_by_subject", "repository", "subject"),
    sa.Index("runs_by_head", "repository", "head"),
)
overrides = _repository_table(
    "overrides",
    _column("number", sa.BigInteger),
    _column("comment", sa.BigInteger),
    _column("login", sa.Text),
    _column("reason", sa.Text),
    _column("blockers", sa.JSON),
    sa.UniqueConstraint("repository", "number", "comment"),
)
removals = sa.Table(
    "removals",
    _tables,
    sa.Column("delivery", sa.Text, primary_key=True),
    _column("payload", sa.Text),
    _column("created_at", sa.Double),
)


def migrate(connection: sa.Connection) -> None:
    current = len(MIGRATIONS) + 1
    inspector, schema = sa.inspect(connection), connection.schema_for_object(server)
    if schema and not inspector.has_schema(schema):
        connection.execute(sa.schema.CreateSchema(schema))
    if not inspector.has_table(server.name, schema):
        _tables.create_all(connection)
        connection.execute(server.insert().values(schema_version=current))
    stored = connection.execute(sa.select(server.c.schema_version)).scalar_one()
    if stored > current:
        raise NewerSchema(f"its schema is version {stored}, and this release knows {current}")
    for step in MIGRATIONS[stored - 1 :]:
        step(connection)
    connection.execute(server.update().values(schema_version=current))
