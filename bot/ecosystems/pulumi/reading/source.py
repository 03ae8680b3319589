"""The Source of a resource in a program, which knows where its values come from."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from bot.ecosystems.pulumi.evaluation.construction import Construction
from bot.ecosystems.pulumi.evaluation.inputs import InputWriter
from bot.ecosystems.pulumi.evaluation.run import Run
from bot.ecosystems.pulumi.fixes.in_code import CodeEditor
from bot.ecosystems.pulumi.fixes.in_yaml import is_yaml, spell_in_yaml
from bot.files.failures import Unsupported
from bot.languages.programs import data
from bot.languages.programs.doubts import crashes_as_unsupported
from bot.languages.programs.syntax import Expr
from bot.languages.programs.values import Series, Slot, Struct, origins_of, possible
from bot.model import FieldEdit, PulumiResource
from bot.model.paths import Address
from bot.model.pulumi.resources import NAME
from bot.model.resource import Traced
from bot.model.text import Span, Splice

_MAX_ORIGINS = 200


@dataclass(frozen=True, eq=False)
class ProgramSource(Traced):
    made: Construction
    root: Struct
    run: Run
    writer: InputWriter

    @property
    def path(self) -> str:
        return self.made.span.file.path

    def extent(self) -> Span:
        whole = self.made.span
        slots = [*self.root.slots.values(), *self.made.parts.options.slots.values()]
        spans = [whole, *(slot.span for slot in slots if slot.span.file is whole.file)]
        return Span(whole.file, min(span.start for span in spans), max(span.end for span in spans))

    def locate(self, address: Address, earlier: Any = None) -> Span:
        slots = self.slots_along(address)
        span = slots[-1].span if slots else self.made.span
        return span if slots and len(slots) == len(address) else span.first_line()

    def origins(self, address: Address) -> list[Span]:
        slots = self.slots_along(address)
        if not slots or len(slots) < len(address):
            return []
        leaves = [leaf for leaf, _ in zip(_leaves(slots[-1]), range(_MAX_ORIGINS), strict=False)]
        found = [
            *(leaf.span for leaf in leaves),
            *(span for leaf in leaves for span in origins_of([leaf.value])),
        ]
        return [*found, *self.made.reasons] if address == (NAME,) else found

    def literal(self, address: Address) -> str | None:
        return None

    def spell(self, edits: Sequence[FieldEdit], earlier: Any = None) -> list[Splice] | None:
        # A finding is worth more than its fix.
        with suppress(Unsupported), crashes_as_unsupported():
            if is_yaml(self.made.span):
                return spell_in_yaml(self.made, edits)
            return CodeEditor(self.made, self.root, self.run, self.writer, _name_code_of).spell(
                edits
            )
        return None

    def slots_along(self, address: Address) -> list[Slot]:
        return data.slots_along(self.root, address, lambda key, _: key)


def _name_code_of(resource: PulumiResource) -> Expr | None:
    source = resource.source
    return source.made.parts.name_code if isinstance(source, ProgramSource) else None


def _leaves(slot: Slot) -> Iterator[Slot]:
    value = possible(slot.value)
    inner = (
        value.slots.values()
        if isinstance(value, Struct)
        else value.slots
        if isinstance(value, Series)
        else ()
    )
    if not inner:
        yield slot
    for child in inner:
        yield from _leaves(child)
