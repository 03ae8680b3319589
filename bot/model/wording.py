"""Quoting the pull request's own text in a message, and spelling names."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import lru_cache
from itertools import takewhile

from bot.model.secrets import redact

MAX_QUOTED_CHARS = 200
MAX_LISTED = 5
_SHORTEST_WITH_A_SLIP = 4
_MAX_SEARCHED_CHARS = 20_000
CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")


def printable(text: str) -> str:
    """Spell out line breaks, terminal escapes and other invisible characters."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


@lru_cache(4096)
def folded(name: str) -> str:
    """Equal for `enableNodePublicIP`, `EnableNodePublicIP` and `enable_node_public_ip`."""
    return name.replace("_", "").replace("-", "").lower()


def nearest(word: str, known: Iterable[str], cutoff: float = 0.8) -> str | None:
    """The name that a misspelt one most likely stands for."""
    by_folded = {folded(name): name for name in known if name != word}
    close = get_close_matches(folded(word[:100]), by_folded, n=1, cutoff=cutoff)
    return by_folded[close[0]] if close else None


def is_slip(one: str, other: str) -> bool:
    """Whether two names differ by a keystroke, and not as siblings such as `db-1` and `db-2` do."""
    if one == other or min(len(one), len(other)) < _SHORTEST_WITH_A_SLIP:
        return False
    if folded(one.replace(".", "")) == folded(other.replace(".", "")):
        return True
    start = shared_start(one, other)
    end = shared_start(one[start:][::-1], other[start:][::-1])
    left, right = one[start : len(one) - end], other[start : len(other) - end]
    is_swap = len(left) == 2 and left == right[::-1]
    is_small = is_swap or max(len(left), len(right)) == 1
    words = set(re.split("[-._]", one)) ^ set(re.split("[-._]", other))
    return is_small and (left + right).isalpha() and max(map(len, words), default=0) > 2


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


@lru_cache(4096)
def camel_case(name: str) -> str:
    first, *rest = name.strip("_").split("_")
    return first[:1].lower() + first[1:] + "".join(word[:1].upper() + word[1:] for word in rest)


def backticks_around(text: str, at_least: int) -> str:
    """A run of backticks that nothing in `text` can close."""
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])


def code(value: object) -> str:
    """A code span, with a mask for whatever has the shape of a secret."""
    return code_span(redact(str(value)[:_MAX_SEARCHED_CHARS]))


def code_span(whole: str) -> str:
    """A one-line Markdown code span, in which nothing mentions, links or closes a tag."""
    text = printable(whole[:MAX_QUOTED_CHARS]) or '""'
    if len(whole) > MAX_QUOTED_CHARS:
        text += "…"
    return whole_code_span(text)


def whole_code_span(whole: str) -> str:
    """For a command, which is of no use cut short."""
    text = printable(whole)
    fence = backticks_around(text, at_least=1)
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def code_list(values: Iterable[object], joint: str = "and") -> str:
    """Code spans joined as in a sentence. A long list ends with a count."""
    spans = [code(value) for value in values]
    if len(spans) > MAX_LISTED:
        spans[MAX_LISTED - 1 :] = [f"{len(spans) - MAX_LISTED + 1} more"]
    return f" {joint} ".join(filter(None, [", ".join(spans[:-1]), *spans[-1:]]))


def split_lines(text: str) -> list[str]:
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")] if text else []
