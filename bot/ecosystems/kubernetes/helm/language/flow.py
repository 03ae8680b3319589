"""Follows a template through its includes, and notes under which conditions each part runs."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import NamedTuple

from bot.ecosystems.kubernetes.helm.language import syntax
from bot.ecosystems.kubernetes.helm.language.syntax import Block, Expression, File, Statement
from bot.ecosystems.kubernetes.helm.language.terms import (
    EACH,
    NOTHING,
    OPAQUE,
    Applied,
    Constant,
    Term,
    Top,
    Value,
    ValuePath,
    applied,
    choice,
    leaves,
    member,
)
from bot.ecosystems.kubernetes.helm.templates import Templates

_DEFINES = re.compile(r'\{\{-?\s*(?:define|block)\s+"([^"]+)"')
_INCLUDES = re.compile(r'\b(?:include|template) +"([\w.-]+)"')
_MAX_DEPTH = 8
_MAX_STEPS = 40_000
_MAX_UNROLLED = 8


class Condition(NamedTuple):
    term: Term
    holds: bool


class Spot(NamedTuple):
    path: str
    node: syntax.Node


@dataclass(frozen=True, eq=False)
class Visit:
    """One way in which a block comes to run."""

    root: str
    path: str
    block: Block
    conditions: tuple[Condition, ...]
    callers: tuple[Spot, ...] = ()
    parent: "Visit | None" = None


@dataclass(frozen=True, eq=False)
class Use:
    role: str
    """`print`, `keep` in a variable, `test`, `range`, `required` or `fail`."""
    term: Term
    statement: Statement
    visit: Visit

    @property
    def spots(self) -> tuple[Spot, ...]:
        """The innermost first."""
        return Spot(self.visit.path, self.statement), *self.visit.callers

    @cached_property
    def reads(self) -> list[tuple[ValuePath, tuple[str, ...]]]:
        """Each value, with the functions that it goes through."""
        return [(leaf.path, way) for leaf, way in leaves(self.term) if isinstance(leaf, Value)]


@dataclass
class Flow:
    visits: list[Visit] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)
    is_whole: bool = True
    """False where a limit or a computed name kept a part from being followed."""


class Program:
    """A chart's templates, by their paths in its package."""

    def __init__(self, texts: Mapping[str, str], above: Mapping[str, ValuePath]) -> None:
        """`above` says where each subchart's values lie, by its place in the package."""
        self.texts, self._above = texts, above
        self.flow = cache(self._flow)
        # The top chart's definition takes the place of a subchart's.
        inner_first = sorted(texts, key=lambda path: (path.count("/"), path), reverse=True)
        self._homes = {name: path for path in inner_first for name in _DEFINES.findall(texts[path])}

    @cached_property
    def roots(self) -> list[str]:
        """The files that helm runs."""
        return [path for path in sorted(self.texts) if not path.rpartition("/")[2].startswith("_")]

    def file(self, path: str) -> File:
        return syntax.parse(self.texts[path])

    def top_of(self, root: str) -> Top:
        return Top(self._above.get(root[: root.rfind("templates/")], ()))

    def definition(self, name: str) -> tuple[str, Block] | None:
        path = self._homes.get(name)
        named = (one for one in self.file(path).definitions if one.name == name) if path else ()
        return next(((str(path), block) for block in named), None)

    @cached_property
    def undefined(self) -> set[str]:
        """The named templates that are included, and that nothing defines."""
        return {
            name for text in self.texts.values() for name in _INCLUDES.findall(text)
        } - self._homes.keys()

    def including(self, names: Iterable[str]) -> set[str]:
        """Some files and named templates, and all that include one of them."""
        return self._templates.names_including(set(names))

    def naming(self, pattern: re.Pattern[str]) -> list[str]:
        """The roots whose code, or that of what they include, has a pattern."""
        reaching = self.including(self._templates.names_holding(pattern))
        return [root for root in self.roots if root in reaching]

    @cached_property
    def _templates(self) -> Templates:
        return Templates(self.texts)

    def _flow(self, root: str) -> Flow:
        walker, top = _Walker(self), self.top_of(root)
        walker.block(Visit(root, root, self.file(root).top, ()), top, {"$": _Variable(top, 0)})
        return walker.flow


@dataclass
class _Variable:
    term: Term
    depth: int
    """How many conditions held where it was declared."""


_Scope = dict[str, _Variable]


class _Walker:
    def __init__(self, program: Program) -> None:
        self._program, self.flow = program, Flow()

    def block(self, visit: Visit, dot: Term, scope: _Scope) -> Term:
        """Returns what it prints."""
        self.flow.visits.append(visit)
        text, printed = self._program.texts[visit.path], list[Term]()
        for node in visit.block.body:
            if len(self.flow.uses) > _MAX_STEPS:
                self.flow.is_whole = False
            elif isinstance(node, syntax.Control):
                printed.append(self._arms(node.arms, visit, visit.conditions, dot, dict(scope)))
            elif isinstance(node, Statement):
                term = self._statement(
                    node, "keep" if node.variables else "print", visit, dot, scope
                )
                printed += [] if node.variables else [term]
            else:
                printed.append(Constant(text[node.start : node.end].strip()))
        printed = [term for term in printed if term is not _BLANK]
        return Applied("text", tuple(printed)) if printed[1:] else [*printed, _BLANK][0]

    def _arms(
        self,
        arms: list[Block],
        outer: Visit,
        conditions: tuple[Condition, ...],
        dot: Term,
        scope: _Scope,
    ) -> Term:
        arm, *others = arms
        inner = replace(outer, block=arm, conditions=conditions, parent=outer)
        if arm.kind == "else":
            return self.block(inner, dot, dict(scope))
        role = "range" if arm.kind == "range" else "test"
        term = self._statement(arm.head, role, replace(outer, conditions=conditions), dot, scope)
        inner = replace(inner, conditions=(*conditions, Condition(term, holds=True)))
        then: Term = _BLANK
        for item in _items(term) if arm.kind == "range" else [term if arm.kind == "with" else dot]:
            bound = zip(arm.head.variables[::-1], (item, OPAQUE), strict=False)
            own = {name: _Variable(one, 0) for name, one in bound} if arm.kind == "range" else {}
            then = self.block(replace(inner), item, scope | own)
        failed = *conditions, Condition(term, holds=False)
        otherwise = self._arms(others, outer, failed, dot, scope) if others else _BLANK
        return _BLANK if then is otherwise is _BLANK else choice(term, then, otherwise)

    def _statement(
        self, node: Statement, role: str, visit: Visit, dot: Term, scope: _Scope
    ) -> Term:
        term = self._term(node.expression, node, visit, dot, scope)
        self.flow.uses.append(Use(role, term, node, visit))
        for name in node.variables if role != "range" else ():
            if node.declares or name not in scope:
                scope[name] = _Variable(term, len(visit.conditions))
                continue
            since = visit.conditions[scope[name].depth :]
            scope[name].term = _assigned(since, term, scope[name].term)
        return term

    def _term(
        self, expression: Expression | None, node: Statement, visit: Visit, dot: Term, scope: _Scope
    ) -> Term:
        if isinstance(expression, syntax.Literal):
            return Constant(expression.value)
        if isinstance(expression, syntax.Reference):
            base = expression.base
            if isinstance(base, str):
                term = dot if base == "." else scope[base].term if base in scope else OPAQUE
            else:
                term = self._term(base, node, visit, dot, scope)
            for name in expression.fields:
                term = member(term, name)
            return term
        if not isinstance(expression, syntax.Call):
            return NOTHING
        arguments = [self._term(one, node, visit, dot, scope) for one in expression.arguments]
        if expression.name in ("required", "fail") and arguments:
            self.flow.uses.append(Use(expression.name, arguments[-1], node, visit))
        if expression.name in ("set", "index", "get", "hasKey"):
            # What comes of these says nothing of their keys.
            self.flow.uses.append(Use("keep", Applied("key", tuple(arguments[1:])), node, visit))
        match expression.name, arguments:
            case "set", [Top() as top, Constant(str(key)), value]:
                top.added[key] = _assigned(visit.conditions, value, member(top, key))
        if expression.name in ("include", "template") and arguments:
            return self._include(arguments[0], [*arguments, NOTHING][1], node, visit)
        return applied(expression.name, arguments)

    def _include(self, name: Term, argument: Term, node: Statement, visit: Visit) -> Term:
        found = self._program.definition(str(name.value)) if isinstance(name, Constant) else None
        is_recursive = any(spot.node is node for spot in visit.callers)
        if not found or is_recursive or visit.callers[_MAX_DEPTH:]:
            is_file = any(way == ("print",) or "printf" in way for _, way in leaves(name))
            self.flow.is_whole &= is_recursive or (is_file and isinstance(argument, Top))
            return Applied("unfollowed", (argument,))
        callers = Spot(visit.path, node), *visit.callers
        inner = Visit(visit.root, *found, visit.conditions, callers, visit)
        return Applied("include", (self.block(inner, argument, {"$": _Variable(argument, 0)}),))


_BLANK = Constant("")


def _assigned(conditions: tuple[Condition, ...], new: Term, old: Term) -> Term:
    parts = (one if holds else Applied("not", (one,)) for one, holds in conditions)
    return choice(Applied("and", tuple(parts)), new, old) if conditions else new


def _items(term: Term) -> list[Term]:
    """Each one where a template lists them itself, and otherwise one that stands for all."""
    match term:
        case Applied("list" | "tuple", items) if items:
            return list(items[:_MAX_UNROLLED])
        case Applied("append", (Applied("list" | "append" | "ternary") as start, item)):
            return [*_items(start), item][:_MAX_UNROLLED]
        case Applied("ternary", (Applied("list" | "append") as then, _, _)):
            return _items(then)
    return [member(term, EACH)]
