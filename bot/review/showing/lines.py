"""One entry's diff, as lines that hold no secret."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher, unified_diff
from itertools import chain, islice, zip_longest
from typing import Any

from bot.model import FieldPath, Maybe, PlanAction, Planned, Resource, Unknown, format_path
from bot.model.diff import Delta, Differ
from bot.model.paths import Named, item_steps
from bot.model.secrets import HIDDEN, KnownSecrets
from bot.model.secrets.data import Redactor
from bot.model.wording import printable, shared_start, split_lines

MAX_LINES = 200
MAX_LINE_CHARS = 200

_MAX_ALIGNED = 2_000
_CONTEXT_CHARS = 40
_ITEM_KEYS = ("mountPath", "containerPort", "port", "key", "host", "path", "alert", "type", "name")
_NEEDS_QUOTES = re.compile(r"(?is)|\s.*|.*\s|[-+]?[\d.]+|true|false|null")
_PRIVATE = "! Values are left out, since the review read a private source."


class _ByKey(Differ):
    """An item that comes or goes is one difference, though it shifts all that follow."""

    def in_lists(self, lists: Delta) -> Iterator[Delta]:
        old, new = lists.old, lists.new
        is_named = all(isinstance(step, Named) for side in (old, new) for step in item_steps(side))
        if is_named or len(old) + len(new) > _MAX_ALIGNED:
            yield from super().in_lists(lists)
            return
        keys = SequenceMatcher(None, [*map(_key_of, old)], [*map(_key_of, new)], autojunk=False)
        for _, *ends in keys.get_opcodes():
            for was, now in zip_longest(range(*ends[:2]), range(*ends[2:])):
                one, other = None if was is None else old[was], None if now is None else new[now]
                yield from self.within(lists.inner(was if now is None else now, one, other, was))


def _key_of(item: Any) -> str:
    keys = (key for key in _ITEM_KEYS if isinstance(item, dict) and key in item)
    return next((repr((key, item[key])) for key in keys), None) or repr(item)


@dataclass(frozen=True)
class DiffWriter:
    known: KnownSecrets
    shows_values: bool

    def lines(self, entry: Planned) -> tuple[str, ...]:
        lines = list(islice(self._all(entry), MAX_LINES + 1))
        if len(lines) > MAX_LINES:
            lines[-1] = f"! Only the first {MAX_LINES} lines are shown."
        shown = (printable(line[: MAX_LINE_CHARS + 1].expandtabs(4)) for line in lines)
        return tuple(it if len(it) <= MAX_LINE_CHARS else f"{it[:MAX_LINE_CHARS]}…" for it in shown)

    def _all(self, entry: Planned) -> Iterator[str]:
        before, after = entry.change.before, entry.change.after
        old, new = (side and side.shown_body for side in (before, after))
        names = (f"! {self.known.redact(name)} changes" for name in entry.fields)
        if not self.shows_values:
            return chain(names, [_PRIVATE])
        summary = map(self.known.redact, after.summary_since(before) if after else ())
        if before and after and old is not None and new is not None:
            deltas = (
                it for it in _ByKey().deltas(old, new) if entry.concerns(format_path(it.path))
            )
            edits = (line for delta in deltas for line in self._delta(before, after, delta))
            lines = chain(edits, summary)
            return chain([first], lines) if (first := next(lines, None)) else names
        if entry.action in (PlanAction.CREATE, PlanAction.DELETE) and (body := new or old):
            whole = self._hidden(entry.change.resource, (), body)
            return chain(_signed("+" if new else "-", self._block(whole)), summary)
        return names

    def _delta(self, before: Resource, after: Resource, delta: Delta) -> Iterator[str]:
        name = self.known.redact(format_path(delta.path))
        if isinstance(delta.old, list) and isinstance(delta.new, list):
            yield f"! {name} is in another order"
            return
        old = self._hidden(before, delta.old_path or delta.path, delta.old)
        new = self._hidden(after, delta.path, delta.new)
        if isinstance(old, str) and isinstance(new, str) and "\n" in old + new:
            was, now = (split_lines(self._text(text)) for text in (old, new))
            if was != now:
                yield from (f"  {name}: |", *_line_diff(was, now))
                return
        was, now = ([] if it is None else list(self._entry(f"{name}:", it)) for it in (old, new))
        if was == now:
            is_secret = HIDDEN in "".join(now)
            yield f"! {name} changes" + " in a hidden value" * is_secret
            return
        if len(was) == len(now) == 1:
            was, now = ([line] for line in _around_the_edit(was[0], now[0], len(name) + 2))
        yield from chain(_signed("-", was), _signed("+", now))

    @staticmethod
    def _hidden(resource: Resource, path: FieldPath, value: Any) -> Any:
        return Redactor(resource.is_secret).redacted(value, path, resource.body)

    def _block(self, value: Any) -> Iterator[str]:
        """A map or a list, much as YAML writes it."""
        if isinstance(value, dict):
            for key in (key for key in value if value[key] is not None):
                yield from self._entry(f"{self.known.redact(str(key))}:", value[key])
            return
        for item in value:
            is_block = isinstance(item, dict | list) and item
            lines = self._block(item) if is_block else self._entry("-", item)
            for number, line in enumerate(lines):
                yield ("  " if number else "- ") + line if is_block else line

    def _entry(self, start: str, value: Any) -> Iterator[str]:
        if isinstance(value, Maybe):
            value = Unknown() if value.value is None else value.value
        if isinstance(value, dict | list) and value:
            yield start
            yield from (f"  {line}" for line in self._block(value))
        elif isinstance(value, str) and "\n" in value:
            yield f"{start} |"
            yield from (f"  {line}" for line in split_lines(self._text(value)))
        else:
            yield f"{start} {self._scalar(value)}"

    def _scalar(self, value: Any) -> str:
        if isinstance(value, Unknown):
            return self._text(value.shape).replace("{}", "<computed>")
        if not isinstance(value, str):
            return self._text(json.dumps(value, default=str))
        return f'"{self._text(value)}"' if _NEEDS_QUOTES.fullmatch(value) else self._text(value)

    def _text(self, text: str) -> str:
        return self.known.redact(text, even_ordinary=True)


def _signed(sign: str, lines: Iterable[str]) -> Iterator[str]:
    return (f"{sign} {line}" for line in lines)


def _line_diff(old: list[str], new: list[str]) -> Iterator[str]:
    start = max(0, shared_start(old, new) - 2)
    old, new = old[start:], new[start:]
    end = max(0, shared_start(old[::-1], new[::-1]) - 2)
    old, new = old[: len(old) - end], new[: len(new) - end]
    if len(old) + len(new) > _MAX_ALIGNED:
        yield f"!   {len(old)} lines give way to {len(new)}"
        return
    for line in islice(unified_diff(old, new, n=2, lineterm=""), 3, None):
        yield "    …" if line[0] == "@" else f"{line[0]}   {line[1:]}"


def _around_the_edit(old: str, new: str, kept: int) -> tuple[str, str]:
    """Two long lines lose their common start, after the first `kept` characters."""
    start = shared_start(old, new) - _CONTEXT_CHARS
    if max(len(old), len(new)) <= MAX_LINE_CHARS or start <= kept:
        return old, new
    return f"{old[:kept]}…{old[start:]}", f"{new[:kept]}…{new[start:]}"
