"""Checks the data folder and the job database."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import sqlalchemy
from sqlalchemy.exc import ArgumentError, DBAPIError

from bot.server.config import PREFIX, Config
from bot.server.doctor.diagnosis import Diagnosis, failed, ok

_CONNECT_TIMEOUT_S = 10
_URL_FORM = (
    f"Give {PREFIX}DATABASE_URL the form postgresql://USER:PASSWORD@HOST/DATABASE, with the "
    "password percent-encoded, or unset it for SQLite."
)
_POSTGRESQL_FACTS = """
    SELECT current_setting('server_version'),
           current_setting('transaction_read_only')::boolean,
           has_database_privilege(current_database(), 'CREATE')
           OR coalesce(has_schema_privilege(to_regnamespace('dbos'), 'CREATE'), false)
"""


def check_data_folder(config: Config) -> Diagnosis:
    folder = config.data_dir.absolute()
    # The server makes the folder if it is missing.
    nearest = next(it for it in (folder, *folder.parents) if it.exists())
    if not _is_writable_folder(nearest):
        remedy = f"Set {PREFIX}DATA_DIR to a folder that the server's user owns."
        return failed("data folder", f"{folder} cannot be written.", remedy)
    free_mb = shutil.disk_usage(nearest).free // 2**20
    return ok("data folder", f"{folder}, with {free_mb:,} MB free.")


def check_database(config: Config) -> Diagnosis:
    if not config.database_url:
        return _check_sqlite(config.data_dir.absolute() / "jobs.sqlite")
    try:
        url = sqlalchemy.make_url(config.database_url.get_secret_value())
    except (ArgumentError, ValueError):
        url = None
    # After a bare @ in the password, the rest of it would be shown as the host.
    if not (url and url.database) or "@" in (url.host or ""):
        return failed("database", "Its address is malformed.", _URL_FORM)
    if url.get_backend_name() == "sqlite":
        file = Path(url.database).absolute()
        if not _is_writable_folder(file.parent):
            remedy = "Make that folder, and give it to the server's user."
            return failed("database", f"{file.parent} cannot be written.", remedy)
        return _check_sqlite(file)
    if url.get_backend_name() not in ("postgresql", "postgres"):
        return failed("database", "It is neither PostgreSQL nor SQLite.", _URL_FORM)
    return _check_postgresql(url)


def _is_writable_folder(path: Path) -> bool:
    return path.is_dir() and os.access(path, os.W_OK | os.X_OK)


def _check_sqlite(file: Path) -> Diagnosis:
    if not os.access(file, os.F_OK):
        return ok("database", f"SQLite. The server will create {file}.")
    if not os.access(file, os.R_OK | os.W_OK):
        return failed("database", f"{file} cannot be written.", "Give it to the server's user.")
    try:
        with closing(sqlite3.connect(file)) as database:
            (verdict,) = database.execute("PRAGMA quick_check(1)").fetchone()
    except sqlite3.OperationalError as error:
        return failed("database", f"{file}: {error}.", "Keep it on a local disk that has room.")
    except sqlite3.DatabaseError as error:
        verdict = str(error)
    if verdict == "ok":
        return ok("database", f"SQLite, in {file}.")
    return failed(
        "database",
        f"{file} is damaged: {verdict}.",
        f"Stop the server, move {file.name}* aside, and start it. Then comment /recheck on the "
        "pull requests that wait for their check.",
    )


def _check_postgresql(url: sqlalchemy.URL) -> Diagnosis:
    engine = sqlalchemy.create_engine(
        url.set(drivername="postgresql+psycopg"),
        poolclass=sqlalchemy.NullPool,
        connect_args={"connect_timeout": _CONNECT_TIMEOUT_S},
    )
    try:
        with engine.connect() as connection:
            version, is_read_only, may_create = connection.exec_driver_sql(_POSTGRESQL_FACTS).one()
    except DBAPIError as error:
        remedy = f"Check {PREFIX}DATABASE_URL, and that the database exists and admits this user."
        return failed("database", str(error.orig).partition("\n")[0], remedy)
    if is_read_only:
        remedy = f"Point {PREFIX}DATABASE_URL at the primary."
        return failed("database", f"{url.database} is read-only.", remedy)
    if not may_create:
        remedy = f'Run `GRANT CREATE ON DATABASE "{url.database}" TO "{url.username}"`.'
        return failed(
            "database", f"The server could not make its tables in {url.database}.", remedy
        )
    return ok("database", f"PostgreSQL {version}, database {url.database}.")
