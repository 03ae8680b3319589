"""Resources from the constructors in a file of code, and the Source that edits them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bot.model import FieldEdit, PulumiResource, Target
from bot.model.field import Action
from bot.model.paths import Address
from bot.model.pulumi import OPTIONS
from bot.model.text import Span, Splice, TextFile
from bot.readers.programs.evaluator import find_constructions
from bot.readers.programs.language import Construction, Language
from bot.readers.programs.values import (
    Computed,
    DataWriter,
    Series,
    Slot,
    Struct,
    joined,
    slots_along,
)
from bot.readers.reading import Unreadable

_NEEDS_NO_ESCAPES = re.compile(r"[\w.*\[\]-]+")


def read_code(file: TextFile, language: Language, target: Target) -> list[PulumiResource]:
    try:
        found = find_constructions(language.lower(file), language)
        return [_resource(made, language, target) for made in found]
    except RecursionError:
        raise Unreadable("its code is nested too deeply") from None


def _resource(made: Construction, language: Language, target: Target) -> PulumiResource:
    options = {OPTIONS: Slot(made.options, made.call.span, is_identifier=False)}
    root = Struct(made.inputs.slots | options, made.inputs.is_open)
    name = joined([made.name])
    shape = name.shape if isinstance(name, Computed) else str(name.value)
    body = DataWriter(language.input_name).data(root)
    source = _CodeSource(made, root, language)
    return PulumiResource(made.token, shape.replace("{}", "*"), body, source, target, shape)


@dataclass(frozen=True, eq=False)
class _CodeSource:
    made: Construction
    root: Struct
    language: Language

    @property
    def path(self) -> str:
        return self.made.call.span.file.path

    def extent(self) -> Span:
        slots = [*self.made.inputs.slots.values(), *self.made.options.slots.values()]
        spans = [self.made.call.span, *(slot.span for slot in slots)]
        return Span(spans[0].file, min(it.start for it in spans), max(it.end for it in spans))

    def locate(self, address: Address, earlier: Any = None) -> Span:
        slots = self._slots_along(address)
        span = slots[-1].span if slots else self.made.call.span
        return span if slots and len(slots) == len(address) else span.first_line()

    def literal(self, address: Address) -> str | None:
        return None

    def spell(self, edits: Sequence[FieldEdit], earlier: Any = None) -> list[Splice] | None:
        spelled = [self._spell(edit) for edit in edits]
        splices = [splice for some in spelled for splice in some or []]
        is_sound = all(spelled) and self.language.still_parses(self.made.call.span.file, splices)
        return splices if is_sound else None

    def _spell(self, edit: FieldEdit) -> list[Splice] | None:
        address = edit.field.address
        slots = self._slots_along(address)
        slot = slots[-1] if len(slots) == len(address) else None
        if edit.action is Action.REMOVE and slot and slot.home:
            literal, index = slot.home
            return literal.brackets.remove(index)
        if edit.action is Action.APPEND and address[:-1] == (OPTIONS,):
            return self._append_option(str(address[-1]), slot, edit.value)
        return None

    def _append_option(self, option: str, slot: Slot | None, value: Any) -> list[Splice] | None:
        if not (isinstance(value, str) and _NEEDS_NO_ESCAPES.fullmatch(value)):
            return None
        call = self.made.call.span
        quote = max(self.language.quotes, key=call.text.count)
        text = f"{quote}{value}{quote}"
        literal = slot.value.literal if slot and isinstance(slot.value, Series) else None
        # A list that is written elsewhere may serve other resources too.
        is_own = literal and call.start <= literal.span.start < call.end
        if literal and (is_own or not self.language.adds_up_options):
            return literal.brackets.append(text)
        return self.language.add_option(self.made, option, text)

    def _slots_along(self, address: Address) -> list[Slot]:
        return slots_along(self.root, address, DataWriter(self.language.input_name).key)
