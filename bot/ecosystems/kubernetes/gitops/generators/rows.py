"""One set of parameters. A value that only a live system knows is a stand-in, as `any-branch`.

A stand-in is fit for a name, a label and a release, so templates and charts take it as they would
take the real value.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from bot.ecosystems.kubernetes.helm.go_templates import printed
from bot.model import walk

ANY_CLUSTER = "any-cluster"

Parameters = dict[str, Any]

_MAX_NAME = 253


@dataclass(frozen=True)
class Row:
    parameters: Parameters
    stand_ins: frozenset[str] = frozenset()
    origins: frozenset[str] = frozenset()
    """The live things that it stands for, each as a phrase."""
    file: str = ""
    """The one that its parameters come from."""
    is_optional: bool = False
    """The live system may have nothing that gives it."""
    is_narrowed: bool = False
    """It stands for some of what another row stands for."""

    def is_unknown(self, value: Any) -> bool:
        return isinstance(value, str) and value in self.stand_ins

    def has_unknown(self, data: Any) -> bool:
        texts = (value for _, value in walk(data) if isinstance(value, str))
        return any(stand_in in text for text in texts for stand_in in self.stand_ins)

    def narrowed(self, values: Mapping[str, str], mark: str = "") -> "Row":
        """With values for some stand-ins. A cluster that stays unknown gets a name of its own."""
        mark = normalized(mark or "-".join(values.values()))
        cluster = values.get(ANY_CLUSTER, f"{ANY_CLUSTER}-{mark}")
        renamed = ANY_CLUSTER if ANY_CLUSTER in self.stand_ins else cluster
        table = {old: values.get(old, old.replace(renamed, cluster)) for old in self.stand_ins}
        return replace(
            self,
            parameters=substituted(self.parameters, table),
            stand_ins=frozenset(
                new for old, new in table.items() if old not in values or ANY_CLUSTER in new
            ),
            is_optional=True,
            is_narrowed=True,
        )

    def under(self, other: "Row") -> "Row":
        """With the other's parameters over its own, unless they are only stand-ins."""

        def over(weak: Any, strong: Any) -> Any:
            if isinstance(weak, dict) and isinstance(strong, dict):
                return weak | {key: over(weak.get(key), value) for key, value in strong.items()}
            return weak if weak is not None and other.is_unknown(strong) else strong

        return Row(
            over(self.parameters, other.parameters),
            self.stand_ins | other.stand_ins,
            self.origins | other.origins,
            other.file or self.file,
            self.is_optional or other.is_optional,
            self.is_narrowed or other.is_narrowed,
        )


def stand_in_for(key: str) -> str:
    word = normalized(key.rpartition("/")[2].replace(".", "-")) or "value"
    return f"any-own-{word}" if word.startswith("cluster") else f"any-{word}"


def any_of(stand_ins: Collection[str]) -> re.Pattern[str]:
    """It captures the one that it finds. One may start with another."""
    longest_first = sorted(stand_ins, key=lambda stand_in: (-len(stand_in), stand_in))
    return re.compile(f"({'|'.join(map(re.escape, longest_first)) or '(?!)'})")


def substituted(data: Any, table: Mapping[str, str]) -> Any:
    pattern = any_of(table)

    def within(part: Any) -> Any:
        if isinstance(part, dict):
            return {key: within(value) for key, value in part.items()}
        if isinstance(part, list):
            return list(map(within, part))
        return pattern.sub(lambda found: table[found[0]], part) if isinstance(part, str) else part

    return within(data)


def fitting(
    text: str, stand_ins: Collection[str], candidates: Collection[str]
) -> Iterator[dict[str, str]]:
    """For each candidate that the text may be, the values that make it so. None holds a `/`."""
    parts = any_of(stand_ins).split(text)
    names = list(dict.fromkeys(parts[1::2]))
    pattern = re.escape(parts[0])
    for index, (name, after) in enumerate(zip(parts[1::2], parts[2::2], strict=True)):
        group = f"v{names.index(name)}"
        value = f"(?P={group})" if name in parts[1 : 2 * index : 2] else f"(?P<{group}>[^/]+?)"
        # Only the last may backtrack, so that no path takes long.
        is_last = 2 * index + 3 == len(parts)
        pattern += f"(?{':' if is_last else '>'}{value}{re.escape(after)})"
    for found in filter(None, map(re.compile(pattern).fullmatch, candidates if names else ())):
        yield dict(zip(names, found.groups(), strict=True))


def normalized(name: str) -> str:
    """Argo CD's `normalize`."""
    return re.sub(r"[^a-z0-9.-]", "-", name.lower())[:_MAX_NAME].strip("-.")


def flattened(data: Parameters) -> dict[str, str]:
    """With dots between the keys, as selectors and the old template syntax see parameters."""
    leaves = (entry for entry in walk(data) if not isinstance(entry[1], dict | list))
    return {".".join(map(str, address)): printed(value) for address, value in leaves}
