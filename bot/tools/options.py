"""What the operator, and never a pull request, decides about renders."""

import re
from dataclasses import dataclass
from pathlib import Path

HOSTS_VARIABLE = "WEDGEWATCH_CHART_HOSTS"
UNCONFINED_VARIABLE = "WEDGEWATCH_ALLOW_UNCONFINED_RENDERS"


@dataclass(frozen=True)
class RenderOptions:
    chart_hosts: tuple[str, ...] = ()
    cache: Path | None = None
    may_run_unconfined: bool = True
    timeout_s: float = 30
    memory_mb: int = 1024


def default_data_folder() -> Path:
    return Path.home() / ".local/share/wedgewatch"


def split_hosts(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\s,]+", text.lower()))
