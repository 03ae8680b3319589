"""The HTTP routes."""

import asyncio
import logging

from aiohttp import web
from gidgethub import BadRequest, ValidationFailure
from gidgethub.sansio import Event

from bot.server import metrics
from bot.server.events import MalformedEvent
from bot.server.intake import Intake
from bot.server.store.database import DatabaseDown

DATABASE_PATIENCE_S = 8.0
"""GitHub waits ten seconds for an answer."""

INTAKE = web.AppKey("intake", Intake)
WEBHOOK_SECRET = web.AppKey("webhook_secret", str)

routes = web.RouteTableDef()
log = logging.getLogger(__name__)


@routes.post("/webhook")
async def webhook(request: web.Request) -> web.Response:
    # Without this, gidgethub would settle for a SHA-1 signature.
    signature = request.headers.get("x-hub-signature-256", "")
    if not (signature.startswith("sha256=") and signature.isascii()):
        raise web.HTTPUnauthorized(text="the SHA-256 signature is missing or malformed")
    body, secret = await request.read(), request.app[WEBHOOK_SECRET]
    try:
        event = Event.from_http(request.headers, body, secret=secret)
    except ValidationFailure:
        raise web.HTTPUnauthorized(text="the signature does not match the secret") from None
    except (BadRequest, LookupError):
        raise _malformed() from None
    try:
        async with asyncio.timeout(DATABASE_PATIENCE_S):
            is_stored = await request.app[INTAKE].take(event)
    except MalformedEvent:
        raise _malformed() from None
    except Exception as error:
        cause = str(error) if isinstance(error, DatabaseDown) else type(error).__name__
        log.error("could not be stored: %s", cause, extra={"delivery": event.delivery_id})
        metrics.DELIVERIES.labels("not-stored").inc()
        raise web.HTTPServiceUnavailable(text="the job could not be stored") from None
    metrics.DELIVERIES.labels("stored" if is_stored else "ignored").inc()
    if not is_stored:
        return web.Response(text="nothing to review")
    return web.Response(status=web.HTTPAccepted.status_code, text="stored")


@routes.get("/healthz")
async def healthz(_: web.Request) -> web.Response:
    return web.Response(text="alive")


@routes.get("/readyz")
async def readyz(request: web.Request) -> web.Response:
    try:
        async with asyncio.timeout(DATABASE_PATIENCE_S):
            backlog = await request.app[INTAKE].queue.backlog()
    except (DatabaseDown, TimeoutError):
        raise web.HTTPServiceUnavailable(text="the job database does not answer") from None
    return web.json_response({"unfinished_jobs": backlog.waiting + backlog.running})


def _malformed() -> web.HTTPBadRequest:
    metrics.DELIVERIES.labels("malformed").inc()
    return web.HTTPBadRequest(text="this is not a GitHub App's JSON delivery")
