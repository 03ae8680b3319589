"""Keeps text from being taken as Markdown, HTML, a mention or a reference."""

import re

from bot.model.secrets import redact
from bot.model.wording import CODE_SPAN, MAX_QUOTED_CHARS, backticks_around, printable

_MARKUP = re.compile(r"[\\`*\[\]|~$]|(?<![^\W_])_|_(?![^\W_])")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# GitHub finds these after it has parsed the Markdown, so a backslash would not stop them.
_MENTION_OR_REFERENCE = re.compile(r"(?<!\S)[(\"']?[@#](?=\w)|(?<=\W)@(?=\w)")
_WORD_JOINER = "\u2060"


def prose(text: str) -> str:
    """One line in which code spans are the only markup."""
    text = printable(" ".join(filter(None, map(str.strip, text.splitlines()))))
    parts, position = [], 0
    for span in CODE_SPAN.finditer(text):
        parts += [_plain(text[position : span.start()]), span[0]]
        position = span.end()
    return "".join([*parts, _plain(text[position:])])


def fenced(lines: list[str], language: str) -> str:
    body = "".join(f"{line}\n" for line in lines)
    fence = backticks_around(body, at_least=3)
    return f"{fence}{language}\n{body}{fence}"


def html_code(text: str) -> str:
    """For a line of HTML, where a code span would stay as it is written."""
    return f"<code>{printable(redact(text)[:MAX_QUOTED_CHARS]).translate(_ENTITIES)}</code>"


def size_of(text: str) -> int:
    return len(text.encode(errors="replace"))


def _plain(text: str) -> str:
    text = _MENTION_OR_REFERENCE.sub(rf"\g<0>{_WORD_JOINER}", text)
    return _MARKUP.sub(r"\\\g<0>", text).translate(_ENTITIES)
