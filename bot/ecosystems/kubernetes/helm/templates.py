"""What a chart's templates say, read as text."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

from bot.ecosystems.kubernetes.rendering.source import COMPUTED

_ACTION = re.compile(
    r"""\{\{-?\s*(/\*.*?\*/|(?:"(?:[^"\\\n]|\\.)*+"|`[^`]*+`|[^}]|\}(?!\}))*?)\s*?-?\}\}""",
    re.DOTALL,
)
_OPENS = re.compile(r"(if|range|with|define|block)\b")
_SILENT = re.compile(r"(if|range|with|define|block|else|end|break|continue)\b|/\*|\$[\w, $]*:?=")
_LITERAL = re.compile(r'"([^"\n]+)"')
_ASSIGNED = re.compile(r"(\$\w+)\s*:?=")


class Action(NamedTuple):
    start: int
    end: int
    code: str


class Block(NamedTuple):
    """From an `if`, `range`, `with` or `define` to its `end`."""

    start: int
    end: int
    heads: list[Action]
    """The opening action, and each `else`."""


def actions_in(text: str) -> Iterator[Action]:
    # Nothing after the last closing brace is an action, and searching it would take long.
    found = _ACTION.finditer(text, 0, text.rfind("}}") + 2)
    return (Action(match.start(), match.end(), match[1]) for match in found)


def blocks_in(text: str) -> Iterator[Block]:
    stack: list[list[Action]] = []
    for action in actions_in(text):
        if _OPENS.match(action.code):
            stack.append([action])
        elif stack and action.code.startswith("else"):
            stack[-1].append(action)
        elif stack and action.code == "end":
            heads = stack.pop()
            yield Block(heads[0].start, action.end, heads)


def masked(text: str) -> str:
    """Text of the same length that is most often YAML, with a filler for each computed scalar."""
    characters, actions = list(text), list(actions_in(text))
    definitions = (block for block in blocks_in(text) if block.heads[0].code.startswith("define"))
    for start, end, _ in [*actions, *definitions]:
        characters[start:end] = re.sub(r"[^\r\n]", " ", text[start:end])
    blank = "".join(characters)
    for start, end, code in actions:
        line = blank[blank.rfind("\n", 0, start) + 1 : (blank.find("\n", end) + 1) or len(blank)]
        if line.strip() and not _SILENT.match(code) and not re.search(r"\bn?indent\b", code):
            characters[start:end] = COMPUTED * (end - start)
    return "".join(characters)


class Templates:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self.texts = texts

    def names_reaching(self, function: re.Pattern[str]) -> set[str]:
        """The files and named templates that call a function, or include one that does."""
        return self.names_including(
            {name for name, code in self._code.items() if calls(code, function)}
        )

    def names_holding(self, pattern: re.Pattern[str]) -> set[str]:
        return {name for name, code in self._code.items() if pattern.search(code)}

    def names_including(self, names: set[str]) -> set[str]:
        """Those given, and all that include one of them."""
        reaching = set(names)
        while more := {
            name
            for name, code in self._code.items()
            if name not in reaching and includes(code, reaching)
        }:
            reaching |= more
        return reaching

    @cached_property
    def _code(self) -> dict[str, str]:
        """The actions of each file, and of each named template."""
        return {
            name or path: code for path, text in self.texts.items() for name, code in _pieces(text)
        }


# A chart is rendered on both sides and with each of its values files, and few templates differ.
@lru_cache(2048)
def _pieces(text: str) -> list[tuple[str, str]]:
    """The actions of each named template. Those outside them have no name."""
    pieces, outside = {}, text
    for start, end, heads in blocks_in(text):
        name = _LITERAL.search(heads[0].code)
        if name and heads[0].code.startswith("define"):
            pieces[name[1]] = text[heads[0].end : end]
            outside = outside.replace(text[start:end], "")
    return [
        (name, "\n".join(one.code for one in actions_in(part) if not one.code.startswith("/*")))
        for name, part in (pieces | {"": outside}).items()
    ]


@lru_cache(2**13)
def calls(code: str, function: re.Pattern[str]) -> bool:
    return not code.startswith("/*") and bool(function.search(_LITERAL.sub("", code)))


def includes(code: str, names: set[str]) -> bool:
    """A file is included as `print $.Template.BasePath "/secret.yaml"`."""
    return any(
        literal in names or (literal[0] == "/" and any(name.endswith(literal) for name in names))
        for literal in _literals(code)
    )


@lru_cache(2**13)
def _literals(code: str) -> set[str]:
    return set(_LITERAL.findall(code))


def spans_resting_on(text: str, function: re.Pattern[str], names: set[str]) -> list[range]:
    """The actions whose output, and the blocks whose condition, a function's result can reach."""
    variables: set[str] = set()

    def is_reached(code: str) -> bool:
        uses_variable = not variables.isdisjoint(re.findall(r"\$\w+", code))
        return uses_variable or calls(code, function) or includes(code, names)

    actions, blocks = list(actions_in(text)), list(blocks_in(text))
    while True:
        spans = [
            range(block.start, block.end)
            for block in blocks
            if any(is_reached(head.code) for head in block.heads)
        ]
        reached = [
            action
            for action in actions
            if is_reached(action.code) or any(action.start in span for span in spans)
        ]
        assigned = {name for action in reached for name in _ASSIGNED.findall(action.code)}
        if assigned <= variables:
            return spans + [
                range(action.start, action.end)
                for action in reached
                if not _SILENT.match(action.code)
            ]
        variables |= assigned
