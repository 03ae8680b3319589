"""Puts the server together."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from aiohttp import web
from gidgethub import GitHubException

from bot.github.app import GitHubApp
from bot.github.client import TryLater, open_session
from bot.server import upkeep
from bot.server.catch_up import CatchUp
from bot.server.config import Config
from bot.server.context import Services
from bot.server.handler import handle
from bot.server.intake import Intake
from bot.server.logs import start_logs
from bot.server.metrics import metrics_app
from bot.server.routes import INTAKE, WEBHOOK_SECRET, routes
from bot.server.runner import Runner
from bot.server.sentry import start_sentry
from bot.server.setup.last_page import last_page_route
from bot.server.store.database import DatabaseDown, open_database
from bot.server.store.housekeeping import Housekeeping
from bot.server.store.overrides import Overrides
from bot.server.store.queue import JobQueue
from bot.server.store.runs import Runs
from bot.server.workers.disk import Disk
from bot.server.workers.pool import Workers

_LARGEST_DELIVERY_BYTES = 25 * 2**20
_REQUEST_DRAIN_S = 5

log = logging.getLogger(__name__)


def run(config: Config) -> None:
    start_logs(config.log_format)
    start_sentry()
    listening = f"listening on http://{config.host}:{config.port}"
    web.run_app(
        create_app(config),
        host=config.host,
        port=config.port,
        access_log=None,
        shutdown_timeout=_REQUEST_DRAIN_S,
        print=lambda _: log.info(listening),
    )


def create_app(config: Config) -> web.Application:
    app = web.Application(client_max_size=_LARGEST_DELIVERY_BYTES)
    app[WEBHOOK_SECRET] = config.webhook_secret.get_secret_value()
    app.add_routes([*routes, last_page_route(config)])
    app.cleanup_ctx.append(partial(_background, config))
    return app


async def _background(config: Config, app: web.Application) -> AsyncIterator[None]:
    config.data_dir.mkdir(parents=True, exist_ok=True, mode=0o700)
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        database = await enter(open_database(config.database))
        queue, housekeeping = JobQueue(database, config.lease_s), Housekeeping(database)
        if config.metrics_port is not None:
            await enter(_serving(metrics_app(queue.backlog), config.host, config.metrics_port))
        session = await enter(open_session())
        github = GitHubApp(session, config.api_url, config.app_id, config.pem)
        budget_bytes = config.disk_budget_mb * 2**20
        disk = Disk(config.data_dir / "repositories", budget_bytes, lambda: database.local_bytes)
        await disk.open()
        workers = Workers()
        stack.push_async_callback(workers.close)
        services = Services(
            config, github, queue, Runs(database), Overrides(database), disk, workers
        )
        runner = Runner(queue, partial(handle, services), config.workers, config.drain_s)
        keeper = upkeep.Upkeep(housekeeping, disk, config.disk_budget_mb)
        app[INTAKE] = intake = Intake(queue, keeper, runner.notice)
        catch_up = CatchUp(github, intake, housekeeping)
        await enter(runner.running())
        await enter(_repeating("upkeep", keeper.run_once, upkeep.INTERVAL_S))
        await enter(_repeating("catching up", catch_up.run_once, config.catch_up_interval_s))
        yield


@asynccontextmanager
async def _serving(app: web.Application, host: str, port: int) -> AsyncIterator[None]:
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
    await runner.setup()
    try:
        await web.TCPSite(runner, host, port).start()
        yield
    finally:
        await runner.cleanup()


@asynccontextmanager
async def _repeating(
    name: str, chore: Callable[[], Awaitable[None]], interval_s: float
) -> AsyncIterator[None]:
    async def repeat() -> None:
        while True:
            try:
                await chore()
            except (DatabaseDown, GitHubException, TryLater) as error:
                log.warning("%s must wait: %s", name, error)
            except Exception:
                log.exception("%s failed", name)
            await asyncio.sleep(interval_s)

    task = asyncio.create_task(repeat())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])
