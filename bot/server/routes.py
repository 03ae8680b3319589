"""The HTTP routes."""

import logging

import msgspec
from aiohttp import web
from gidgethub import BadRequest, ValidationFailure
from gidgethub.sansio import Event

from bot.server import metrics
from bot.server.events import job_for
from bot.server.queue import JobQueue

QUEUE = web.AppKey("queue", JobQueue)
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
        job = job_for(Event.from_http(request.headers, body, secret=secret))
    except ValidationFailure:
        raise web.HTTPUnauthorized(text="the signature does not match the secret") from None
    except (BadRequest, LookupError, TypeError, msgspec.ValidationError):
        metrics.DELIVERIES.labels("malformed").inc()
        raise web.HTTPBadRequest(text="this is not a GitHub App's JSON delivery") from None
    if job is None:
        metrics.DELIVERIES.labels("ignored").inc()
        return web.Response(text="nothing to review")
    try:
        await request.app[QUEUE].add(job)
    except Exception:
        log.exception("delivery %s could not be stored", job.delivery)
        metrics.DELIVERIES.labels("lost").inc()
        raise web.HTTPServiceUnavailable(text="the job could not be stored") from None
    metrics.DELIVERIES.labels("stored").inc()
    return web.Response(status=web.HTTPAccepted.status_code, text="stored")


@routes.get("/healthz")
async def healthz(_: web.Request) -> web.Response:
    return web.Response(text="alive")


@routes.get("/readyz")
async def readyz(request: web.Request) -> web.Response:
    try:
        unfinished = await request.app[QUEUE].unfinished()
    except Exception:
        raise web.HTTPServiceUnavailable(text="the job database does not answer") from None
    return web.json_response({"unfinished_jobs": unfinished})
