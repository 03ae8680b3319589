"""One write to be judged, and the seed objects that writes are made from."""

import json
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

import yaml

from scripts.conformance.discovery import Json

FIXTURES = Path(__file__).parents[2] / "fixtures" / "conformance"


class Mode(StrEnum):
    CLIENT_SIDE = "client-side"
    SERVER_SIDE = "server-side"
    REPLACE = "replace"


@dataclass(eq=False)
class Trial:
    edit: str
    base: Json | None
    """None for a create."""
    head: Json
    mode: Mode
    refusal: str | None = None
    """What the server said, if it refused."""
    finding: tuple[str, str] | None = None
    """The severity and message of wedgewatch's worst finding that predicts a refusal."""


def load(name: str) -> Any:
    return yaml.safe_load((FIXTURES / name).read_text())


def load_seeds() -> list[Json]:
    files = sorted((FIXTURES / "seeds").glob("*.yaml"))
    return [seed for file in files for seed in yaml.safe_load(file.read_text())["seeds"]]


def numbered(obj: Json | None, number: int) -> Json:
    """Fill in the markers by which each live copy gets its own name, address and ports."""
    high, low = divmod(number % 62_500, 250)
    text = json.dumps(obj).replace("$N", str(number)).replace("$IP", f"{high + 1}.{low + 1}")
    for index in range(3):
        text = text.replace(f'"$PORT{index}"', str(2000 + number % 20_000 * 3 + index))
    filled: Json = json.loads(text)
    return filled
