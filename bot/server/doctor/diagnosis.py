"""The outcome of one check."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"


@dataclass(frozen=True)
class Diagnosis:
    status: Status
    subject: str
    text: str
    remedy: str = ""


def ok(subject: str, text: str) -> Diagnosis:
    return Diagnosis(Status.OK, subject, text)


def warning(subject: str, text: str, remedy: str) -> Diagnosis:
    return Diagnosis(Status.WARNING, subject, text, remedy)


def failed(subject: str, text: str, remedy: str) -> Diagnosis:
    return Diagnosis(Status.FAILED, subject, text, remedy)
