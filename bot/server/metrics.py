"""Prometheus metrics. Those of GitHub's API are in bot.github.budget."""

from collections.abc import Awaitable, Callable
from math import nan

from aiohttp import web
from prometheus_client import Counter, Gauge, Histogram
from prometheus_client.aiohttp import make_aiohttp_handler

from bot.github.verdict import Verdict
from bot.server.store.database import DatabaseDown
from bot.server.store.queue import Backlog

DELIVERIES = Counter("wedgewatch_deliveries", "Signed webhook deliveries.", ["outcome"])
CAUGHT_UP_AT = Gauge(
    "wedgewatch_caught_up_timestamp_seconds", "When failed deliveries were last caught up."
)
TRIES = Counter("wedgewatch_job_tries", "Tries at a lane's jobs.", ["outcome"])
REVIEW_SECONDS = Histogram(
    "wedgewatch_review_seconds", "Time to fetch and review.", buckets=(0.5, 1, 2, 5, 15, 60, 300)
)
OVERRIDES = Counter("wedgewatch_overrides", "Accepted overrides.")
DISK_BYTES = Gauge("wedgewatch_disk_bytes", "What counts against the disk budget.")

_REVIEWS = Counter("wedgewatch_reviews", "Reviews, before any override.", ["conclusion"])
_FINDINGS = Counter("wedgewatch_findings", "Findings in finished reviews.", ["rule", "severity"])
_DEPTH = Gauge("wedgewatch_queue_depth", "Unfinished jobs, of all replicas.", ["state"])
_AGE = Gauge("wedgewatch_queue_age_seconds", "The age of the oldest unfinished job.")


def count_review(verdict: Verdict) -> None:
    _REVIEWS.labels(verdict.conclusion if verdict.report else "unreviewed").inc()
    for finding in verdict.report.findings if verdict.report else ():
        _FINDINGS.labels(finding.rule, finding.severity).inc()


def metrics_app(backlog: Callable[[], Awaitable[Backlog]]) -> web.Application:
    expose = make_aiohttp_handler()

    async def scrape(request: web.Request) -> web.StreamResponse:
        values: tuple[float, ...]
        try:
            values = await backlog()
        except DatabaseDown:
            values = nan, nan, nan
        gauges = _DEPTH.labels("waiting"), _DEPTH.labels("running"), _AGE
        for gauge, value in zip(gauges, values, strict=True):
            gauge.set(value)
        return await expose(request)

    app = web.Application()
    app.router.add_get("/metrics", scrape)
    return app
