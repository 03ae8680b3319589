"""GitHub's manifest flow: from the form's answers to stored credentials."""

import hashlib
import secrets
import shutil
import time
from pathlib import Path

import aiohttp
import msgspec
from gidgethub import BadRequest, GitHubException

from bot.github.client import Client, TryLater
from bot.server.setup.answers import Answers
from bot.server.setup.settings import Settings
from bot.server.setup.stored import credentials_file, credentials_text, write_privately

# Longer than GitHub's hour, so that whoever comes back late is told what happened.
_STATE_LIFE_S = 24 * 3600


class RegisteredApp(msgspec.Struct):
    id: int
    name: str
    html_url: str
    pem: str
    webhook_secret: str | None

    @property
    def install_url(self) -> str:
        return f"{self.html_url}/installations/new"


class CodeRefused(Exception):
    """GitHub does not know the code: it is over an hour old, or was used."""


class NoAnswer(Exception):
    """The code may still be good. Says why, as a clause."""


class NotStored(Exception):
    def __init__(self, reason: str, text: str) -> None:
        super().__init__(reason)
        self.text = text
        """What the file should hold."""


class Registration:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        # On disk, so that a restart while the browser is at GitHub does not strand the new App.
        self._begun = settings.data_dir / "setup"
        self._unstored: dict[str, RegisteredApp] = {}
        self.finished: RegisteredApp | None = None
        settings.data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._begun.mkdir(exist_ok=True, mode=0o700)

    def begin(self, answers: Answers) -> str:
        """Returns the `state` that GitHub hands back. A full disk shows before there is a key."""
        state = secrets.token_urlsafe()
        write_privately(self._file_for(state), answers.model_dump_json())
        return state

    def answers_for(self, state: str) -> Answers | None:
        file = self._file_for(state)
        if not file.exists() or time.time() - file.stat().st_mtime > _STATE_LIFE_S:
            return None
        return Answers.model_validate_json(file.read_bytes())

    async def finish(self, answers: Answers, code: str) -> RegisteredApp:
        """After a failure it can be called again, although GitHub converts a code only once."""
        settings = answers.applied_to(self._settings)
        if code not in self._unstored:
            self._unstored[code] = await _convert(settings.api_url, code)
        app = self._unstored[code]
        text = credentials_text(
            {
                "app_id": app.id,
                "private_key": app.pem,
                "webhook_secret": app.webhook_secret or "",
                "github_url": settings.web_url,
                "github_api_url": settings.api_url,
                # Hosts from the environment must go when the operator removes them there.
                "chart_hosts": "" if settings.chart_hosts else answers.chart_hosts,
            }
        )
        try:
            write_privately(credentials_file(settings), text)
        except OSError as error:
            raise NotStored(str(error.strerror), text) from None
        self.finished = app
        shutil.rmtree(self._begun, ignore_errors=True)
        return app

    def _file_for(self, state: str) -> Path:
        return self._begun / hashlib.sha256(state.encode(errors="replace")).hexdigest()


async def _convert(api_url: str, code: str) -> RegisteredApp:
    async with aiohttp.ClientSession() as session:
        client = Client(session, base_url=api_url)
        try:
            created = await client.post(
                "/app-manifests/{code}/conversions", {"code": code}, data=b""
            )
            return msgspec.convert(created, RegisteredApp)
        except TryLater as fault:
            raise NoAnswer(str(fault)) from None
        except BadRequest as error:
            if error.status_code == 404:
                raise CodeRefused from None
            raise NoAnswer(f"{api_url} answered {error.status_code.value}") from None
        except (GitHubException, ValueError):
            raise NoAnswer(f"{api_url} did not answer as GitHub's API does") from None
