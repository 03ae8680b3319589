"""Which files may hold an operator's code."""

from bot.files.sorts import is_shipped_code

SUFFIXES = (".go", ".rs")


def may_be_operator(path: str) -> bool:
    return path.endswith(SUFFIXES) and is_shipped_code(path)
