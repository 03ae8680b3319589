"""Secrets in any text: a message, a command, a log line, or one string of an object.

Each pattern starts only where a run of its own characters does, or has a bound, so that a search
takes linear time.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from bot.model.secrets.names import gives_nothing_away, names_a_secret

HIDDEN = "•••"

Range = tuple[int, int]

# In JSON a line break is `\n`, in an address a space is `%20`, and neither ends at a `\b`.
_START = r"(?:(?<![\w-])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=\\u00[0-9a-f]{2}))"
_TOKENS = (
    r"(?:gh[pousr]|github_pat)_[\w.-]{8,}",
    r"eyJ[\w-]{4,}+\.[\w-]++\.[\w-]*",
    r"(?:AKIA|ASIA)[0-9A-Z]{16}\b",
    r"AIza[\w-]{35}",
    r"(?:gl(?:pat|rt|dt|ptt)-|xox[abeprs]-|xapp-\d|GOCSPX-|ya29\.|hv[sb]\.|pypi-AgE)[\w.-]{10,}",
    r"(?:[sr]k_(?:live|test)|whsec|dckr_pat|dop_v1|glsa|glc|sntry[su])_[\w+/=-]{16,}",
    r"(?:npm_|hf_|pul-|sk-|shpat_)[A-Za-z0-9]{32,}",
    r"(?:sk-(?:ant|proj)|tskey)-[\w-]{20,}",
    r"SG\.[\w-]{22}\.[\w-]{43}",
    r"AGE-SECRET-KEY-1[0-9A-Z]{20,}",
    # A PEM block of a private key, in base64.
    r"LS0tLS1CRUdJTi(?:BQUklWQVRF|BSU0EgUFJJ|BFQyBQUklW|BPUEVOU1NI)[\w+/=]*",
)
# Each has one group, which is what to hide.
_SHAPES = (
    rf"{_START}({'|'.join(_TOKENS)})",
    r"(gh[pousr]_[A-Za-z0-9]{30,})",
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----((?:[^-`\"']|-(?!----))*+)",
    r"(?:Basic|Bearer) (?![A-Z]?[a-z-]+\b(?![+/=.]))([\w+/=.~-]{12,})",
    r"(?i:authorization)[\\\"']{0,2}[:=]\W{0,4}(?i:basic|bearer|token) ([\w+/=.~-]+)",
    r"://[^/\s:\"'`\[]{0,256}+:([^/\s\"`]{1,256}|(?!\d+[/,])[^\s\"'`@]{1,256}+)@",
    r"://((?=[a-zA-Z_-]{0,256}\d)[\w-]{16,256}+)@",
    r"(?<![\w.-])[\w.-]++:([^\s@]{1,256}+)@(?:tcp|unix)\(",
    r"(?:hooks\.slack\.com/\w+|discord(?:app)?\.com/api/webhooks)/([\w/-]{16,})",
    r"api\.telegram\.org/bot(\d+:[\w-]+)",
    r"[?&](?:sig|[\w-]{0,12}[sS]ignature|key)=([\w%+/=-]{16,})",
    r" (?:-u|--user)[ =][\"']?[\w.@-]{1,64}:(?!\d+\b)([^\s\"'`]+)",
)
_NAME = re.compile(
    r"""(?<![\w.-])(?P<name>[\w.-]++)"""
    r"""(?P<sign>(?:\\?["'])?(?:=(?![=~>])|[ ]:?=[ ]|:[ \t]*+)|[ ]++|["'],[ ]?(?=["']))"""
)
_QUOTED = re.compile(r"""\\"(.{0,4096}?)\\"|"((?:[^"\\\n]|\\.)*+)"?|'([^'\n]*+)'?""")
_BARE = re.compile(r"""(?:\{\{[^{}]*\}\}|\$\{[^{}]*\}|[^\s"'`&;\\])++""")
_ENDS_THE_TEXT = re.compile(r"""[ \t]*+(?:[\r\n"'`#]|\\n|\Z)""")


def redact(text: str) -> str:
    return hide(text, secret_ranges(text))


def secret_ranges(text: str) -> list[Range]:
    return [*shaped_ranges(text), *named_ranges(text)]


def shaped_ranges(text: str) -> Iterator[Range]:
    for found in _shapes().finditer(text):
        if not gives_nothing_away(found[found.lastindex or 0]):
            yield found.span(found.lastindex or 0)


def named_ranges(text: str, start: int = 0, end: int | None = None) -> Iterator[Range]:
    part, position = text[start:end], 0
    while found := _NAME.search(part, position):
        position = found.end()
        if value := _value_after(found, part):
            position = value[1]
            if not gives_nothing_away(part[value[0] : value[1]]):
                yield start + value[0], start + value[1]


def hide(text: str, ranges: Iterable[Range]) -> str:
    """Lines and their indentation stay."""
    parts, position = [], 0
    for start, end in _joined(ranges):
        parts += [text[position:start], re.sub(r"\S(?:[^\r\n]*\S)?", HIDDEN, text[start:end])]
        position = end
    return "".join([*parts, text[position:]])


def _joined(ranges: Iterable[Range]) -> list[Range]:
    joined: list[Range] = []
    for start, end in sorted(ranges):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return joined


def _value_after(found: re.Match[str], text: str) -> Range | None:
    """The secret in `PASSWORD=x`, `--password x` or `"password": "x"`, but not in a sentence."""
    name, sign, start = found["name"], found["sign"].strip("\\\"'"), found.end()
    is_argument = sign.strip() in ("", ",")
    if (is_argument and not name.startswith("-")) or not names_a_secret(name):
        return None
    if quoted := _QUOTED.match(text, start):
        is_next_flag = is_argument and quoted[quoted.lastindex or 0].startswith("-")
        is_closing = sign == "=" and text[start + 1 : start + 2] in ("", " ", ",", "]", "\n")
        return None if is_next_flag or is_closing else quoted.span(quoted.lastindex or 0)
    # A bare colon is that of an image's tag, a port or a line number.
    if sign == ":" or (text[start : start + 1] in "-[|>" and sign != "="):
        return None
    if not (bare := _BARE.match(text, start)):
        return None
    word = bare[0] if bare[0].startswith(("$", "{{")) else bare[0].rstrip(",}])")
    end = start + len(word.rstrip(","))
    if sign == "=" or is_argument:
        # `--password is required` is a sentence.
        return (start, start) if word in ("is", "must", "or", "and", "flag") else (start, end)
    is_last = end < bare.end() or _ENDS_THE_TEXT.match(text, end)
    is_alone = found.start() == 0 or not word.isalpha() or text[found.start() - 1] == "\n"
    return (start, end) if is_last and is_alone and not word.startswith("{") else (end, end)


@cache
def _shapes() -> re.Pattern[str]:
    return re.compile("|".join(_SHAPES))
