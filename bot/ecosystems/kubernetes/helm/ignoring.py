"""`.helmignore`, whose patterns are not quite git's."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache

from bot.ecosystems.kubernetes.sources.charts import IGNORE_FILE

_PLAIN = re.compile(r"(?!.*\*\*)[\w.*~/-]+")
_ALWAYS = "templates/.*"


def without_ignored(files: Mapping[str, bytes]) -> dict[str, bytes] | None:
    """None where a pattern is better left to helm."""
    is_ignored = _matcher(files.get(IGNORE_FILE, b""))
    if is_ignored is None:
        return None
    return {path: data for path, data in files.items() if not is_ignored(path)}


@lru_cache(16)
def _matcher(listing: bytes) -> Callable[[str], object] | None:
    """Each render of a chart asks about the same paths."""
    lines = map(str.strip, listing.decode("utf-8-sig", "replace").splitlines())
    patterns = [_ALWAYS, *(line for line in lines if line and not line.startswith("#"))]
    if not all(_PLAIN.fullmatch(pattern) and pattern.count("*") < 4 for pattern in patterns):
        return None
    return lru_cache(2**12)(re.compile("|".join(map(_expression, patterns))).search)


def _expression(pattern: str) -> str:
    """One with a slash in it goes by the whole path, and any other by a name at any depth."""
    end = "/" if pattern.endswith("/") else r"(/|\Z)"
    start = "^" if "/" in pattern.removesuffix("/") else "(^|/)"
    parts = pattern.removesuffix("/").removeprefix("/").split("*")
    return start + "[^/]*".join(map(re.escape, parts)) + end
