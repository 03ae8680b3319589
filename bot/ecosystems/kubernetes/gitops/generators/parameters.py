"""Fills in the `{{ ... }}` of an ApplicationSet, in either of its two syntaxes."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

from bot.ecosystems.kubernetes.gitops.generators.failures import Refused
from bot.ecosystems.kubernetes.gitops.generators.rows import Parameters, Row, flattened
from bot.ecosystems.kubernetes.helm.go_templates import (
    GoTemplates,
    Job,
    TemplateFails,
    actions_in,
    mapped_texts,
)
from bot.ecosystems.kubernetes.rendering.units import NotRendered
from bot.model import Field, walk
from bot.model.paths import Address
from bot.model.values import dig
from bot.tools.toolbox import Toolbox

_TAG = re.compile(r"\{\{((?:[^{}]|\{(?!\{))*+)\}\}")
_REFERENCE = re.compile(r"""(?<![\w)])\$?((?:\.\w++)+)((?:\s++["`][^"`]*+["`])*+)""")
_TAKES_KEYS = re.compile(r"\b(index|get|hasKey)\s+$")
_BRANCHES = re.compile(r"\b(if|with|range|ternary)\b")


class Templates:
    def __init__(self, spec: Field, tools: Toolbox) -> None:
        self._spec = spec
        self.is_go = spec["goTemplate"].value is True
        is_strict = "missingkey=error" in spec["goTemplateOptions"].texts
        self._go = GoTemplates(tools, is_strict=is_strict)

    def filled(
        self, data: Any, rows: Sequence[Row], keeps: Callable[[Address], bool] | None = None
    ) -> list[Any]:
        """The data once for each row. What stands at an address that it `keeps` is left alone."""
        texts: dict[str, None] = {}
        mapped_texts(data, lambda text: texts.setdefault(text), keeps)
        jobs = [Job(text, row.parameters) for row in rows for text in texts]
        try:
            results = iter(self._go.evaluate(jobs) if self.is_go else map(self._replaced, jobs))
        except TemplateFails as error:
            raise refusal(error, self._place_of(error.text), rows) from None
        tables = ({text: next(results) for text in texts} for _ in rows)
        return [mapped_texts(data, table.__getitem__, keeps) for table in tables]

    def shaped(self, parameters: Parameters) -> Parameters:
        return parameters if self.is_go else flattened(parameters)

    @cached_property
    def references(self) -> set[tuple[str, ...]]:
        """The keys that lead to each parameter that the set seems to read."""
        if self.is_go:
            return {keys for action in self._actions for keys in references_in(action)}
        merge_keys = (text for address, text in self._texts if "mergeKeys" in address)
        names = {*merge_keys, *(action.strip() for action in self._actions)}
        return {tuple(name.split(".", 2)) for name in names}

    def decided_by(self, row: Row) -> set[str]:
        """The row's unknown parameters on which a template branches."""
        branching = filter(_BRANCHES.search, self._actions if self.is_go and row.stand_ins else ())
        return {
            ".".join(keys)
            for action in branching
            for keys in references_in(action)
            if isinstance(value := dig(row.parameters, keys), str) and row.has_unknown(value)
        }

    @cached_property
    def _texts(self) -> list[tuple[Address, str]]:
        found = walk(self._spec.raw, self._spec.address)
        return [
            (address, text)
            for address, value in found
            for text in (address[-1], value)
            if isinstance(text, str)
        ]

    @cached_property
    def _actions(self) -> list[str]:
        find = actions_in if self.is_go else _TAG.findall
        return [action for _, text in self._texts for action in find(text)]

    def _place_of(self, text: str) -> Address:
        return next((address for address, own in self._texts if own == text), self._spec.address)

    def _replaced(self, job: Job) -> str:
        """A tag that names no parameter stays as it is."""

        def value(tag: re.Match[str]) -> str:
            found = job.parameters.get(tag[1].strip())
            return self._go.counted(found if isinstance(found, str) else tag[0]) or ""

        return self._go.counted(_TAG.sub(value, job.text)) or ""


def references_in(action: str) -> Iterator[tuple[str, ...]]:
    """Of `.a.b`, and of `index .a "b"`."""
    for found in _REFERENCE.finditer(action):
        takes_keys = _TAKES_KEYS.search(action[max(0, found.start() - 20) : found.start()])
        keys = re.findall(r"""["`]([^"`]*)["`]""", found[2]) if takes_keys else []
        yield (*found[1].split(".")[1:], *keys)


def refusal(error: TemplateFails, address: Address, rows: Sequence[Row]) -> Exception:
    """A stand-in may be what a template fails on."""
    reason = f"its template fails: {error}"
    if any(row.stand_ins for row in rows) and not error.whatever_the_values:
        return NotRendered(f"without the values that only a live system knows, {reason}")
    return Refused(address, reason, is_certain=not all(row.is_optional for row in rows))
