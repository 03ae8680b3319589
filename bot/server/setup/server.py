"""Serves the set-up pages on the server's own port, until the App is registered."""

import asyncio
import signal
from collections.abc import Callable

from aiohttp import web
from yarl import URL

from bot.git.network import tls_context
from bot.server.setup.pages import Pages
from bot.server.setup.registration import Registration
from bot.server.setup.settings import Settings
from bot.server.setup.stored import credentials_file
from bot.server.store.database import open_database

_EVERY_ADDRESS = ("0.0.0.0", "::")


def run_setup(settings: Settings, say: Callable[[str], None]) -> bool:
    """Returns whether the server should go on to start, which it should not after a signal."""
    return asyncio.run(_serve(settings, say))


async def _serve(settings: Settings, say: Callable[[str], None]) -> bool:
    finished, interrupted = asyncio.Event(), asyncio.Event()

    def interrupt() -> None:
        interrupted.set()
        finished.set()

    # aiohttp's own handlers would cancel a request that is about to receive the key.
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, interrupt)
    registration = Registration(settings)
    await _rehearse_start(settings)
    pages = Pages(settings, registration, on_finish=finished.set)
    app = web.Application()
    app.add_routes(pages.routes())
    app.router.add_get("/healthz", _alive)
    app.router.add_get("/readyz", _not_set_up)
    app.router.add_post("/webhook", _not_set_up)
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        site = web.TCPSite(runner, settings.host, settings.port)
        await site.start()
        host = "localhost" if settings.host in _EVERY_ADDRESS else settings.host
        link = URL.build(scheme="http", host=host, port=site.port, path="/setup")
        say(
            "wedgewatch has no GitHub App yet. To register one, open this link and keep it private:"
            f"\n\n    {link.with_query(token=pages.token)}\n"
        )
        await finished.wait()
    finally:
        await runner.cleanup()
    if registration.finished:
        say(f"The App's credentials are in {credentials_file(settings)}. Back that file up.")
        if registration.finished.lacks_secret:
            say("GitHub has no webhook secret. Copy the one in that file into the App's settings.")
        say(f"Install the App: {registration.finished.install_url}")
    return not interrupted.is_set()


async def _rehearse_start(settings: Settings) -> None:
    """What would stop the server after set-up stops it now, before there is an App."""
    tls_context()
    if settings.database_url:
        async with open_database(settings.database):
            pass


async def _alive(_: web.Request) -> web.Response:
    return web.Response(text="alive")


async def _not_set_up(_: web.Request) -> web.Response:
    raise web.HTTPServiceUnavailable(text="there is no App yet: the log has a link to set one up")
