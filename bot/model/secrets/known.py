"""Values that are secrets in one place, and so wherever they are copied to."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from contextlib import suppress

from bot.model.secrets.names import gives_nothing_away
from bot.model.secrets.prose import Range, hide, redact

_MIN_CHARS = 4
_START_CHARS = 6
_SURE_CHARS = 32
_ORDINARY = re.compile(r".{0,5}|[A-Z]?[a-z]{1,15}|[A-Z]{1,15}|[\d.]{1,7}[a-zA-Z]{0,2}")
_PLACE = re.compile(r"(?<![^\W_])\S|(?<=\\[nrt])\S")
_JOINED_BEFORE = re.compile(r"(?<=\w[-./_])|(?<=[<\s]\.)")
_JOINED_AFTER = re.compile(r"[-./_]\w")


class KnownSecrets:
    """`public` holds the paths and names that are shown anyway. A mask would point one out."""

    def __init__(self, values: Iterable[str] = (), public: str = "") -> None:
        self._values = {form for value in set(values) for form in _forms(value)}
        self._public = public
        self._are_public: dict[str, bool] = {}
        # By their start, and then by length, so that a search does not depend on their number.
        self._starts: dict[str, dict[int, dict[str, str]]] = {}
        for value in sorted(self._values, key=len):
            if len(value) >= _MIN_CHARS:
                start = value[:_SURE_CHARS]
                sizes = self._starts.setdefault(value[:_MIN_CHARS], {})
                sizes.setdefault(len(start), {})[start] = value

    def __contains__(self, value: str) -> bool:
        return value in self._values and not self._is_public(value)

    def redact(self, text: str, *, even_ordinary: bool = False) -> str:
        """The whole policy. A value such as `admin` or `5432` is too common to count by default."""
        return redact(hide(text, self.ranges(text, even_ordinary=even_ordinary)))

    def ranges(self, text: str, *, even_ordinary: bool = False) -> Iterator[Range]:
        for place in _PLACE.finditer(text) if self._starts else ():
            start = place.start()
            for size, values in self._starts.get(text[start : start + _MIN_CHARS], {}).items():
                value = values.get(text[start : start + size])
                if value is None or self._is_public(value):
                    continue
                end = start + size
                if size == _SURE_CHARS:
                    yield start, _end_of(value, text, start)
                elif text[end : end + 1].isalnum() and size < 2 * _START_CHARS:
                    continue
                elif not _ORDINARY.fullmatch(value) or (
                    even_ordinary and _is_alone(text, start, end)
                ):
                    yield start, end

    def starts_one(self, text: str) -> bool:
        """For a tool that quotes only the first few characters of a value."""
        sizes = self._starts.get(text[:_MIN_CHARS], {})
        return any(start.startswith(text) for values in sizes.values() for start in values)

    def _is_public(self, value: str) -> bool:
        if value not in self._are_public:
            self._are_public[value] = value in self._public
        return self._are_public[value]


def _forms(value: str) -> Iterator[str]:
    """A Secret's data is in base64, and a file is quoted line by line."""
    texts = [value]
    with suppress(ValueError):
        decoded = b64decode(value, validate=True).decode()
        texts += [decoded] if "".join(decoded.split()).isprintable() else []
    for text in texts:
        lines = [line.strip() for line in text.splitlines()]
        # Of a file, only a line that is one long word, as in a key.
        own = lines if len(lines) == 1 else [line for line in lines if _is_blob(line)]
        yield from (line for line in own if not gives_nothing_away(line))
    if not gives_nothing_away(value) and len(value) >= _START_CHARS:
        yield b64encode(value.encode(errors="replace")).decode()


def _is_blob(line: str) -> bool:
    return bool(re.fullmatch(r"[\w+/=-]{12,}", line))


def _end_of(value: str, text: str, start: int) -> int:
    """A long value may have been cut, or be another with the same start."""
    end = start
    while end < len(text) and text[end] == value[end - start : end - start + 1]:
        end += 1
    while text[end : end + 1].isalnum():
        end += 1
    return end


def _is_alone(text: str, start: int, end: int) -> bool:
    """Not a part of a path, a name or a field's path."""
    return not (_JOINED_BEFORE.match(text, start) or _JOINED_AFTER.match(text, end))
