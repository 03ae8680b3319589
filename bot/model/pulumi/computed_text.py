"""Text that a program builds from known and unknown parts, and when two such texts are equal."""

import re
from dataclasses import dataclass, field
from typing import Any

from bot.model.values import Unknown

CHECKOUT = "/repository"
"""In a path that a program builds, it stands for wherever the repository is checked out."""
FILE = "file "
"""With a path of the repository, it is the term for that file's text."""
MINTS_A_TOKEN = re.compile(
    r"(?i)(get|generate|fetch)_?((eks|gke|aks|k8s|cluster|access|bearer|client)_?token|cluster_?auth)"
    r"(_?output)?$"
)
"""The names of the functions that give one which soon expires."""


@dataclass(frozen=True)
class Gap:
    term: str = ""
    """What the program calls it, or for a resource's output, the output's folded path."""
    labels: tuple[str, ...] = ()
    resources: tuple[Any, ...] = field(default=(), compare=False, repr=False)
    """The PulumiResources whose outputs it is computed from. `labels` names them."""
    text: str | None = None
    """For an output that repeats an input, that input."""
    is_constant: bool = False
    """A provider's own constant, such as a member of an enumeration."""
    usual: str | None = field(default=None, compare=False)
    """What the program falls back on where nothing else is given."""


@dataclass(frozen=True)
class Built(Unknown):
    parts: tuple[str | Gap, ...] = (Gap(),)
    unstable: str = ""
    """The call, such as one of the clock, that makes it differ on every run."""
    holds_printed_output: bool = field(default=False, compare=False)
    """An output was put into it as text, which gives a warning in place of its value."""

    @property
    def is_token(self) -> bool:
        """Whether it differs on every run because it holds one that expires."""
        is_googles = re.search(r"(?i)\.access_?token$", self.unstable)
        return bool(is_googles or MINTS_A_TOKEN.search(self.unstable))

    @property
    def gaps(self) -> list[Gap]:
        return [part for part in self.parts if isinstance(part, Gap)]

    @property
    def resources(self) -> list[Any]:
        return [resource for gap in self.gaps for resource in gap.resources]

    @property
    def resolved(self) -> "Text":
        """With the outputs filled in that repeat a known input."""
        parts: list[str | Gap] = []
        for part in self.parts:
            known = part if isinstance(part, str) else part.text
            if known is not None and parts and isinstance(parts[-1], str):
                parts[-1] += known
            else:
                parts.append(part if known is None else known)
        return built(parts, self.unstable)


Text = str | Built


def built(parts: list[str | Gap], unstable: str = "") -> Text:
    shape = "".join(part if isinstance(part, str) else "{}" for part in parts)
    is_known = all(isinstance(part, str) for part in parts)
    return shape if is_known else Built(shape, tuple(filter(None, parts)), unstable)


def parts_of(text: Text) -> tuple[str | Gap, ...]:
    return text.parts if isinstance(text, Built) else (text,)


def shape_of(text: Text) -> str:
    return text.shape if isinstance(text, Built) else text


def is_reordered(one: Text, other: Text) -> bool:
    """Whether the same named unknowns stand in another order."""
    old, new = ([(gap.term, gap.labels) for gap in getattr(it, "gaps", ())] for it in (one, other))
    return old != new and sorted(old) == sorted(new) and all(term for term, _ in old)


def is_same_text(one: Text, other: Text) -> bool:
    """Renaming a variable changes nothing."""
    return shape_of(one) == shape_of(other) and not is_reordered(one, other)


def may_be_equal(one: Text, other: Text) -> bool:
    """False only where the known parts rule it out, or surround the same unknowns otherwise."""
    if shape_of(one) == shape_of(other):
        return not is_reordered(one, other)
    if isinstance(one, str) or isinstance(other, str):
        known, template = (one, other) if isinstance(one, str) else (other, one)
        return isinstance(template, Built) and _fits(shape_of(known), template)
    if one.gaps == other.gaps and all(gap.term for gap in one.gaps):
        return False
    (start, *_, end), (other_start, *_, other_end) = _known_parts(one), _known_parts(other)
    starts_alike = start.startswith(other_start) or other_start.startswith(start)
    return starts_alike and (end.endswith(other_end) or other_end.endswith(end))


def _known_parts(template: Built) -> list[str]:
    """What stands before, between and after the gaps."""
    known = [""]
    for part in template.parts:
        known[-1:] = [known[-1] + part] if isinstance(part, str) else [known[-1], ""]
    return known


def _fits(text: str, template: Built) -> bool:
    start, *middle, end = _known_parts(template)
    position = len(start)
    for part in middle:
        if (found := text.find(part, position)) < 0:
            return False
        position = found + len(part)
    return text.startswith(start) and text[position:].endswith(end)
