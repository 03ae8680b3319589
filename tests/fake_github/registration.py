"""GitHub's side of setting an App up: the manifest flow's pages, and what is registered."""

import json
import secrets
from contextlib import asynccontextmanager
from html import escape

from aiohttp import web
from aiohttp.test_utils import TestServer
from yarl import URL

from tests.fake_github import git_http, rest, state
from tests.fake_github.operations import Refusal
from tests.fake_github.spec import SPEC, conforming

PERSON = "octocat"
_MANIFEST_KEYS = {
    *("name", "url", "description", "public", "hook_attributes", "default_permissions"),
    *("default_events", "redirect_url", "callback_urls", "setup_url", "setup_on_update"),
    "request_oauth_on_install",
}
_PERMISSION_FOR_EVENT = {
    "check_run": "checks",
    "check_suite": "checks",
    "issue_comment": "issues",
    "merge_group": "merge_queues",
    "pull_request": "pull_requests",
}


class Registrar:
    """The fake under a second address, at which its App is still to be registered."""

    def __init__(self, hub):
        self.hub = hub
        self.url = ""
        self.manifest = None
        self.codes = set()
        self.installations = []
        self.gives_secret = True

    @asynccontextmanager
    async def serving(self, tls=None):
        app = web.Application()
        for account in ("", "/organizations/{organisation}"):
            app.router.add_post(f"{account}/settings/apps/new", self._offer)
            app.router.add_post(f"{account}/settings/apps", self._create)
        app.router.add_get(f"/github-apps/{state.SLUG}/installations/new", self._install_page)
        app.router.add_post(f"{rest.API_PATH}/app-manifests/{{code}}/conversions", self._convert)
        reads = {
            "/app": self._app,
            "/app/installations": lambda: self.installations,
            "/app/hook/config": self._webhook,
        }
        for path, read in reads.items():
            app.router.add_get(rest.API_PATH + path, self._for_the_app(read))
        app.add_routes([*rest.routes(self.hub), *git_http.routes(self.hub)])
        app.router.add_patch(f"{rest.API_PATH}/app/hook/config", self._configure_webhook)
        server = TestServer(app, host="127.0.0.1")
        await server.start_server(ssl=tls)
        async with server:
            self.url = str(server.make_url(""))
            yield self

    def register(self, manifest, organisation=None):
        """Returns the code that converts, once, into the App's credentials."""
        self.manifest = manifest
        sort = "Organization" if organisation else "User"
        self.hub.app_owner = {"login": organisation or PERSON, "type": sort}
        self.codes.add(code := secrets.token_hex())
        return code

    def install(self, **details):
        app = self._app()
        self.installations.append(
            {
                "id": state.INSTALLATION_ID,
                "account": self.hub.app_owner,
                "html_url": f"{self.url}/settings/installations/{state.INSTALLATION_ID}",
                "repository_selection": "selected",
                "permissions": app["permissions"],
                "events": app["events"],
                "suspended_at": None,
            }
            | details
        )

    async def _offer(self, request):
        text = (await request.post())["manifest"]
        manifest = json.loads(text)
        if problem := _problem_with(manifest):
            raise web.HTTPUnprocessableEntity(text=f"Invalid GitHub App configuration: {problem}")
        action = request.rel_url.parent.with_query(request.query)
        return _page(
            f'<form method="post" action="{escape(str(action))}">'
            f'<input type="hidden" name="manifest" value="{escape(text)}">'
            "<button>Create GitHub App</button></form>"
        )

    async def _create(self, request):
        manifest = json.loads((await request.post())["manifest"])
        code = self.register(manifest, request.match_info.get("organisation"))
        back = URL(manifest["redirect_url"]).with_query(code=code, state=request.query["state"])
        raise web.HTTPFound(back)

    async def _install_page(self, _):
        return _page(f"<h1>Install {escape(self.manifest['name'])}</h1>")

    async def _convert(self, request):
        if fault := self.hub.next_fault("apps/create-from-manifest"):
            return fault.refusal.response()
        code = request.match_info["code"]
        if code not in self.codes:
            return Refusal(404, "Not Found").response()
        self.codes.remove(code)
        if hook := self.hub.hooks.pop("apps/create-from-manifest", None):
            await hook()
        credentials = {
            "client_id": "Iv1.0",
            "client_secret": secrets.token_hex(),
            "webhook_secret": self.hub.secret if self.gives_secret else None,
            "pem": self.hub.app_environment()["WEDGEWATCH_PRIVATE_KEY"],
        }
        return web.json_response(self._app() | credentials, status=201)

    async def _configure_webhook(self, request):
        if fault := self.hub.next_fault("apps/update-webhook-config-for-app"):
            return fault.refusal.response()
        rest._authenticate(self.hub, request, None)
        self.hub.secret = (await request.json())["secret"]
        return web.json_response(self._webhook())

    def _for_the_app(self, read):
        async def serve(request):
            try:
                rest._authenticate(self.hub, request, None)
                return web.json_response(read())
            except Refusal as refusal:
                return refusal.response()

        return serve

    def _app(self):
        app = {
            "id": state.APP_ID,
            "slug": state.SLUG,
            "name": self.manifest["name"],
            "owner": self.hub.app_owner,
            "html_url": f"{self.url}/github-apps/{state.SLUG}",
            "events": list(self.manifest["default_events"]),
        }
        described = SPEC["operations"]["apps/get-authenticated"]["response"]
        return conforming(described, app) | {
            "permissions": dict(self.manifest["default_permissions"])
        }

    def _webhook(self):
        if "hook_attributes" not in self.manifest:
            raise Refusal(404, "Not Found")
        return {"url": self.manifest["hook_attributes"]["url"], "content_type": "json"}


def _problem_with(manifest):
    if unknown := manifest.keys() - _MANIFEST_KEYS:
        return f"{unknown} is not a permitted key"
    if not (manifest.get("url") and manifest["hook_attributes"].get("url")):
        return '"url" wasn\'t supplied'
    if len(manifest["name"]) > 34:
        return "Name cannot be longer than 34 characters"
    needed = {_PERMISSION_FOR_EVENT[it] for it in manifest["default_events"]}
    if not needed <= manifest["default_permissions"].keys():
        return "Default events are not supported by permissions"
    return None


def _page(body):
    return web.Response(text=f"<!doctype html>{body}", content_type="text/html")
