"""Checks the data folder and the job database."""

import asyncio
import os
import shutil
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from bot.server.config import PREFIX, Config
from bot.server.doctor.diagnosis import Diagnosis, failed, ok, warning
from bot.server.store.database import Database, DatabaseDown, Transaction
from bot.server.store.schema import NewerSchema, migrate


class _Damaged(Exception):
    pass


def check_data_folder(config: Config) -> Diagnosis:
    folder = config.data_dir.absolute()
    # The server makes the folder if it is missing.
    nearest = next(it for it in (folder, *folder.parents) if it.exists())
    if not _is_writable_folder(nearest):
        remedy = f"Set {PREFIX}DATA_DIR to a folder that the server's user owns."
        return failed("data folder", f"{folder} cannot be written.", remedy)
    total_mb, _, free_mb = (it // 2**20 for it in shutil.disk_usage(nearest))
    text = f"{folder}, with {free_mb:,} of {total_mb:,} MB free."
    if total_mb < config.disk_budget_mb:
        remedy = f"Use a larger disk, or lower {PREFIX}DISK_BUDGET_MB from {config.disk_budget_mb}."
        return warning("data folder", text, remedy)
    if free_mb < config.fetch_limit_mb:
        remedy = f"Make room: one fetch may take {config.fetch_limit_mb} MB."
        return warning("data folder", text, remedy)
    return ok("data folder", text)


def check_database(config: Config) -> Diagnosis:
    try:
        database = Database(config.database)
    except DatabaseDown as error:
        remedy = "Use the form postgresql://USER:PASSWORD@HOST/DATABASE, or unset it for SQLite."
        return failed("database", f"{PREFIX}DATABASE_URL: {error}.", remedy)
    url = sa.make_url(config.database)
    with closing(database):
        try:
            if url.get_backend_name() == "sqlite":
                return _check_sqlite(database, Path(str(url.database)).absolute(), config)
            return _check_postgresql(database, url)
        except NewerSchema as error:
            remedy = "Run the release that upgraded it, or a later one."
            return failed("database", f"It is too new: {error}.", remedy)


def _is_writable_folder(path: Path) -> bool:
    return path.is_dir() and os.access(path, os.W_OK | os.X_OK)


def _check_sqlite(database: Database, file: Path, config: Config) -> Diagnosis:
    if not os.access(file, os.F_OK):
        if config.database_url and not _is_writable_folder(file.parent):
            remedy = "Make that folder, and give it to the server's user."
            return failed("database", f"{file.parent} cannot be written.", remedy)
        return ok("database", f"SQLite. The server will create {file}.")
    try:
        version = asyncio.run(database.transact(_rehearse_sqlite))
    except DatabaseDown as error:
        remedy = "Give it to the server's user, on a local disk that has room."
        return failed("database", f"{file}: {error}.", remedy)
    except (DBAPIError, _Damaged):
        return failed(
            "database",
            f"{file} is damaged.",
            f"Stop the server, move {file.name}* aside, and start it. Then comment /recheck on the "
            "pull requests that wait for their check, and repeat any overrides.",
        )
    return ok("database", f"SQLite {version}, in {file}.")


def _check_postgresql(database: Database, url: sa.URL) -> Diagnosis:
    try:
        version = asyncio.run(database.transact(_rehearse))
    except DatabaseDown as error:
        remedy = f"Check that {PREFIX}DATABASE_URL names a primary, which admits this user."
        return failed("database", str(error), remedy)
    except DBAPIError as error:
        remedy = "Connect to the primary, as a user that owns the database."
        return failed("database", str(error.orig).partition("\n")[0], remedy)
    return ok("database", f"PostgreSQL {version}, database {url.database}.")


def _rehearse_sqlite(db: Transaction) -> str:
    if db.run(sa.text("PRAGMA quick_check(1)")).scalar() != "ok":
        raise _Damaged
    return _rehearse(db)


def _rehearse(db: Transaction) -> str:
    """Does what a starting server does, and undoes it. Returns the engine's version."""
    db.take_turn()
    migrate(db.connection)
    db.connection.rollback()
    return ".".join(map(str, db.connection.dialect.server_version_info or ()))
