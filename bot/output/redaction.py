"""Keeps secrets and file contents out of logs and crash reports."""

import logging
import traceback
from typing import Any

from bot.model.secrets import redact


def describe_crash(error: BaseException) -> str:
    """Where it happened and its type. Its message is left out, as that may quote a Secret."""
    return "".join([*traceback.format_tb(error.__traceback__), type(error).__name__])


class RedactingFormatter(logging.Formatter):
    @classmethod
    def install(cls, level: int, pattern: str = "%(message)s") -> None:
        handler = logging.StreamHandler()
        handler.setFormatter(cls(pattern))
        logging.basicConfig(level=level, handlers=[handler])

    def format(self, record: logging.LogRecord) -> str:
        record.exc_text = None
        return redact(super().format(record))

    def formatException(self, exc_info: Any) -> str:
        return describe_crash(exc_info[1])
