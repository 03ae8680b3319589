"""Keeps credentials and file contents out of logs, crash reports and check runs."""

import logging
import re
import traceback
from typing import Any

_CREDENTIAL = re.compile(
    r"\b(gh[pousr]|github_pat)_[\w.-]+"
    r"|\beyJ[\w-]+\.[\w-]+\.[\w-]*"
    r"|(?<=Basic )[\w+/=]{16,}"
    r"|(?<=://)[^/\s:@]*:[^/\s@]*(?=@)"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*"
)


def redact(text: str) -> str:
    return _CREDENTIAL.sub("[redacted]", text)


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
