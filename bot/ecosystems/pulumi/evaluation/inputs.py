"""Turns a run's values into data, in which an output knows its resource."""

from dataclasses import replace
from typing import Any

from bot.ecosystems.pulumi.evaluation.construction import Construction
from bot.ecosystems.pulumi.evaluation.run import Run
from bot.languages.programs.data import DataWriter
from bot.languages.programs.values import (
    NOTHING,
    Computed,
    Hole,
    Scalar,
    Struct,
    Symbol,
    Value,
    joined,
)
from bot.model import Built, Gap, PulumiResource
from bot.model.pulumi.computed_text import Text, built
from bot.model.pulumi.urns import UNKNOWN_TYPE
from bot.model.wording import folded


class InputWriter(DataWriter):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self._run = run
        self._made: dict[Value, PulumiResource] = {}

    def _renew_budget(self) -> None:
        DataWriter.__init__(self)

    def data(self, value: Value) -> Any:
        if isinstance(value, Struct) and value.is_open and value.term and not value.slots:
            return Built()
        return super().data(value)

    def stand_in(self, value: Value) -> Any:
        if isinstance(value, Symbol) and value.path[-1] in (
            "ROOT_STACK_RESOURCE",
            "rootStackResource",
        ):
            return None
        text = self.text(value)
        is_spoilt = isinstance(value, Computed) and value.holds_printed_output
        return replace(text, holds_printed_output=is_spoilt) if isinstance(text, Built) else text

    def text(self, value: Value) -> Text:
        if isinstance(value, Construction):
            return built([self._gap(Hole("", (value,)))])
        whole = joined([value])
        if isinstance(whole, Scalar):
            return str(whole.value)
        unstable = whole.unstable.text if whole.unstable else ""
        return built(
            [part if isinstance(part, str) else self._gap(part) for part in whole.parts], unstable
        )

    def _gap(self, hole: Hole) -> Gap:
        resources = tuple(self._made[owner] for owner in hole.owners if owner in self._made)
        if not resources:
            is_constant = self._run.front.is_provider(hole.package) and "config." not in hole.term
            return Gap(
                folded(hole.term.rpartition(".")[2]) if is_constant else hole.term,
                is_constant=is_constant,
                usual=hole.usual,
            )
        echoed = resources[0].at(hole.term).raw if hole.term else None
        known = echoed.resolved if isinstance(echoed, Built) else echoed
        labels = tuple(resource.label for resource in resources)
        return Gap(folded(hole.term), labels, resources, known if isinstance(known, str) else None)

    def types_of(self, parent: Value) -> tuple[str, ...]:
        if isinstance(parent, Struct) and parent.handle:
            parent = parent.handle
        if parent in self._made:
            types = self._made[parent].urn.types
            return (UNKNOWN_TYPE,) if UNKNOWN_TYPE in types[1:] else types
        return () if parent == NOTHING or self.data(parent) is None else (UNKNOWN_TYPE,)
