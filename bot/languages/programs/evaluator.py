"""Works out what it can of lowered code. A subclass decides what a call does."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from bot.languages.programs import syntax
from bot.languages.programs.dialect import Arguments, Dialect
from bot.languages.programs.flow import Block, Flow, Frame
from bot.languages.programs.operations import added, is_something, operate, truth
from bot.languages.programs.recipes import recipe_of
from bot.languages.programs.syntax import Bracketed, Call, Exit, Expr, Function, Member, Name
from bot.languages.programs.values import (
    MAX_ITEMS,
    NOTHING,
    UNKNOWN,
    Computed,
    Perhaps,
    Scalar,
    Series,
    Slot,
    Struct,
    Symbol,
    Value,
    as_slots,
    as_struct,
    as_sure_as,
    caused_by,
    depending_on,
    derived,
    either,
    falling_back,
    member,
    opaque,
    overlay,
    possible,
    unknown,
)
from bot.languages.programs.variables import Closure, Deferred, Inherited, Type, Variables

_RESULTS = " results"
_MAX_UNSURE_ROUNDS = 50
"""Over items that may not be there, nested loops multiplied. Past it, one unknown stands in."""


class OutOfSteps(Exception):
    pass


class CallTarget(NamedTuple):
    """What a call is aimed at."""

    callee: Value
    receiver: Value | None = None
    method: str | None = None


class ExpressionEvaluator(ABC):
    def __init__(self, dialect: Dialect, steps: int) -> None:
        self.dialect = dialect
        self.flow = Flow()
        self.memory = self.flow.memory
        self.steps_left = steps
        self.reasons: list[Value] = []
        """The known conditions that the code which runs now lies under."""
        self.guards = 0
        """How many `try` blocks it lies in."""
        self._unsure_rounds = 1
        self._gathered: list[Series | Struct] = []
        self._types: dict[tuple[Variables, str], Type] = {}
        self._handlers: dict[type, Callable[[Any, Variables], Value]] = {
            form: getattr(self, f"_on_{form.__name__.lower()}")
            for form in [*Expr.__subclasses__(), *Bracketed.__subclasses__()]
            if form is not Bracketed
        }

    @abstractmethod
    def invoke(
        self, called: CallTarget, call: Call, arguments: Arguments, scope: Variables
    ) -> Value:
        pass

    @abstractmethod
    def defined(self, closure: Closure) -> None:
        """Hears of each function as its definition is reached."""

    def value(self, expr: Expr, scope: Variables) -> Value:
        self.steps_left -= 1
        if self.steps_left < 0:
            raise OutOfSteps
        return self._handlers[type(expr)](expr, scope)

    def decide(self, condition: Value) -> bool | None:
        return truth(condition, self.dialect)

    def member(self, owner: Value, key: str | None) -> Value:
        if isinstance(owner, Struct) and isinstance(owner.cls, Type) and key:
            method = None if key in owner.slots else owner.cls.method(key)
            return replace(method, receiver=owner) if method else member(owner, key)
        return member(owner, key)

    # Values

    def _on_literal(self, expr: syntax.Literal, _: Variables) -> Value:
        return Scalar(expr.value, (expr.span,))

    def _on_name(self, expr: Name, scope: Variables) -> Value:
        return scope.get(expr.name) or Symbol(("", expr.name))

    def _on_import(self, expr: syntax.Import, _: Variables) -> Value:
        return Symbol(expr.path)

    def _on_member(self, expr: Member, scope: Variables) -> Value:
        owner = self.value(expr.owner, scope)
        if expr.index is None:
            return self.member(owner, expr.key)
        index = self.value(expr.index, scope)
        key = _as_key(index)
        found = self.member(owner, key) if isinstance(key, str) else derived([owner], index)
        return caused_by(found, index)

    def _on_pointer(self, expr: syntax.Pointer, scope: Variables) -> Value:
        return self.value(expr.target, scope)

    def _on_lazy(self, expr: syntax.Lazy, scope: Variables) -> Value:
        return self.value(expr.lowered, scope)

    def _on_other(self, expr: syntax.Other, scope: Variables) -> Value:
        return derived([self.value(part, scope) for part in expr.parts], expr.skeleton)

    def _on_template(self, expr: syntax.Template, scope: Variables) -> Value:
        return added([self.value(part, scope) for part in expr.parts], expr.span, self.dialect)

    def _on_operation(self, expr: syntax.Operation, scope: Variables) -> Value:
        if expr.operator not in ("and", "or", "??"):
            operands = [self.value(operand, scope) for operand in expr.operands]
            return operate(expr.operator, operands, self.dialect)
        first, second = self.value(expr.operands[0], scope), expr.operands[1]
        holds = self.decide(first)
        if first == NOTHING or (expr.operator == "??" and is_something(first)):
            holds = first != NOTHING
        if holds is not None:
            is_settled = holds != (expr.operator == "and")
            return first if is_settled else caused_by(self.value(second, scope), first)
        condition = recipe_of(first, expr.operator)
        other = possible(self.flow.perhaps(partial(self.value, second, scope), condition))
        if expr.operator == "and":
            return other if self.decide(other) is False else either([other, NOTHING], condition)
        if isinstance(first, Computed) and isinstance(other, Scalar):
            is_settled = other.value is True and expr.operator == "or"
            return other if is_settled else falling_back(first, other)
        return either([possible(first), other], condition)

    def _on_record(self, literal: syntax.Record, scope: Variables) -> Value:
        named = self.value(literal.type, scope) if literal.may_be_value and literal.type else None
        if named and not isinstance(named, Type | Symbol):
            return named
        struct = self._struct(literal, literal.items, scope)
        struct.is_copied = literal.is_copied
        return struct

    def _struct(self, literal: Bracketed, items: Iterable[syntax.Item], scope: Variables) -> Struct:
        struct, places = Struct(), literal.places
        for item in items:
            key = _as_key(self.value(item.index, scope)) if item.index else item.key
            value = self.value(item.value, scope)
            if item.is_spread:
                struct = overlay(struct, as_struct(value))
            elif not isinstance(key, str):
                struct.is_open, struct.rest = True, recipe_of(struct.rest, key, value)
            else:
                home = literal, places[item]
                struct.slots[key] = Slot(value, item.span, home, item.is_identifier)
        struct.literal = literal
        return struct

    def _on_array(self, literal: syntax.Array, scope: Variables) -> Value:
        return self._arguments(literal, scope).positional

    def _on_results(self, literal: syntax.Results, scope: Variables) -> Value:
        slots = self._arguments(literal, scope).positional.slots
        return Struct(
            {str(index): slot for index, slot in enumerate(slots)}, True, type_name=_RESULTS
        )

    def _arguments(self, literal: Bracketed, scope: Variables) -> Arguments:
        slots: list[Slot] = []
        unsure_from = None
        for index, item in enumerate(literal.items):
            if item.key is None and item.is_spread:
                spread = Series(as_slots(self.value(item.value, scope), item.span))
                if unsure_from is None and not spread.is_exact:
                    unsure_from = len(slots)
                slots += spread.slots
            elif item.key is None:
                slots.append(Slot(self.value(item.value, scope), item.span, (literal, index)))
        named = [item for item in literal.items if item.key is not None]
        struct = self._struct(literal, named, scope) if named else Struct(literal=literal)
        return Arguments(Series(tuple(slots), literal), struct, unsure_from)

    def _on_gather(self, expr: syntax.Gather, scope: Variables) -> Value:
        self._gathered.append(Struct() if expr.is_map else Series())
        try:
            self.value(expr.body, Variables(scope))
            return self._gathered[-1]
        finally:
            self._gathered.pop()

    def _on_yield(self, expr: syntax.Yield, scope: Variables) -> Value:
        key = _as_key(self.value(expr.key, scope)) if expr.key else UNKNOWN
        slot = Slot(self.value(expr.value, scope), expr.value.span, is_identifier=False)
        for holder in self._gathered[-1:]:
            if isinstance(holder, Struct):
                self.memory.set(holder, key, slot)
            else:
                self.memory.add(holder, [slot])
        return UNKNOWN

    # Assignments

    def _on_assign(self, expr: syntax.Assign, scope: Variables) -> Value:
        if expr.is_deferred:
            value: Value = Deferred(partial(self.value, expr.value, scope))
            self.assign(expr.target, Slot(value, expr.span), self.home(scope), declares=True)
            return UNKNOWN
        value = self.value(expr.value, scope)
        if isinstance(value, Struct) and value.is_copied and isinstance(expr.value, Name | Member):
            value = value.state()
        self.assign(expr.target, Slot(value, expr.span), scope, expr.declares)
        return value

    def home(self, scope: Variables) -> Variables:
        """Where a declaration puts its name."""
        return scope

    def assign(self, target: Expr, slot: Slot, scope: Variables, declares: bool = False) -> None:
        if isinstance(target, Name):
            holder = scope if declares else self._holder_for(target.name, scope)
            self.memory.touch(holder)
            holder.values[target.name] = slot.value
        elif isinstance(target, syntax.Pattern):
            whole = slot.value
            if target.is_results and not (
                isinstance(whole, Struct) and whole.type_name == _RESULTS
            ):
                whole = Struct({"0": slot}, is_open=True)
            for part in target.parts:
                value = self._part(whole, part, scope)
                self.assign(part.target, Slot(value, slot.span), scope, declares)
        elif isinstance(target, Member):
            self.assign_member(target, slot, scope)

    def assign_member(self, target: Member, slot: Slot, scope: Variables) -> None:
        owner = possible(self.value(target.owner, scope))
        key = _as_key(self.value(target.index, scope)) if target.index else target.key or ""
        if owner == NOTHING or isinstance(owner, Computed):
            term = target.owner.span.text if isinstance(owner, Computed) else ""
            owner = Struct(is_open=bool(term), term=term, rest=recipe_of(owner) if term else 0)
            self.assign(target.owner, Slot(owner, slot.span), scope)
        self.set_member(owner, key, Slot(slot.value, slot.span, slot.home, target.is_identifier))

    def set_member(self, owner: Value, key: str | Value, slot: Slot) -> None:
        if isinstance(owner, Struct):
            self.memory.set(owner, key, slot)
        elif isinstance(owner, Series):
            self.memory.blur(owner, slot.span, opaque(key, slot.value))

    def _holder_for(self, name: str, scope: Variables) -> Variables:
        function = scope.function
        if not self.dialect.assigns_locally or name in function.outer_names:
            return scope.holder_of(name) or function
        holder = scope.holder_of(name)
        return holder if holder and holder.is_block and holder.function is function else function

    def _part(self, whole: Value, part: syntax.Part, scope: Variables) -> Value:
        value = self.member(whole, None if part.key is None else str(part.key))
        return self._or_default(value, part.default, scope)

    def _or_default(self, value: Value, default: Expr | None, scope: Variables) -> Value:
        if default and isinstance(value, Perhaps):
            return either([value.value, self.value(default, scope)], value.condition)
        return self.value(default, scope) if default and value == NOTHING else value

    def _on_pattern(self, expr: syntax.Pattern, _: Variables) -> Value:
        """One outside an assignment belongs to syntax that is not understood."""
        return opaque(syntax.bare_text(expr))

    def _on_outer(self, expr: syntax.Outer, scope: Variables) -> Value:
        scope.function.outer_names |= set(expr.names)
        return UNKNOWN

    def _on_include(self, expr: syntax.Include, scope: Variables) -> Value:
        return UNKNOWN

    # Control

    def _on_steps(self, expr: syntax.Steps, scope: Variables) -> Value:
        self.flow.in_order([partial(self.value, statement, scope) for statement in expr.statements])
        return UNKNOWN

    def _on_branches(self, expr: syntax.Branches, scope: Variables) -> Value:
        blocks = [partial(self.value, block, Variables(scope)) for block in expr.blocks]
        return blocks[0]() if len(blocks) == 1 else self.flow.one_of(blocks)

    def _on_if(self, expr: syntax.If, scope: Variables) -> Value:
        condition = self.value(expr.condition, scope)
        blocks = [partial(self.value, branch, scope) for branch in (expr.then, expr.otherwise)]
        if (holds := self.decide(condition)) is None:
            return self.flow.one_of(blocks, recipe_of(condition))
        self.reasons.append(condition)
        try:
            return caused_by(blocks[not holds](), condition)
        finally:
            self.reasons.pop()

    def _on_loop(self, expr: syntax.Loop, scope: Variables) -> Value:
        def body(item: Slot) -> Value:
            inner = Variables(scope)
            self.assign(expr.target, item, inner, declares=True)
            return self.value(expr.body, inner)

        items = self.value(expr.items, scope)
        if expr.is_switch and isinstance(items, Series):
            return self.flow.until(Exit.BREAK, partial(body, items.slots[0]))
        self.for_each(self.items_of(items, expr.items), body)
        return UNKNOWN

    def items_of(self, value: Value, written: Expr) -> tuple[Slot, ...]:
        if isinstance(possible(value), Struct) or value == NOTHING:
            struct = as_struct(value)
            known = [
                Slot(as_sure_as(slot.value, Scalar(key, (slot.span,))), slot.span)
                for key, slot in struct.slots.items()
            ]
            rest = opaque(struct.unseen) if struct.is_open else NOTHING
            return (*known, *as_slots(rest, written.span))
        return as_slots(value, written.span)

    def for_each(self, items: Iterable[Slot], body: Callable[[Slot], Value]) -> None:
        def round_(item: Slot) -> Block:
            block = partial(body, item.holding(possible(item.value)))
            if isinstance(item.value, Perhaps):
                return partial(self.flow.perhaps, block, item.value.condition)
            return block

        slots, outer = list(items), self._unsure_rounds
        unsure = [slot for slot in slots if isinstance(slot.value, Perhaps)]
        if unsure[1:] and outer * len(unsure) > _MAX_UNSURE_ROUNDS:
            rest = as_slots(opaque(*(slot.value for slot in unsure)), unsure[0].span)
            slots = [*(slot for slot in slots if not isinstance(slot.value, Perhaps)), *rest]
        self._unsure_rounds *= max(len(unsure), 1)
        try:
            self.flow.repeat(map(round_, slots))
        finally:
            self._unsure_rounds = outer

    def _on_while(self, expr: syntax.While, scope: Variables) -> Value:
        def rounds() -> Iterator[Block]:
            holds, doubts = None, self.flow.doubts
            is_endless = isinstance(expr.condition, syntax.Literal) and not expr.counters
            for _ in range(0 if is_endless else MAX_ITEMS):
                if not expr.counters and self.flow.doubts > doubts:
                    break
                if not (holds := self.decide(self.value(expr.condition, scope))):
                    break
                yield partial(self.value, expr.body, scope)
                self.value(expr.step, scope)
            if holds is not False:
                step = syntax.bare_text(expr.step) if expr.counters else ""
                for name in expr.counters:
                    count = depending_on(unknown(name), scope.get(name), step)
                    self.assign(Name(expr.span, name), Slot(count, expr.span), scope)
                condition = recipe_of(self.value(expr.condition, scope))
                yield partial(self.flow.perhaps, partial(self.value, expr.body, scope), condition)

        self.flow.repeat(rounds())
        return UNKNOWN

    def _on_try(self, expr: syntax.Try, scope: Variables) -> Value:
        self.guards += 1
        try:
            self.value(expr.body, scope)
        finally:
            self.guards -= 1
        frame = self.flow.frames[-1]
        left, frame.left = frame.left, None
        self.flow.one_of(
            [*(partial(self.value, handler, scope) for handler in expr.handlers), _nothing]
        )
        frame.left = None if left is Exit.THROW else left
        return UNKNOWN

    def _on_leave(self, expr: syntax.Leave, scope: Variables) -> Value:
        if expr.value:
            result = self.value(expr.value, scope)
            self.flow.frames[-1].results.append(caused_by(result, *self.reasons[-1:]))
        self.flow.leave(Exit.RETURN if expr.value else Exit.THROW)
        return UNKNOWN

    def _on_jump(self, expr: syntax.Jump, _: Variables) -> Value:
        self.flow.leave(expr.exit)
        return UNKNOWN

    # Functions

    def _on_function(self, function: Function, scope: Variables) -> Value:
        owner = self._type(function.owner, scope) if function.owner else None
        closure = Closure(function, scope, owner)
        if function.name and owner:
            owner.methods[function.name] = closure
        elif function.name:
            self._declare(function.name, closure, function, scope)
        self.defined(closure)
        return closure

    def _on_class(self, expr: syntax.Class, scope: Variables) -> Value:
        cls = self._type(expr.name, scope) if expr.name else Type("", scope)
        cls.bases = tuple(Deferred(partial(self.value, base, scope)) for base in expr.bases)
        cls.variables, cls.fields = scope, expr.fields
        for function in expr.methods:
            cls.methods[function.name or ""] = closure = Closure(function, scope, cls)
            self.defined(closure)
        if expr.name:
            self._declare(expr.name, cls, expr, scope)
        return cls

    def _declare(self, name: str, value: Value, expr: Expr, scope: Variables) -> None:
        declares = not self.dialect.assigns_locally
        self.assign(Name(expr.span, name), Slot(value, expr.span), self.home(scope), declares)

    def _type(self, name: str, scope: Variables) -> Type:
        return self._types.setdefault((self.home(scope), name), Type(name, scope))

    def _on_call(self, call: Call, scope: Variables) -> Value:
        callee = call.callee
        if isinstance(callee, Member) and callee.index is None:
            receiver = self.value(callee.owner, scope)
            called = CallTarget(self.member(receiver, callee.key), receiver, callee.key)
        else:
            called = CallTarget(self.value(callee, scope))
        return self.invoke(called, call, self._arguments(call.arguments, scope), scope)

    def follow(
        self,
        closure: Closure,
        arguments: Arguments | None,
        call: Call | None = None,
        caller: Variables | None = None,
    ) -> Value:
        """Run a function. Without arguments, each of them is unknown."""
        function, scope = closure.function, Variables(closure.variables, is_block=False)
        if function.receiver:
            receiver = closure.receiver or _unknown_object(closure.owner, function.receiver)
            scope.values[function.receiver] = receiver
            if closure.owner:
                scope.values[syntax.SUPER] = Inherited(receiver, closure.owner)
        with self.flow.entered(frame := Frame(function, call, caller, self.flow.doubts)):
            for index, parameter in enumerate(function.parameters):
                value = self._argument(function, index, arguments, scope)
                self.assign(parameter.target, Slot(value, function.span), scope, declares=True)
            self.value(function.body, scope)
        results = frame.results + ([] if frame.left else [NOTHING])
        return either(results, frame.exit_condition) if results else UNKNOWN

    def _argument(
        self, function: Function, index: int, arguments: Arguments | None, scope: Variables
    ) -> Value:
        parameter = function.parameters[index]
        if arguments is None:
            cls = self.value(parameter.type, scope) if parameter.type else None
            name = parameter.name or f"#{index}"
            if isinstance(cls, Type):
                return _unknown_object(cls, name)
            default = self.value(parameter.default, scope) if parameter.default else None
            return depending_on(unknown(name), default) if default else unknown(name)
        if parameter.gathers == "*":
            return Series(arguments.positional.slots[index:])
        if parameter.gathers == "**":
            taken = {parameter.name for parameter in function.parameters}
            rest = {key: slot for key, slot in arguments.named.slots.items() if key not in taken}
            return Struct(rest, arguments.named.is_open, rest=arguments.named.unseen)
        if any(earlier.gathers for earlier in function.parameters[:index]):
            index = len(arguments.positional.slots)
        value = arguments.get(index, parameter.name)
        if arguments.gives(index, parameter.name) and not self.dialect.nothing_takes_default:
            return value
        return self._or_default(value, parameter.default, scope)


def _nothing() -> Value:
    return NOTHING


def _unknown_object(cls: Type | None, name: str) -> Struct:
    return Struct(is_open=True, cls=cls, term=name)


def _as_key(index: Value) -> str | Value:
    """Text where it is known."""
    return str(index.value) if isinstance(index, Scalar) and index != NOTHING else index
