"""Hides what may be a secret in the lines around a finding, which no rule has vouched for.

It goes by the text alone, because the file may be a template or may not parse. In doubt it hides.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum, auto

from bot.output.redaction import redact

HIDDEN = "•••"

_CODE = (".go", ".py", ".rs", ".ts", ".mts", ".cts", ".tsx", ".js", ".mjs", ".cjs", ".tpl")
_DATA = (".yaml", ".yml", ".json")
_WITHOUT_VALUES = re.compile(
    r"(^|/)(templates/.*\.ya?ml|Chart\.(yaml|lock)|go\.mod|package\.json|wedgewatch\.yaml)$"
)

_DOCUMENT_START = re.compile(r"---(\s|$)")
_MANIFEST = re.compile(r'^(kind|\{?\s{0,4}"kind")\s*:', re.MULTILINE)
_SECRET_KIND = re.compile(r"""\bkind["']?\s*:\s*([&!]\S*\s+)*["']?(Secret(List)?\b|\*)""")
_KEY = re.compile(r"""\s*(- +)*(["']?[\w./-]+["']?(:(?=\s|$)| :?=(?=\s)|=(?=["'])))?""")
_BLOCK_SCALAR = re.compile(r"[|>][+\d-]*\s*(#.*)?$")
_LONG_QUOTE = re.compile("\"\"\"|'''|`")
_SIGN_OF_SECRET = re.compile(
    r"pass|pwd|token|credential|private|dsn|authorization|secure|(api|access|_|-)key"
    r"|secret(?!name|keyref|ref)|\b(string_?|binary)?data\W*[:=]",
    re.IGNORECASE,
)
# Any of Helm's values, Flux's variables or a patch's values may end up in a Secret.
_HOLDS_VALUES = re.compile(
    r"""\b(values(Object|Inline)?|parameters|substitute|literals|patch\w*)["']?\s*[:=]""",
    re.IGNORECASE,
)
_NAME_OF_PAIR = re.compile(r"""\s*(- +)?["']?name["']?\s*:""", re.IGNORECASE)
_FLAG = re.compile(r"""\s*(- +)?["']?--?[\w-]+["']?,?$""")


class _Risk(IntEnum):
    NONE = auto()
    DOUBT = auto()
    SECRET = auto()


@dataclass(frozen=True)
class Masked:
    """One line, with its key kept and its value perhaps hidden."""

    text: str
    if_vouched: str
    """How it reads where the review has traced it to a field that is no secret."""


@dataclass(frozen=True)
class _Holder:
    """A line above, to which the following ones belong."""

    indent: int
    risk: _Risk
    holds_text: bool
    """What is below it has no keys, however it looks."""


def masked(path: str, lines: list[str]) -> list[Masked]:
    shown = []
    is_code, has_keys = path.endswith(_CODE), path.endswith(_CODE + _DATA)
    for document in _documents(lines):
        text = "\n".join(document)
        is_known = is_code or _WITHOUT_VALUES.search(path) or _MANIFEST.search(text)
        least = _Risk.NONE if is_known and not _SECRET_KIND.search(text) else _Risk.DOUBT
        for line, (risk, is_text) in zip(document, _risks(document, is_code), strict=True):
            plain, hidden = redact(line), _hidden(line, has_keys and not is_text)
            shown.append(
                Masked(
                    plain if max(risk, least) is _Risk.NONE else hidden,
                    hidden if risk is _Risk.SECRET else plain,
                )
            )
    return shown


def key_of(line: str) -> str:
    """A line's indentation, dashes and key."""
    return match[0] if (match := _KEY.match(line)) else ""


def _documents(lines: list[str]) -> Iterator[list[str]]:
    starts = [0, *(index for index, it in enumerate(lines) if _DOCUMENT_START.match(it))]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        yield lines[start:end]


def _risks(lines: list[str], is_code: bool) -> Iterator[tuple[_Risk, bool]]:
    """The risk of each line, with that of those which hold it, and whether it is mere text."""
    holders: list[_Holder] = []
    is_in_string = False
    for index, line in enumerate(lines):
        text = line.strip()
        # A list may stand at its key's own indentation.
        indent = 2 * (len(line) - len(line.lstrip())) + text.startswith("- ")
        is_aside = is_in_string or not text or text.startswith(("#", "//", "{{"))
        while holders and holders[-1].indent >= indent and not is_aside:
            holders.pop()
        risk = max([_own_risk(lines, index), *(it.risk for it in holders[-1:])])
        is_text = is_in_string or any(it.holds_text for it in holders[-1:])
        yield risk, is_text
        if not is_aside:
            holders.append(_Holder(indent, risk, is_text or bool(_BLOCK_SCALAR.search(text))))
        if is_code and (is_in_string or not is_aside) and len(_LONG_QUOTE.findall(text)) % 2:
            is_in_string = not is_in_string


def _own_risk(lines: list[str], index: int) -> _Risk:
    """A value's name may stand on the next line or the last, as in `env` and `args`."""
    line, before = lines[index], lines[max(0, index - 1) : index]
    names = list(filter(_FLAG.match, before))
    if key_of(line).strip("\t -\"':").lower() == "value":
        names += filter(_NAME_OF_PAIR.match, before + lines[index + 1 : index + 2])
    if any(map(_SIGN_OF_SECRET.search, [line, *names])):
        return _Risk.SECRET
    return _Risk.DOUBT if _HOLDS_VALUES.search(line) else _Risk.NONE


def _hidden(line: str, has_keys: bool) -> str:
    start = key_of(line) if has_keys else line[: len(line) - len(line.lstrip())]
    if not line[len(start) :].strip(" \t{}[](),;|>-"):
        return line
    return f"{start} {HIDDEN}" if start.strip(" \t-") else start + HIDDEN
