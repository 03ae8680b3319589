"""Works out what it can of a lowered file, and collects its resource constructors.

Each function is walked once with unknown arguments, whether or not it is called. A call to a small
function of the same file is also followed, for its result alone.
"""

from collections import defaultdict, deque
from dataclasses import dataclass, replace

from bot.readers.programs import syntax
from bot.readers.programs.language import Arguments, Construction, Dialect, Language
from bot.readers.programs.syntax import Bracketed, Call, Expr, Function, Member, Name
from bot.readers.programs.values import (
    NOTHING,
    UNKNOWN,
    Perhaps,
    Scalar,
    Series,
    Slot,
    Struct,
    Symbol,
    Value,
    as_slots,
    as_struct,
    either,
    joined,
    member,
    opened,
    overlay,
)
from bot.readers.programs.variables import Variables

_MAX_CALL_DEPTH = 4
_MAX_FOLLOWED_CHARS = 2_000
_MAX_FOLLOWED_CALLS = 2_000


@dataclass(frozen=True, eq=False)
class _Closure(Value):
    function: Function
    variables: Variables


def find_constructions(program: Expr, language: Language) -> list[Construction]:
    return Evaluator(language).run(program)


class Evaluator:
    def __init__(self, language: Dialect) -> None:
        self._language = language
        self._found: list[Construction] = []
        self._imports: dict[Symbol, str] = {}
        self._methods: dict[str, dict[str, Slot]] = defaultdict(dict)
        self._unwalked: deque[_Closure] = deque()
        self._results: list[list[Value]] = []
        """What each call that is being followed has returned so far."""
        self._calls_left = _MAX_FOLLOWED_CALLS

    def run(self, program: Expr) -> list[Construction]:
        self._value(program, Variables())
        # A body runs after the code around it, so it sees names that are defined below it.
        while self._unwalked:
            closure = self._unwalked.popleft()
            self._value(closure.function.body, self._enter(closure, None))
        return sorted(self._found, key=lambda made: made.call.span.start)

    def _value(self, expr: Expr, variables: Variables) -> Value:
        match expr:
            case syntax.Literal():
                return Scalar(expr.value)
            case Name():
                return variables.get(expr.name) or Symbol(("", expr.name))
            case syntax.Import():
                return Symbol(expr.path)
            case Member():
                return member(self._value(expr.owner, variables), expr.key)
            case Call():
                return self._call(expr, variables)
            case syntax.Record():
                return self._struct(expr, variables)
            case syntax.Array():
                return self._series(expr, variables)
            case Function():
                return self._define(expr, variables)
            case syntax.Template() | syntax.Either() | syntax.Fallback():
                return self._combination(expr, variables)
        self._run(expr, variables)
        return UNKNOWN

    def _combination(
        self, expr: syntax.Template | syntax.Either | syntax.Fallback, variables: Variables
    ) -> Value:
        if isinstance(expr, syntax.Either):
            return either([self._value(option, variables) for option in expr.options])
        if isinstance(expr, syntax.Template):
            return _added([self._value(part, variables) for part in expr.parts], expr)
        first, second = self._value(expr.first, variables), self._value(expr.second, variables)
        if first == NOTHING:
            return second
        return either([first.value if isinstance(first, Perhaps) else first, second])

    def _run(self, statement: Expr, variables: Variables) -> None:
        match statement:
            case syntax.Steps():
                # Functions can be called from above their definition.
                for part in sorted(
                    statement.statements, key=lambda it: not isinstance(it, Function)
                ):
                    self._value(part, variables)
            case syntax.Other():
                for part in statement.parts:
                    self._value(part, variables)
            case syntax.Assign():
                self._declare(statement, variables)
            case syntax.Branches():
                branches = [Variables(variables) for _ in statement.blocks]
                for block, branch in zip(statement.blocks, branches, strict=True):
                    self._value(block, branch)
                variables.join(branches)
            case syntax.Leave():
                result = statement.value and self._value(statement.value, variables)
                if result and self._results and not variables.has_left:
                    self._results[-1].append(result)
                variables.has_left = True

    def _declare(self, statement: syntax.Assign, variables: Variables) -> None:
        value, target = self._value(statement.value, variables), statement.target
        if isinstance(target, Name) and statement.declares:
            variables.declared.add(target.name)
        if isinstance(target, Name) and isinstance(value, Symbol) and variables.outer is None:
            self._imports.setdefault(value, target.name)
        self._assign(target, Slot(value, statement.span), variables)

    def _assign(self, target: Expr, slot: Slot, variables: Variables) -> None:
        if isinstance(target, Name):
            variables.values[target.name] = slot.value
        elif isinstance(target, Member) and _is_variable_path(target.owner):
            owner = self._value(target.owner, variables)
            if isinstance(owner, Symbol):
                return
            if target.key is None:
                updated = opened(owner, slot.span)
            else:
                entry = {target.key: replace(slot, is_identifier=target.is_identifier)}
                updated = replace(as_struct(owner), slots=as_struct(owner).slots | entry)
            self._assign(target.owner, replace(slot, value=updated), variables)

    def _struct(self, literal: Bracketed, variables: Variables, named_only: bool = False) -> Struct:
        struct = Struct()
        for index, item in enumerate(literal.items):
            if named_only and item.key is None:
                continue
            value = self._value(item.value, variables)
            if item.is_spread:
                struct = overlay(struct, as_struct(value))
            elif item.key is None:
                struct = replace(struct, is_open=True)
            else:
                struct.slots[item.key] = Slot(
                    value, item.span, (literal, index), item.is_identifier
                )
        return replace(struct, literal=literal)

    def _series(self, literal: Bracketed, variables: Variables) -> Series:
        slots: list[Slot] = []
        for index, item in enumerate(literal.items):
            if item.key is None:
                value = self._value(item.value, variables)
                written = Slot(value, item.span, (literal, index))
                slots += as_slots(value, item.span) if item.is_spread else [written]
        return Series(tuple(slots), literal)

    def _define(self, function: Function, variables: Variables) -> Value:
        closure = _Closure(function, variables)
        if not self._results:
            self._unwalked.append(closure)
        if function.name and function.owner:
            self._methods[function.owner][function.name] = Slot(closure, function.span)
        elif function.name:
            variables.values[function.name] = closure
        return closure

    def _call(self, call: Call, variables: Variables) -> Value:
        callee = self._value(call.callee, variables)
        named = self._struct(call.arguments, variables, named_only=True)
        arguments = Arguments(self._series(call.arguments, variables), named)
        if isinstance(callee, Symbol):
            language = self._language
            if isinstance(language, Language) and (token := language.token(callee, arguments)):
                if not self._results:
                    parts = language.split(call, arguments)
                    self._found.append(Construction(call, token, *parts, self._imports))
                return UNKNOWN
            if result := self._language.library_call(callee, call, arguments):
                return result
        result = self._follow(callee, arguments) if isinstance(callee, _Closure) else UNKNOWN
        self._apply_side_effects(call, arguments, variables)
        return result

    def _apply_side_effects(self, call: Call, arguments: Arguments, variables: Variables) -> None:
        """A call may add to the maps and lists that it is given, or that it is a method of."""
        reached = [item.value for item in call.arguments.items if not item.is_spread]
        method = call.callee.key if isinstance(call.callee, Member) else None
        if isinstance(call.callee, Member):
            reached = [call.callee.owner] if method in _MUTATORS else reached
        for target in filter(_is_variable_path, reached):
            value = self._value(target, variables)
            if (updated := _mutated(value, method, arguments, call)) is not value:
                self._assign(target, Slot(updated, call.span), variables)

    def _defines(self, name: str, variables: Variables) -> bool:
        is_method = any(name in it for it in self._methods.values())
        return is_method or isinstance(variables.get(name), _Closure)

    def _follow(self, closure: _Closure, arguments: Arguments) -> Value:
        span = closure.function.span
        is_small = span.end - span.start <= _MAX_FOLLOWED_CHARS
        if not (is_small and self._calls_left and len(self._results) < _MAX_CALL_DEPTH):
            return UNKNOWN
        self._calls_left -= 1
        self._results.append([])
        variables = self._enter(closure, arguments)
        self._value(closure.function.body, variables)
        results = self._results.pop() + ([] if variables.has_left else [NOTHING])
        return either(results) if results else UNKNOWN

    def _enter(self, closure: _Closure, arguments: Arguments | None) -> Variables:
        function, variables = closure.function, Variables(closure.variables)
        if function.receiver:
            methods = self._methods[function.owner or ""]
            variables.values[function.receiver] = Struct(dict(methods), is_open=True)
        for index, parameter in enumerate(function.parameters):
            is_known = arguments and all(it.is_plain for it in function.parameters[: index + 1])
            for name in parameter.names:
                value = _argument(arguments, index, name) if arguments and is_known else UNKNOWN
                if value == NOTHING and parameter.default:
                    value = self._value(parameter.default, closure.variables)
                variables.values[name] = value
        return variables


_MUTATORS = ("append", "push", "extend", "update", "insert", "unshift", "setdefault", "splice")


def _mutated(value: Value, method: str | None, arguments: Arguments, call: Call) -> Value:
    if isinstance(value, Series) and method in ("append", "push"):
        return replace(value, slots=(*value.slots, *arguments.positional.slots))
    if isinstance(value, Series) and method == "extend":
        return replace(value, slots=(*value.slots, *as_slots(arguments.get(0), call.span)))
    if isinstance(value, Struct) and method == "update":
        return overlay(overlay(value, as_struct(arguments.get(0))), arguments.named)
    return opened(value, call.span)


def _added(parts: list[Value], expr: Expr) -> Value:
    if any(isinstance(part, Series) for part in parts):
        return Series(tuple(slot for part in parts for slot in as_slots(part, expr.span)))
    has_text = any(not isinstance(it, Scalar) or isinstance(it.value, str) for it in parts)
    return joined(parts) if has_text or not parts else UNKNOWN


def _argument(arguments: Arguments, index: int, name: str) -> Value:
    if any(slot.home is None for slot in arguments.positional.slots[: index + 1]):
        return UNKNOWN
    is_positional = index < len(arguments.positional.slots)
    return arguments.get(index) if is_positional else member(arguments.named, name)


def _is_variable_path(expr: Expr) -> bool:
    """Whether it is a variable or a member of one, which can be evaluated again without harm."""
    while isinstance(expr, Member):
        expr = expr.owner
    return isinstance(expr, Name)
