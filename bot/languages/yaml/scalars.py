"""What an unquoted YAML scalar means, which depends on who reads it."""

import math
import re
from collections.abc import Callable

Dialect = Callable[[str], object]


def _spellings(words: str, value: object) -> dict[str, object]:
    return {form(word): value for word in words.split() for form in (str, str.title, str.upper)}


_WORDS = {"": None} | _spellings("~ null", None)
_WORDS |= _spellings("true", True) | _spellings("false", False)
_OLD_WORDS = _WORDS | _spellings("y yes on", True) | _spellings("n no off", False)
_OLD_WORDS |= dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan)
_OLD_WORDS |= {
    sign + word: math.inf for sign in ("", "+", "-") for word in (".inf", ".Inf", ".INF")
}

_INTEGER = re.compile(
    r"[-+]?(?:0[xX][0-9a-fA-F]+|0[oO][0-7]+|0[bB][01]+|(?P<octal>0[0-7]*)|[1-9][0-9]{0,19})"
)
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")


def as_kubectl(text: str) -> object:
    """YAML 1.1 as go-yaml v2 resolves it: `y` is true, `0644` octal, `22:22` and dates text."""
    return _OLD_WORDS[text] if text in _OLD_WORDS else _number(text)


def as_yaml_1_2(text: str) -> object:
    return _WORDS[text] if text in _WORDS else _number(text)


def as_text(text: str) -> object:
    """For files without numbers, in which `1.30` and `off` must stay as they are written."""
    return _WORDS.get(text, text)


def through_json(number: float) -> float:
    """A number as it comes out of Go's JSON encoder, which writes `1.0` as `1`."""
    return int(number) if number.is_integer() and abs(number) < 1e21 else number


def _number(text: str) -> object:
    if text[0] not in "0123456789+-.":
        return text
    digits = text.replace("_", "")
    if match := _INTEGER.fullmatch(digits):
        integer = int(digits, 8 if match["octal"] else 0)
        if -(2**63) <= integer < 2**64:
            return integer
    if _FLOAT.fullmatch(digits) and math.isfinite(number := float(digits)):
        return through_json(number)
    return text
