"""Crash reports, sent only where SENTRY_DSN is set."""

import json
import logging
from typing import Any

import sentry_sdk
from sentry_sdk.integrations.logging import LoggingIntegration
from structlog.contextvars import get_contextvars

from bot import __version__
from bot.model.secrets import redact_data


def start_sentry() -> None:
    sentry_sdk.init(
        release=f"wedgewatch@{__version__}",
        # Frames hold tokens, and the aiohttp integration would attach webhook bodies.
        data_collection={"stack_frame_variables": False, "http_bodies": [], "user_info": False},
        auto_enabling_integrations=False,
        integrations=[LoggingIntegration(level=None, event_level=logging.ERROR)],
        before_send=_redacted,
    )


def _redacted(event: Any, _: Any) -> Any:
    # An exception's message may quote a file.
    for exception in event.get("exception", {}).get("values", []):
        exception["value"] = ""
    event.setdefault("tags", {}).update(get_contextvars())
    return redact_data(json.loads(json.dumps(event, default=str)))
