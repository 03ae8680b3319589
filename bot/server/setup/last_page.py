"""The page that ends set-up. The running server goes on showing it to the same browser."""

import json
from http import HTTPStatus

from aiohttp import web

from bot.github.check_run import CHECK_NAME
from bot.server.config import Config
from bot.server.setup.manifest import ruleset_for
from bot.server.setup.rendering import page
from bot.server.setup.states import FinishedApp, States

PATH = "/setup/registered"


def last_page(config: Config, app: FinishedApp) -> web.Response:
    ruleset = json.dumps(ruleset_for(app.id), indent=2)
    return page(config, "done", HTTPStatus.OK, app=app, check=CHECK_NAME, ruleset=ruleset)


def last_page_route(config: Config) -> web.RouteDef:
    async def show(request: web.Request) -> web.Response:
        app = States(config).finished(request.query.get("state", ""))
        if app is None or app.id != config.app_id:
            raise web.HTTPNotFound
        return last_page(config, app)

    return web.get(PATH, show)
