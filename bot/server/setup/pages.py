"""The set-up pages."""

import asyncio
import secrets
from collections.abc import Callable, Mapping
from http import HTTPStatus

from aiohttp import web
from pydantic import ValidationError
from yarl import URL

from bot.server.setup.answers import Answers, complaints, fixed_answers, is_private
from bot.server.setup.last_page import PATH, last_page
from bot.server.setup.manifest import manifest_for
from bot.server.setup.registration import CodeRefused, NoAnswer, NotStored, Registration
from bot.server.setup.rendering import page
from bot.server.setup.settings import Settings


class Pages:
    def __init__(
        self, settings: Settings, registration: Registration, on_finish: Callable[[], object]
    ) -> None:
        self.token = secrets.token_urlsafe()
        self._settings = settings
        self._registration = registration
        self._on_finish = on_finish
        self._fixed = fixed_answers(settings)
        self._typed: dict[str, str] = {}
        self._finishing = asyncio.Lock()

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/", self._no_link),
            web.get("/setup", self._ask),
            web.post("/setup", self._confirm),
            web.get(PATH, self._finish, allow_head=False),
        ]

    async def _no_link(self, _: web.Request) -> web.Response:
        return self._page("no_link", HTTPStatus.FORBIDDEN)

    async def _ask(self, request: web.Request) -> web.Response:
        if not self._admits(request):
            return await self._no_link(request)
        # Whatever ends TLS in front of this server, the scheme seen here is http.
        guess = "" if is_private(request.url.host or "") else f"https://{request.host}"
        defaults = {"github_url": self._settings.web_url, "public_url": guess}
        return self._form(defaults | self._typed, {})

    async def _confirm(self, request: web.Request) -> web.Response:
        if not self._admits(request):
            return await self._no_link(request)
        form = await request.post()
        self._typed = {name: str(form.get(name, "")) for name in Answers.model_fields}
        try:
            answers = Answers(**self._typed | self._fixed)
            state = self._registration.states.begin(answers)
        except ValidationError as error:
            return self._form(self._typed, complaints(error))
        except OSError as error:
            return self._page("unwritable", HTTPStatus.INSUFFICIENT_STORAGE, reason=error.strerror)
        # Only the browser knows by which tunnel or proxy it came.
        seen = URL(request.headers.get("referer", ""))
        here = seen if seen.path.endswith(request.path) else request.url
        manifest = manifest_for(
            answers.public_url,
            redirect_url=str(here / "registered"),
            name_suffix=answers.organisation or secrets.token_hex(3),
        )
        return self._page(
            "confirm", answers=answers, manifest=manifest, state=state, token=self.token
        )

    async def _finish(self, request: web.Request) -> web.Response:
        registration = self._registration
        code, state = request.query.get("code"), request.query.get("state", "")
        if registration.finished and (app := registration.states.finished(state)):
            return last_page(self._settings, app)
        answers = registration.states.answers(state)
        if not (answers and code):
            return await self._no_link(request)
        try:
            # A reload while GitHub is slow must not spend the code twice.
            async with self._finishing:
                app = registration.finished or await registration.finish(state, answers, code)
        except NoAnswer as fault:
            return self._page("no_answer", HTTPStatus.SERVICE_UNAVAILABLE, reason=fault)
        except CodeRefused:
            apps_url = answers.registration_url.removesuffix("/new")
            return self._page("code_refused", HTTPStatus.GONE, apps_url=apps_url, token=self.token)
        except NotStored as fault:
            status = HTTPStatus.INSUFFICIENT_STORAGE
            return self._page("not_stored", status, reason=fault, text=fault.text)
        self._on_finish()
        return last_page(self._settings, app)

    def _admits(self, request: web.Request) -> bool:
        given = request.query.get("token", "").encode(errors="replace")
        return secrets.compare_digest(given, self.token.encode())

    def _form(self, values: Mapping[str, str], errors: Mapping[str, str]) -> web.Response:
        status = HTTPStatus.UNPROCESSABLE_ENTITY if errors else HTTPStatus.OK
        values = {**values, **self._fixed}
        return self._page("form", status, values=values, errors=errors, fixed=self._fixed)

    def _page(self, name: str, status: int = HTTPStatus.OK, **values: object) -> web.Response:
        return page(self._settings, name, status, **values)
