"""Which functions of a large package a change can reach, judged by the names that they use."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from bot.languages.programs import syntax
from bot.languages.programs.syntax import Expr, words_in

DeclarationKey = tuple[str, str]
"""The type that a declaration belongs to, if any, and its name."""

_CALLED = re.compile(r"(?<!pulumi\.)\b(\w+)\(")


@dataclass(frozen=True)
class _Declaration:
    key: DeclarationKey
    code: Expr

    @cached_property
    def calls(self) -> frozenset[str]:
        return frozenset(_CALLED.findall(self.code.span.text))


def reaching(sides: Iterable[Iterable[Expr]], changed: Collection[str]) -> set[DeclarationKey]:
    """The declarations that differ between the sides, and all that lead to one."""
    base, head = (
        [declaration for code in side for declaration in _declarations(code)] for side in sides
    )
    old, new = (
        {
            (declaration.key, declaration.code.span.file.path, declaration.code.span.text)
            for declaration in side
            if declaration.code.span.file.path in changed
        }
        for side in (base, head)
    )
    found = {key for key, *_ in old ^ new}
    everything = list({declaration.code: declaration for declaration in (*base, *head)}.values())
    functions = {
        declaration.key
        for declaration in everything
        if isinstance(declaration.code, syntax.Function)
    }
    namesakes = Counter(name for _, name in functions)
    fresh = set(found)
    while fresh:
        values = {name for _, name in fresh - functions}
        calls = {name for owner, name in fresh & functions if not owner or namesakes[name] == 1}
        # A name such as `Run` says whose method it is only in that type's own code.
        fresh = {
            declaration.key
            for declaration in everything
            if declaration.key not in found
            if calls & declaration.calls
            or (values and values & words_in(declaration.code))
            or (
                declaration.key[0]
                and any((declaration.key[0], name) in fresh for name in declaration.calls)
            )
        }
        found |= fresh
    return found


def _declarations(code: Expr) -> Iterator[_Declaration]:
    match code:
        case syntax.Steps():
            for statement in code.statements:
                yield from _declarations(statement)
        case syntax.Function(name=str(name)):
            yield _Declaration((code.owner or "", name), code)
        # A type with only fields, and no defaults for them, decides no value.
        case syntax.Class(name=str(name)) if code.methods or any(
            member.default for member in code.fields
        ):
            yield _Declaration(("", name), code)
        # What is newly imported has no users but changed ones.
        case syntax.Assign(target=syntax.Name(name=name)) if not isinstance(
            code.value, syntax.Import
        ):
            yield _Declaration(("", name), code)


def key_of(function: syntax.Function, class_name: str | None) -> DeclarationKey:
    """A method that is written inside its class counts as that class."""
    if class_name and not function.owner:
        return "", class_name
    return function.owner or "", function.name or ""
