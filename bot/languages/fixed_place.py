"""The Source of a fact that stands at one place, and that no fix edits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bot.model import FieldEdit
from bot.model.paths import Address
from bot.model.text import Span, Splice


@dataclass(frozen=True)
class FixedPlace:
    span: Span

    @property
    def path(self) -> str:
        return self.span.file.path

    def extent(self) -> Span:
        return self.span

    def locate(self, address: Address, earlier: Any = None) -> Span:
        return self.span

    def literal(self, address: Address) -> str | None:
        return None

    def spell(self, edits: Sequence[FieldEdit], earlier: Any = None) -> list[Splice] | None:
        return None
