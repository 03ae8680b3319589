"""What is left of a rate limit, which all the jobs of an installation share."""

import time
from collections.abc import Mapping
from http import HTTPStatus

from prometheus_client import Counter, Gauge

_SECONDARY_LIMIT_WAIT_S = 60

_CALLS = Counter("wedgewatch_api_calls", "Answers from GitHub's API.", ["status"])
_REMAINING = Gauge(
    "wedgewatch_api_calls_remaining", "Calls left in GitHub's hourly limit.", ["installation"]
)


class Budget:
    def __init__(self, installation: str) -> None:
        self._installation = installation
        self._paused_until = 0.0

    @property
    def wait_s(self) -> float:
        return max(0, self._paused_until - time.time())

    def note(self, status: int, headers: Mapping[str, str], content: bytes) -> bool:
        """Take in an answer, and return whether it is a rate limit's refusal."""
        _CALLS.labels(status).inc()
        if (remaining := headers.get("x-ratelimit-remaining", "")).isdecimal():
            _REMAINING.labels(self._installation).set(int(remaining))
        until = _limited_until(status, headers, content)
        self._paused_until = max(self._paused_until, until or 0)
        return until is not None


def _limited_until(status: int, headers: Mapping[str, str], content: bytes) -> float | None:
    if status not in (HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS):
        return None
    if headers.get("retry-after", "").isdecimal():
        return time.time() + int(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and "x-ratelimit-reset" in headers:
        return int(headers["x-ratelimit-reset"])
    is_limit = status == HTTPStatus.TOO_MANY_REQUESTS or b"rate limit" in content
    return time.time() + _SECONDARY_LIMIT_WAIT_S if is_limit else None
