"""Prometheus metrics."""

from aiohttp import web
from prometheus_client import Counter, Histogram
from prometheus_client.aiohttp import make_aiohttp_handler

from bot.model.report import Report

DELIVERIES = Counter("wedgewatch_deliveries", "Signed webhook deliveries.", ["outcome"])
REVIEW_SECONDS = Histogram(
    "wedgewatch_review_seconds", "Time to fetch and review.", buckets=(0.5, 1, 2, 5, 15, 60, 300)
)
_FINDINGS = Counter("wedgewatch_findings", "Findings in finished reviews.", ["rule", "severity"])


def count_findings(report: Report) -> None:
    for finding in report.findings:
        _FINDINGS.labels(finding.rule, finding.severity).inc()


def metrics_app() -> web.Application:
    app = web.Application()
    app.router.add_get("/metrics", make_aiohttp_handler())
    return app
