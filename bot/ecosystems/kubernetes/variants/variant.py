"""A chart's defaults with some values set, and how far those can be trusted."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Any, NamedTuple

from bot.ecosystems.kubernetes.helm.language.evaluation import Evaluator, value_at
from bot.ecosystems.kubernetes.helm.language.terms import CLUSTER, EACH, ValuePath
from bot.model import same_value

TOKEN = "example"
"""Each text that is made up holds it."""

OF_THE_TOP = frozenset({"Values", "Release", "Chart", "Capabilities"})
"""A path with such a step comes of `.Values` where the dot is not the chart. Nobody sets it."""

_PLAIN = re.compile(r"(?!(?i:true|false|null)$)[A-Za-z][\w./:@-]*")


class Trust(IntEnum):
    DOCUMENTED = 0
    """The chart itself shows the value, or compares with it."""
    FITTING = 1
    """It is made up, to suit its default or the field that it lands in."""
    GUESSED = 2


class Sample(NamedTuple):
    value: Any
    trust: Trust = Trust.DOCUMENTED
    is_trap: bool = False
    """It is valid, and chosen because a careless template prints it as something else."""
    is_supplied: bool = False
    """The chart insists on it, so every Variant has it and no fault is laid to it."""


@dataclass(frozen=True, eq=False)
class Variant:
    defaults: Mapping[str, Any]
    choices: Mapping[ValuePath, Sample] = field(default_factory=dict)
    """No path goes into a list, since helm replaces a list as a whole."""

    @cached_property
    def values(self) -> Mapping[str, Any]:
        values = self.defaults
        for path, sample in self.choices.items():
            values, _ = _written(values, path, sample.value)
        return values

    def at(self, path: ValuePath) -> Any:
        return value_at(self.values, path)

    def having(self, path: ValuePath, sample: Sample) -> "Variant":
        values, concrete = _written(self.values, path, sample.value)
        if not (concrete and OF_THE_TOP.isdisjoint(path)) or same_value(
            sample.value, self.at(path)
        ):
            return self
        # What lies within an earlier choice becomes a part of it.
        whole = next((one for one in self.choices if one == concrete[: len(one)]), concrete)
        inner = {one: it for one, it in self.choices.items() if one[: len(whole)] == whole}
        trust = max([sample.trust, *(one.trust for one in inner.values() if whole != path)])
        value = sample.value if whole == path else value_at(values, whole)
        kept = {one: it for one, it in self.choices.items() if one not in inner}
        if not same_value(value, value_at(self.defaults, whole)):
            kept[whole] = sample._replace(value=value, trust=trust)
        return Variant(self.defaults, kept)

    @cached_property
    def evaluator(self) -> Evaluator:
        return Evaluator(self.values)

    @property
    def trust(self) -> Trust:
        own = (sample.trust for sample in self.choices.values() if not sample.is_supplied)
        return max(own, default=Trust.DOCUMENTED)

    @property
    def has_trap(self) -> bool:
        return any(sample.is_trap for sample in self.choices.values())

    @property
    def settings(self) -> dict[ValuePath, Any]:
        return {path: one.value for path, one in self.choices.items() if path[0] != CLUSTER}

    @property
    def apis(self) -> tuple[str, ...]:
        named = (path[1] for path, one in self.choices.items() if path[0] == CLUSTER and one.value)
        return tuple(sorted(name for name in named if name != "upgrade"))

    @property
    def is_upgrade(self) -> bool:
        return bool(self.at((CLUSTER, "upgrade")))

    @property
    def layer(self) -> dict[str, Any]:
        """As a values file."""
        layer: dict[str, Any] = {}
        for path, value in self.settings.items():
            layer, _ = _written(layer, path, value)
        return layer

    @cached_property
    def flags(self) -> str:
        """For `helm template`, quoted for a shell. Equal Variants have equal ones."""
        words = [
            word for path in sorted(self.settings) for word in _flag(path, self.settings[path])
        ]
        words += [f"--api-versions={api}" for api in self.apis] + ["--is-upgrade"] * self.is_upgrade
        return shlex.join(words)


def _written(holder: Any, path: ValuePath, value: Any) -> tuple[Any, ValuePath]:
    """A copy with the value in it, and the path as far as it goes through maps."""
    if not path:
        are_maps = isinstance(holder, dict) and isinstance(value, dict)
        return holder | value if are_maps else value, ()
    step, rest = path[0], path[1:]
    if step == EACH and not isinstance(holder, dict):
        items = holder if isinstance(holder, list) else []
        return [_written(next(iter(items), None), rest, value)[0], *items[1:]], ()
    entries = holder if isinstance(holder, dict) else {}
    key = next(iter(entries), TOKEN) if step == EACH else step
    inner, concrete = _written(entries.get(key), rest, value)
    return entries | {key: inner}, (key, *concrete)


def _flag(path: ValuePath, value: Any) -> Iterator[str]:
    """`--set` would make a whole number of what a values file gives as a float."""
    name = ".".join(re.sub(r"[\\.,=\[\]]", r"\\\g<0>", str(step)) for step in path)
    if isinstance(value, str) and _PLAIN.fullmatch(value):
        yield from ("--set", f"{name}={value}")
    else:
        flag = "--set" if isinstance(value, bool | None) else "--set-json"
        yield from (flag, f"{name}={json.dumps(value, separators=(',', ':'), default=str)}")
