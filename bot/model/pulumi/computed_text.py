"""Text that a program builds from known and unknown parts, and when two such texts are equal."""

from dataclasses import dataclass, field
from typing import Any

from bot.model.values import Unknown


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


@dataclass(frozen=True)
class Built(Unknown):
    parts: tuple[str | Gap, ...] = (Gap(),)
    unstable: str = ""
    """The call, such as one of the clock, that makes it differ on every run."""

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


def may_be_equal(one: Text, other: Text) -> bool:
    """False only where the known parts rule it out, or surround the same unknowns otherwise."""
    if shape_of(one) == shape_of(other):
        return True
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
