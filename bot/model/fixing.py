"""What `wedgewatch fix` does to the working tree."""

from dataclasses import dataclass

from bot.model.report import Patch, Report


@dataclass(frozen=True)
class FixedFile:
    """Both texts start with the BOM, if the file has one."""

    path: str
    encoding: str
    before: str
    after: str


@dataclass(frozen=True)
class Fixes:
    files: tuple[FixedFile, ...]
    applied: tuple[Patch, ...]
    refused: tuple[tuple[Patch, str], ...]
    """Each with the reason."""
    report: Report
    """The review of the fixed files."""
