"""Runs every check. One that fails stops only those that depend on it."""

import asyncio
import shlex
import stat
from collections.abc import Iterator

from bot.server.config import PREFIX, ConfigError, load_config
from bot.server.doctor.diagnosis import Diagnosis, Status, failed, warning
from bot.server.doctor.github import check_github
from bot.server.doctor.storage import check_data_folder, check_database
from bot.server.doctor.tools import check_git, check_renderers, check_rules, check_sandbox
from bot.server.setup.settings import Settings
from bot.server.setup.stored import credentials_file, load_settings


def checkup() -> Iterator[Diagnosis]:
    try:
        settings = load_settings()
    except ConfigError as error:
        yield failed("settings", f"{error}.", "Mend that, and run this again as the server's user.")
        return
    git = check_git()
    yield from _check_app(settings, has_git=git.status is not Status.FAILED)
    yield check_data_folder(settings)
    yield check_database(settings)
    yield git
    yield from check_renderers()
    yield check_sandbox(settings)
    yield check_rules()


def _check_app(settings: Settings, has_git: bool) -> Iterator[Diagnosis]:
    if not settings.names_an_app:
        yield failed(
            "credentials",
            f"There are none in the environment or in {credentials_file(settings)}.",
            "Run `wedgewatch serve`, and open the link that it prints. If the server is set up "
            f"already, run this as its user and with its {PREFIX} variables.",
        )
        return
    try:
        config = load_config()
    except ConfigError as error:
        remedy = "The App's settings on GitHub show its id, and can give it a new key or secret."
        yield failed("credentials", f"{error}.", remedy)
        return
    # Secret stores often grant their mounted files to a group.
    for file in (credentials_file(config), config.private_key_file):
        if file and file.exists() and file.stat().st_mode & stat.S_IROTH:
            remedy = f"Run `chmod 600 {shlex.quote(str(file))}`."
            yield warning("credentials", f"Every user may read {file}.", remedy)
    yield from asyncio.run(check_github(config, has_git))
