"""Secrets in parsed data, from one value to a whole object."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from bot.model.paths import FieldPath, Named
from bot.model.secrets.names import (
    LABELS,
    Holder,
    Secrecy,
    gives_nothing_away,
    is_secret_flag,
    labels_a_secret,
)
from bot.model.secrets.prose import HIDDEN, Range, hide, secret_ranges
from bot.model.values import Maybe, Unknown, dig


def redact_data(data: Any) -> Any:
    """A copy with the same keys, and with HIDDEN for each secret."""
    return Redactor().redacted(data)


@dataclass
class Redactor:
    is_declared: Callable[[FieldPath], bool] = lambda _: False
    """Whether the data's type has a secret at, or somewhere below, a path."""
    found: list[str] = field(default_factory=list, repr=False)
    """What it has hidden so far."""

    def redacted(self, value: Any, path: FieldPath = (), root: Any = None) -> Any:
        """The value as it may be shown if it stands at `path` in `root`."""
        secrecy, data, is_item = Secrecy.OPEN, root, False
        for index, step in enumerate(path, 1):
            data = data.value if isinstance(data, Maybe) else data
            if isinstance(step, Named):
                items = data if isinstance(data, list) else []
                named = (item for item in items if dig(item, ["name"]) == step.name)
                data = next(named, {"name": step.name})
            else:
                item = value if index == len(path) else dig(data, [step])
                secrecy, data = _below(secrecy, data, _holder(data, is_item), step, item), item
            is_item = not isinstance(step, str)
        return self._copy(value, secrecy, path if self.is_declared(path) else None, is_item)

    def _copy(self, value: Any, secrecy: Secrecy, declared: FieldPath | None, is_item: bool) -> Any:
        """`declared` is the path, for as long as the type has secrets that way."""
        if isinstance(value, Maybe):
            return Maybe(self._copy(value.value, secrecy, declared, is_item))
        if not isinstance(value, dict | list):
            return self._scalar(value, secrecy if declared is None else Secrecy.SEALED)
        copies, holder = {}, _holder(value, is_item)
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            path = None if declared is None else (*declared, step)
            path = path if path and self.is_declared(path) else None
            below = _below(secrecy, value, holder, step, item)
            copies[step] = self._copy(item, below, path, isinstance(value, list))
        if isinstance(value, list):
            return list(copies.values())
        # A reader's own kind of map may hold more than its entries.
        same_kind = copy(value)
        same_kind.update(copies)
        return same_kind

    def _scalar(self, value: Any, secrecy: Secrecy) -> Any:
        if value is None or (isinstance(value, bool) and secrecy is not Secrecy.SEALED):
            return value
        if isinstance(value, Unknown):
            is_open = secrecy is Secrecy.OPEN and not _ranges_in(value.shape)
            return value if is_open else Unknown()
        text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
        ranges = _ranges_in(text) if isinstance(value, str | bytes) else []
        self.found += [text[start:end] for start, end in ranges]
        if secrecy is Secrecy.SEALED or (secrecy is Secrecy.NAMED and not gives_nothing_away(text)):
            self.found.append(text)
            return HIDDEN
        return hide(text, ranges) if ranges else value


def _holder(data: Any, is_item: bool) -> Holder:
    if not isinstance(data, dict):
        return Holder()
    labels = (data.get(key) for key in LABELS)
    is_labelled = any(isinstance(label, str) and labels_a_secret(label) for label in labels)
    return Holder(data, is_item, is_labelled, data.get("kind") == "Secret")


def _below(secrecy: Secrecy, data: Any, holder: Holder, step: object, item: Any) -> Secrecy:
    if not isinstance(step, int):
        return secrecy.below(str(step), holder)
    is_argument = is_secret_flag(dig(data, [step - 1])) and not _is_flag(item)
    return max(secrecy, Secrecy.NAMED) if is_argument else secrecy


def _is_flag(item: Any) -> bool:
    return isinstance(item, str) and item.startswith("--")


@lru_cache(2**13)
def _ranges_in(text: str) -> list[Range]:
    """A string may hold a whole file, and each render of a chart repeats it."""
    if "\n" not in text and not text.startswith(("{", "[")):
        return secret_ranges(text)
    from bot.model.secrets.source import Source

    return Source("", text).secrets
