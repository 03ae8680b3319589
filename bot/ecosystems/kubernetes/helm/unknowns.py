"""Marks the values that come from randomness or from the cluster as unknown."""

import re
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any

from bot.ecosystems.kubernetes.helm.template_source import writings_in
from bot.ecosystems.kubernetes.helm.templates import Templates, actions_in, calls, spans_resting_on
from bot.ecosystems.kubernetes.rendering.source import RenderedSource
from bot.model import Target, Unknown, same_value, walk
from bot.model.paths import Address
from bot.model.text import TextFile
from bot.model.values import dig

_LOOKUP = re.compile(r"(?<![\w.$])lookup\s")
_SETS_A_VALUE = re.compile(r"\bset\s+[$\w.]*\.Values")
_NOW = re.compile(r"(?<![\w.$\"])now\b(?!\")")
_RANDOM = re.compile(
    r"(?<![\w.$])(rand[A-Z]\w+|uuidv4|gen[A-Z]\w+|now|htpasswd|bcrypt|shuffle|encryptAES)\b"
)
# Every part of a date moves.
_LATER = '(now | dateModify "9745h1m1s")'
_IDENTITY = (("apiVersion",), ("kind",), ("metadata", "name"), ("metadata", "namespace"))


@lru_cache(2048)
def _is_random(text: str) -> bool:
    return bool(_RANDOM.search(text)) and any(calls(one.code, _RANDOM) for one in actions_in(text))


class Uncertainty:
    def __init__(self, texts: Mapping[str, str], target: Target) -> None:
        self._templates = Templates(texts)
        self._target = target

    def second_templates(self) -> dict[str, str]:
        """Those to replace for a second render. None where it could not differ from the first."""
        return {
            path: _at_another_time(text)
            for path, text in self._templates.texts.items()
            if _is_random(text) and not path.endswith("/NOTES.txt")
        }

    def looks_up(self, template: str) -> bool:
        return template in self._looking_up

    def is_excused(self, template: str, line: int, is_guard: bool) -> bool:
        """Whether a line may fail only for want of something that a real cluster has."""
        text = self._templates.texts.get(template, "")
        if is_guard and ".Capabilities" in text:
            return True
        if not self._looking_up:
            return False
        # A guard may be on a result that came its way through a map.
        if is_guard and (_LOOKUP.search(text) or self._stores_a_lookup):
            return True
        start = sum(map(len, text.split("\n")[: line - 1])) + line - 1
        end = text.find("\n", start) + 1 or len(text)
        spans = spans_resting_on(text, _LOOKUP, self._looking_up)
        return line > 0 and any(_overlap(span, start, end) for span in spans)

    @cached_property
    def _stores_a_lookup(self) -> bool:
        texts = self._templates.texts.values()
        return any(_LOOKUP.search(text) and _SETS_A_VALUE.search(text) for text in texts)

    def without_looked_up(self, template: str, body: Any) -> tuple[Any, bool]:
        """The body with what `lookup` can reach as unknown, and whether it may reach more."""
        file = TextFile(template, self._templates.texts[template])
        spans = spans_resting_on(file.text, _LOOKUP, self._looking_up)
        writings = writings_in(file, body, self._target)
        if not writings:
            return body, True
        source = RenderedSource(template, body, lambda: writings, lambda: file.at(0))
        # A block around the whole object decides whether it is rendered, and not what it holds.
        kind = source.locate(("kind",)).start
        inner = [span for span in spans if kind not in span]
        result, places = body, []
        for address, value in walk(body):
            if isinstance(value, dict | list) or not source.is_written(address):
                continue
            places.append(span := source.locate(address))
            if address not in _IDENTITY and any(
                _overlap(resting, span.start, span.end) for resting in inner
            ):
                result = _with(result, address, Unknown())
        is_placed = (any(_overlap(resting, at.start, at.end) for at in places) for resting in inner)
        return result, len(inner) < len(spans) or not all(is_placed)

    @cached_property
    def _looking_up(self) -> set[str]:
        # Argo CD runs `helm template`, so there a lookup finds as little as it does here.
        if self._target.applier.tool == "argo-cd":
            return set()
        is_used = any("lookup" in text for text in self._templates.texts.values())
        return self._templates.names_reaching(_LOOKUP) if is_used else set()


def common_part(one: Any, other: Any, sort: type[Unknown], above: Address = ()) -> Any:
    """What two renders of an object agree on."""
    if same_value(one, other):
        return one
    if isinstance(one, dict) and isinstance(other, dict) and one.keys() == other.keys():
        return {key: common_part(one[key], other[key], sort, (*above, key)) for key in one}
    if isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        return [common_part(*pair, sort, (*above, 0)) for pair in zip(one, other, strict=True)]
    if above == ("metadata", "name"):
        words = zip(str(one).split("-"), str(other).split("-"), strict=False)
        return sort("-".join(word if word == twin else "{}" for word, twin in words))
    return one if above in ((), ("metadata",), *_IDENTITY) else sort()


def _at_another_time(text: str) -> str:
    for start, end, _ in reversed(list(actions_in(text))):
        text = text[:start] + _NOW.sub(_LATER, text[start:end]) + text[end:]
    return text


def _overlap(span: range, start: int, end: int) -> bool:
    return span.start < end and start < span.stop


def _with(data: Any, address: Address, value: Any) -> Any:
    if not address:
        return value
    copy = data.copy()
    copy[address[0]] = _with(dig(data, address[:1]), address[1:], value)
    return copy
