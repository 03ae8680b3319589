"""Regular expressions that users write. CEL runs them with RE2, which never backtracks."""

from dataclasses import dataclass
from functools import lru_cache

from bot.model.kubernetes.cel.language import CelError, Language

_CEL = Language("text", "pattern")


@dataclass(frozen=True)
class LinearPattern:
    source: str

    def check(self) -> None:
        """Raises a CelError that says what is wrong with it."""
        _search(self.source, "")
        self.fullmatch("")

    def fullmatch(self, text: str) -> bool:
        return _search(f"^(?:{self.source})$", text)


@lru_cache(maxsize=4096)
def matches_whole(pattern: str, text: str) -> bool:
    """For a pattern from a manifest. A malformed one matches nothing."""
    if pattern == ".*" or pattern.isalnum():
        return pattern in (".*", text)
    try:
        return LinearPattern(pattern).fullmatch(text)
    except CelError:
        return False


@lru_cache(maxsize=4096)
def is_found(pattern: str, text: str) -> bool | None:
    """None where the pattern cannot be run."""
    try:
        return _search(pattern, text)
    except CelError:
        return None


def _search(pattern: str, text: str) -> bool:
    return bool(_CEL.evaluate("text.matches(pattern)", {"text": text, "pattern": pattern}))
