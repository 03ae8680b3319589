"""The examples that a values file holds in its comments."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from typing import Any, NamedTuple

from bot.ecosystems.kubernetes.helm.language.terms import ValuePath
from bot.files.failures import Unreadable
from bot.languages.yaml.documents import load_documents
from bot.model.text import TextFile

_KEY = re.compile(r"""( *)["']?([\w./-]+)["']?: *(.*?) *(?:(?<= )#.*)?""")
_STARTS_DATA = re.compile(r""" *(- +\S|["']?[a-z][\w./-]*["']?:( |$))""")
_PROSE = re.compile(
    r" *((?i:refs?|notes?|e\.?g\.?|i\.?e\.?|examples?|see|docs?|default|https?|options?|values):"
    r"|(- |[\w./-]+: )([^\s'\"{\[#|>:]+ ){3})"
)
_EMPTY = ("", "{}", "[]", "~", "null")


class _Key(NamedTuple):
    path: ValuePath
    indent: int
    written: str


class _Remark(NamedTuple):
    """A run of comment lines, between two keys."""

    lines: list[str]
    above: list[_Key]
    """The key before it, and those that hold that one."""
    is_close: bool
    below: _Key | None


class Comments:
    def __init__(self, text: str) -> None:
        self._remarks = list(_remarks(text.replace("\r", "").split("\n")))

    def example(self, path: ValuePath) -> Any:
        """Only the remarks beside the key, or beside what holds it, are parsed."""
        for remark in self._remarks:
            near = [key.path for key in (*remark.above[-1:], remark.below) if key]
            if any(
                one[:-1] == path[: len(one) - 1] or one[: len(path) - 1] == path[:-1]
                for one in near
            ):
                for at, value in _examples(remark, path):
                    for step in path[len(at) :]:
                        value = value.get(step) if isinstance(value, dict) else None
                    if isinstance(value, dict):
                        value = {key: one for key, one in value.items() if one is not None}
                    if at == path[: len(at)] and value not in (None, "", [], {}):
                        return value
        return None


def _remarks(lines: list[str]) -> Iterator[_Remark]:
    stack: list[_Key] = []
    waiting: list[_Remark] = []
    is_close = False
    for is_comment, run in groupby(lines, lambda line: line.lstrip().startswith("#")):
        if is_comment:
            waiting.append(_Remark(list(run), list(stack), is_close, None))
            continue
        for line in run:
            if found := _KEY.fullmatch(line):
                stack = [key for key in stack if key.indent < len(found[1])]
                path = (*(stack[-1].path if stack else ()), found[2])
                stack.append(_Key(path, len(found[1]), found[3]))
                yield from (remark._replace(below=stack[-1]) for remark in waiting)
                waiting = []
            is_close = bool(found)
    yield from waiting


def _examples(remark: _Remark, wanted: ValuePath) -> Iterator[tuple[ValuePath, Any]]:
    last = remark.above[-1] if remark.above else None
    is_open = (
        last
        and last.written in _EMPTY
        and remark.is_close
        and last.path == wanted[: len(last.path)]
    )
    if not (is_open or any(f"{step}:" in line for step in wanted for line in remark.lines)):
        return
    named = {key.path[-1]: key.path for key in (last, remark.below) if key}
    filling: dict[str, Any] = {}
    for column, data in _chunks(remark.lines):
        if isinstance(data, list) and last and is_open and last.written != "{}":
            yield last.path, data
        for key, value in data.items() if isinstance(data, dict) else ():
            holders = [one.path for one in remark.above if one.indent < column]
            yield named.get(key, (*[(), *holders][-1], key)), value
            filling |= {} if key in named else {key: value}
    has_children = last and remark.below and remark.below.indent > last.indent
    if last and is_open and last.written != "[]" and not has_children:
        yield last.path, filling


def _chunks(lines: list[str]) -> Iterator[tuple[int, Any]]:
    """Each entry or list that parses, with the column of its `#`."""
    bare = [re.sub(r"^ *#+", lambda start: " " * len(start[0]), line) for line in lines]
    index = 0
    while index < len(bare):
        first, end = bare[index], index + 1
        if _STARTS_DATA.match(first) and not _PROSE.match(first):
            while end < len(bare) and _continues(first, bare[end]):
                end += 1
            with suppress(Unreadable):
                for document in load_documents(TextFile("", "\n".join(bare[index:end]))):
                    yield lines[index].index("#"), document.data
        index = end


def _continues(first: str, line: str) -> bool:
    depth, own = (len(one) - len(one.lstrip()) for one in (first, line))
    is_item = line.lstrip().startswith("- ") and (first.lstrip()[0] == "-" or first.endswith(":"))
    return bool(line.strip()) and (own > depth or (own == depth and is_item))
