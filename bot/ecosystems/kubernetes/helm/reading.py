"""Which values a chart's templates read, told without rendering them."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from bot.ecosystems.kubernetes.helm.language.evaluation import Evaluator
from bot.ecosystems.kubernetes.helm.language.flow import Program, Use
from bot.ecosystems.kubernetes.helm.language.terms import (
    CLUSTER,
    Applied,
    Term,
    Value,
    ValuePath,
    leaves,
    overlap,
)
from bot.ecosystems.kubernetes.helm.packages import Package
from bot.ecosystems.kubernetes.sources.charts import CHART_FILE
from bot.ecosystems.kubernetes.sources.local_charts import dependencies_in

# A map that goes only through these is not read yet. What takes it apart later is followed.
_ONLY_HAND_ON = {
    *("and", "or", "not", "empty", "present", "test", "len", "kindIs", "typeIs", "kindOf", "key"),
    *("default", "coalesce", "ternary", "dict", "list", "omit", "merge", "mergeOverwrite"),
}
_ALL_VALUES = r"\.Values\b(?!\.)"


class Reading:
    def __init__(self, package: Package) -> None:
        self._package = package

    @cached_property
    def program(self) -> Program:
        return Program(self._package.templates, self._package.places)

    def may_read(self, path: ValuePath) -> bool:
        """False only where all that could read it was followed."""
        if path[0] in ("global", "tags") or self._is_for_an_unseen_subchart(path):
            return True
        above = max(
            (one for one in self._package.places.values() if one == path[: len(one)]), key=len
        )
        own = ".".join(path[len(above) :])
        is_named = (
            not own
            or re.search(rf"\.Values\.{re.escape(own)}\b", self._texts)
            or self._is_a_condition(path)
        )
        if is_named or any(
            f".Values.{'.'.join(path[:cut])}" in self._other_texts for cut in range(2, len(path))
        ):
            return True
        flows = list(map(self.program.flow, self._roots_for(path)))
        return not all(flow.is_whole for flow in flows) or any(self._uses_of(path))

    def switch_against(self, path: ValuePath, values: Mapping[str, Any]) -> ValuePath | None:
        """A value that keeps every line from running which reads the path, whatever the cluster."""
        evaluator, switches = Evaluator(values), []
        for use in (use for use in self._uses_of(path) if not use.visit.root.endswith("NOTES.txt")):
            failing = (one.term for one in use.visit.conditions if evaluator.holds([one]) is False)
            parts = (part for term in failing for part in _failing_parts(term, evaluator))
            paths = [
                leaf.path
                for part in parts
                for leaf, _ in leaves(part, deep=True)
                if isinstance(leaf, Value)
            ]
            if not paths or any(one[:1] in ((), (CLUSTER,)) for one in paths):
                return None
            switches += [one for one in paths if not overlap(one, path)][:1]
        return next(iter(switches), None)

    def _uses_of(self, path: ValuePath) -> Iterator[Use]:
        for use in (use for root in self._roots_for(path) for use in self.program.flow(root).uses):
            for read, way in (pair for pair in use.reads if overlap(pair[0], path)):
                is_printed = use.role == "print" and "test" not in way
                if len(read) >= len(path) or is_printed or not _ONLY_HAND_ON.issuperset(way):
                    yield use

    def _roots_for(self, path: ValuePath) -> list[str]:
        keys = "|".join(map(re.escape, path[:3]))
        return self.program.naming(re.compile(rf'[."]({keys})\b|{_ALL_VALUES}'))

    def _is_for_an_unseen_subchart(self, path: ValuePath) -> bool:
        """One that was not fetched, or one that is there under several aliases."""
        listed = dependencies_in(*map(self._package.data, (CHART_FILE, "requirements.yaml")))
        is_seen = path[:1] in self._package.places.values() and not self._package.lacks_a_subchart
        return not is_seen and path[0] in {one.alias or one.name for one in listed}

    def _is_a_condition(self, path: ValuePath) -> bool:
        described = (
            data
            for name, data in self._package.files.items()
            if name.endswith((CHART_FILE, "requirements.yaml"))
        )
        return any(
            ".".join(path[-2:]).encode() in data or b"import-values" in data for data in described
        )

    @cached_property
    def _texts(self) -> str:
        return "".join(self._package.templates.values()) + self._other_texts

    @cached_property
    def _other_texts(self) -> str:
        """A chart may run `tpl` on its values and its files."""
        templates = self._package.templates
        others = (data for name, data in self._package.files.items() if name not in templates)
        return b"".join(data for data in others if b".Values" in data).decode(errors="replace")


def _failing_parts(term: Term, evaluator: Evaluator) -> list[Term]:
    """Of an `and`, one operand that fails is enough."""
    if isinstance(term, Applied) and term.function == "and" and not evaluator.truth(term):
        failing = [one for one in term.arguments if evaluator.truth(one) is False]
        return sorted(failing, key=lambda one: isinstance(one, Value) and CLUSTER in one.path)[:1]
    return [term]
