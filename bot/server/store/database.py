"""The connection, and the little in which SQLite and PostgreSQL differ."""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, InternalError, OperationalError
from tenacity import retry, retry_if_exception_message, stop_after_delay, wait_random

from bot.server.store.schema import NewerSchema, migrate

P = ParamSpec("P")
R = TypeVar("R")
S = TypeVar("S", bound="Store")


class DatabaseDown(OSError):
    """The message names the cause, and holds neither the address's password nor any data."""


@dataclass(frozen=True)
class _Engine:
    driver: str
    schema: str | None
    connections: int
    connect_args: dict[str, Any]
    on_connect: tuple[str, ...]
    begin: str | None
    take_turn: str | None
    clock: str
    insert: Callable[[sa.Table], Any]


_SQLITE = _Engine(
    driver="sqlite",
    schema=None,
    # Writers on one file back off from each other for seconds, so they stand in line here.
    connections=1,
    connect_args={"isolation_level": None, "timeout": 5},
    on_connect=("PRAGMA journal_mode=WAL", "PRAGMA synchronous=FULL", "PRAGMA secure_delete=ON"),
    begin="BEGIN IMMEDIATE",
    take_turn=None,
    clock="SELECT (julianday('now') - 2440587.5) * 86400",
    insert=sqlite.insert,
)
_POSTGRESQL = _Engine(
    driver="postgresql+psycopg",
    schema="wedgewatch",
    connections=4,
    connect_args={"connect_timeout": 5, "tcp_user_timeout": 10_000, "keepalives_idle": 10},
    on_connect=(),
    begin=None,
    # The time limit frees the lock from a replica that freezes while it holds it.
    take_turn="SELECT set_config('idle_in_transaction_session_timeout', '5s', true),"
    " pg_advisory_xact_lock(hashtext('wedgewatch'))",
    clock="SELECT extract(epoch FROM clock_timestamp())::float8",
    insert=postgresql.insert,
)
_ENGINES = {"sqlite": _SQLITE, "postgres": _POSTGRESQL, "postgresql": _POSTGRESQL}


@dataclass(frozen=True)
class Transaction:
    connection: sa.Connection
    _engine: _Engine

    def run(self, statement: sa.Executable) -> sa.CursorResult[Any]:
        return self.connection.execute(statement)

    def now(self) -> float:
        """The database's clock, on which all replicas agree."""
        return float(self.run(sa.text(self._engine.clock)).scalar_one())

    def take_turn(self) -> None:
        """Wait until no other transaction that called this is open."""
        if self._engine.take_turn:
            self.run(sa.text(self._engine.take_turn))

    def insert(self, table: sa.Table) -> Any:
        """One that offers `on_conflict_do_nothing` and `on_conflict_do_update`."""
        return self._engine.insert(table)


class Database:
    def __init__(self, address: str) -> None:
        try:
            url = sa.make_url(address)
            self._engine = engine = _ENGINES[url.get_backend_name()]
        except (ArgumentError, KeyError, ValueError):
            raise DatabaseDown("its address must start with postgresql:// or sqlite:///") from None
        if engine is _SQLITE and url.database in (None, "", ":memory:"):
            raise DatabaseDown("its address names no file")
        # The rest of the password would be taken for the host, and shown as that.
        if "@" in (url.host or ""):
            raise DatabaseDown("the password in its address must be percent-encoded")
        self._file = Path(url.database or "") if engine is _SQLITE else None
        self._pool = sa.create_engine(
            url.set(drivername=engine.driver),
            connect_args=engine.connect_args,
            pool_size=engine.connections,
            pool_pre_ping=True,
            hide_parameters=True,
            execution_options={"schema_translate_map": {None: engine.schema}},
        )
        sa.event.listen(self._pool, "connect", self._prepare)
        self._threads = ThreadPoolExecutor(engine.connections, "database")

    @property
    def local_bytes(self) -> int:
        files = self._file.parent.glob(f"{self._file.name}*") if self._file else ()
        return sum(it.stat().st_size for it in files)

    async def transact(self, work: Callable[[Transaction], R]) -> R:
        return await asyncio.wrap_future(self._threads.submit(self._transact, work))

    def close(self) -> None:
        self._threads.shutdown(cancel_futures=True)
        self._pool.dispose()

    # SQLite does not wait for its lock when two connections turn a new file to WAL at once.
    @retry(
        retry=retry_if_exception_message(message="database is locked"),
        wait=wait_random(0.01, 0.1),
        stop=stop_after_delay(5),
        reraise=True,
    )
    def _prepare(self, connection: Any, _: object) -> None:
        for statement in self._engine.on_connect:
            connection.execute(statement)

    def _transact(self, work: Callable[[Transaction], R]) -> R:
        try:
            with self._pool.begin() as connection:
                if self._engine.begin:
                    connection.exec_driver_sql(self._engine.begin)
                return work(Transaction(connection, self._engine))
        except DBAPIError as error:
            if isinstance(error, InternalError):
                # After a failover, the pool's connections lead to a server that is read-only.
                self._pool.dispose()
            if isinstance(error, OperationalError | InternalError) or error.connection_invalidated:
                raise DatabaseDown(_cause(error)) from None
            raise


class Store:
    def __init__(self, database: Database) -> None:
        self.database = database


def transaction(
    method: Callable[Concatenate[S, Transaction, P], R],
) -> Callable[Concatenate[S, P], Coroutine[Any, Any, R]]:
    """Makes a Store's method one transaction, which runs off the event loop."""

    @wraps(method)
    async def run(store: S, /, *args: P.args, **kwargs: P.kwargs) -> R:
        return await store.database.transact(lambda db: method(store, db, *args, **kwargs))

    return run


@asynccontextmanager
async def open_database(address: str) -> AsyncIterator[Database]:
    """With its tables made, or brought up to date."""
    database = None
    try:
        try:
            database = Database(address)
            await database.transact(_migrate)
        except (DatabaseDown, DBAPIError, NewerSchema) as error:
            raise DatabaseDown(f"the job database cannot be opened: {_cause(error)}") from None
        yield database
    finally:
        if database:
            await asyncio.to_thread(database.close)


def _migrate(db: Transaction) -> None:
    db.take_turn()
    migrate(db.connection)


def _cause(error: Exception) -> str:
    return str(error.orig if isinstance(error, DBAPIError) else error).partition("\n")[0]
