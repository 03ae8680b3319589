"""GitHub's manifest flow: from the form's answers to stored credentials."""

import secrets

import msgspec
from gidgethub import BadRequest, GitHubException

from bot.github.client import Client, TryLater, open_session
from bot.server.setup.answers import Answers
from bot.server.setup.settings import Settings
from bot.server.setup.states import FinishedApp, States
from bot.server.setup.stored import credentials_file, credentials_text, write_privately


class _Created(msgspec.Struct):
    id: int
    name: str
    html_url: str
    pem: str
    webhook_secret: str | None = None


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
        self._unstored: dict[str, tuple[_Created, bool]] = {}
        self.states = States(settings)
        self.finished: FinishedApp | None = None
        settings.data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)

    async def finish(self, state: str, answers: Answers, code: str) -> FinishedApp:
        """After a failure it can be called again, although GitHub converts a code only once."""
        settings = answers.applied_to(self._settings)
        if code not in self._unstored:
            app = await _convert(settings.api_url, code)
            self._unstored[code] = app, await _ensure_secret(settings.api_url, app)
        app, has_secret = self._unstored[code]
        text = credentials_text(
            {
                "app_id": app.id,
                "private_key": app.pem,
                "webhook_secret": app.webhook_secret,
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
        self.finished = FinishedApp(app.id, app.name, app.html_url, lacks_secret=not has_secret)
        self.states.finish(state, self.finished)
        return self.finished


async def _ensure_secret(api_url: str, app: _Created) -> bool:
    """Where GitHub made no webhook secret, make one. Returns whether GitHub has it."""
    if (app.webhook_secret or "").strip():
        return True
    app.webhook_secret = secrets.token_hex()
    async with open_session() as session:
        client = Client(session, base_url=api_url, app_id=str(app.id), private_key=app.pem)
        try:
            await client.patch("/app/hook/config", data={"secret": app.webhook_secret})
        except (TryLater, GitHubException):
            return False
    return True


async def _convert(api_url: str, code: str) -> _Created:
    async with open_session() as session:
        client = Client(session, base_url=api_url)
        try:
            created = await client.post(
                "/app-manifests/{code}/conversions", {"code": code}, data=b""
            )
            return msgspec.convert(created, _Created)
        except TryLater as fault:
            raise NoAnswer(str(fault)) from None
        except BadRequest as error:
            if error.status_code == 404:
                raise CodeRefused from None
            raise NoAnswer(f"{api_url} answered {error.status_code.value}") from None
        except (GitHubException, ValueError):
            raise NoAnswer(f"{api_url} did not answer as GitHub's API does") from None
