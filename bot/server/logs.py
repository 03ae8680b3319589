"""Structured logs, on standard error and without credentials."""

import json
import logging
from typing import Any

import structlog

from bot.model.secrets import redact_data
from bot.output.redaction import describe_crash


def _redacted(_logger: object, _level: str, event: Any) -> Any:
    """Before it is rendered, so that no escape hides a secret and no mask breaks the JSON."""
    return redact_data(json.loads(json.dumps(event, default=repr, skipkeys=True)))


def start_logs(log_format: str) -> None:
    renderer: structlog.typing.Processor = structlog.processors.JSONRenderer()
    if log_format == "text":
        renderer = structlog.dev.ConsoleRenderer(colors=False)
    handler, formatter = logging.StreamHandler(), structlog.stdlib.ProcessorFormatter
    handler.setFormatter(
        formatter(
            foreign_pre_chain=[
                structlog.processors.TimeStamper("iso"),
                structlog.stdlib.add_log_level,
                structlog.contextvars.merge_contextvars,
                structlog.stdlib.ExtraAdder(),
                structlog.processors.ExceptionRenderer(lambda info: describe_crash(info[1])),
            ],
            processors=[formatter.remove_processors_meta, _redacted, renderer],
        )
    )
    logging.basicConfig(level=logging.INFO, handlers=[handler], force=True)
