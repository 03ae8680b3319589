"""Puts the server together."""

import logging
from collections.abc import AsyncIterator
from functools import partial

import aiohttp
from aiohttp import web

from bot.github.app import GitHubApp
from bot.output.redaction import RedactingFormatter
from bot.server.config import Config
from bot.server.metrics import metrics_app
from bot.server.queue import JobQueue
from bot.server.reviewer import Reviewer
from bot.server.routes import QUEUE, WEBHOOK_SECRET, routes
from bot.server.sentry import start_sentry

_LARGEST_DELIVERY_BYTES = 25 * 2**20

log = logging.getLogger(__name__)


def run(config: Config) -> None:
    RedactingFormatter.install(logging.INFO, "%(asctime)s %(levelname)s %(message)s")
    start_sentry()
    listening = f"listening on http://{config.host}:{config.port}"
    web.run_app(
        create_app(config),
        host=config.host,
        port=config.port,
        access_log=None,
        print=lambda _: log.info(listening),
    )


def create_app(config: Config) -> web.Application:
    app = web.Application(client_max_size=_LARGEST_DELIVERY_BYTES)
    app[WEBHOOK_SECRET] = config.webhook_secret.get_secret_value()
    app.add_routes(routes)
    app.cleanup_ctx.append(partial(_jobs, config))
    if config.metrics_port is not None:
        app.cleanup_ctx.append(partial(_metrics, config))
    return app


async def _jobs(config: Config, app: web.Application) -> AsyncIterator[None]:
    config.data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
    database_url = f"sqlite:///{config.data_dir.resolve() / 'jobs.sqlite'}"
    if config.database_url:
        database_url = config.database_url.get_secret_value()
    async with aiohttp.ClientSession() as session:
        reviewer = Reviewer(config, GitHubApp(session, config.api_url, config.app_id, config.pem))
        app[QUEUE] = JobQueue(database_url, reviewer.handle)
        async with app[QUEUE].running():
            yield


async def _metrics(config: Config, _: web.Application) -> AsyncIterator[None]:
    runner = web.AppRunner(metrics_app(), access_log=None)
    await runner.setup()
    await web.TCPSite(runner, config.host, config.metrics_port).start()
    yield
    await runner.cleanup()
