"""Finds the literals that are objects, and what other code may still do to them."""

import re
from collections import deque
from collections.abc import Iterator

from bot.ecosystems.operators.front import Front
from bot.files.failures import Unreadable, Unsupported
from bot.languages.programs import syntax
from bot.languages.programs.dialect import Arguments
from bot.languages.programs.evaluator import CallTarget, ExpressionEvaluator, OutOfSteps
from bot.languages.programs.recipes import recipe_of
from bot.languages.programs.syntax import Bracketed, Call, Expr, Member, Name
from bot.languages.programs.values import (
    Scalar,
    Series,
    Slot,
    Struct,
    Symbol,
    Value,
    as_slots,
    member,
    opaque,
    possible,
)
from bot.languages.programs.variables import Closure, Variables
from bot.model import wording

_MAX_STEPS = 2_000_000
_MAX_CALL_DEPTH = 4
_MAX_FOLLOWED_CHARS = 2_000
_MAX_FOLLOWED_CALLS = 2_000
_OBJECT_PARTS = frozenset({"spec", "stringdata", "labels", "roleref"})
_SETS_A_FIELD = re.compile(r"SetNested\w+")


class ObjectFinder(ExpressionEvaluator):
    """Walks each function once with unknown arguments, and every branch and loop of it once.

    A call to a small function of the same file is also followed, for its result alone.
    """

    def __init__(self, front: Front) -> None:
        super().__init__(front, _MAX_STEPS)
        self._front = front
        self._objects: list[Struct] = []
        self._unwalked: deque[Closure] = deque()
        self._functions: dict[str | None, Closure] = {}
        self._depth = 0
        self._calls_left = _MAX_FOLLOWED_CALLS
        self.assigned: set[str] = set()
        """The fields that the file sets anywhere outside a literal, folded."""
        self.handed_out: set[Bracketed] = set()
        """The literals that reach code which is not followed, and which may change them."""
        self.literals: list[Struct] = []
        """Those of Kubernetes' own types, whether or not they are objects."""
        self.mutations: set[tuple[str, int]] = set()
        """The assignments and calls that change a part of an object, with their recipes."""

    def find(self) -> list[Struct]:
        try:
            return self._find(self._front.lower(self._front.file))
        except OutOfSteps:
            raise Unsupported("its code takes too many steps to follow") from None
        except Unreadable as error:
            # The compiler judges syntax, and may know more of it than the grammar here.
            raise Unsupported(error.reason, error.at) from None

    def hidden_in(self, root: Struct) -> Iterator[int]:
        """The recipes of the fields that count as unknown because an assignment names them."""
        pending: list[Value] = [root]
        seen: set[Value] = set()
        while pending:
            value = possible(pending.pop())
            if isinstance(value, Struct | Series) and value not in seen:
                seen.add(value)
                pending += value.items if isinstance(value, Series) else ()
                for key, slot in sorted(value.slots.items()) if isinstance(value, Struct) else ():
                    if folded(key) in self.assigned:
                        yield recipe_of(key, slot.value)
                    else:
                        pending.append(slot.value)

    def _find(self, program: Expr) -> list[Struct]:
        """A StatefulSet's claim template is no object of its own."""
        self.value(program, top := Variables(is_block=False))
        for name in list(top.values):
            top.get(name)  # A package's variables are worked out when they are read.
        # A body runs after the code around it, so it sees names that are defined below it.
        while self._unwalked:
            with self.memory.apart():
                self.follow(self._unwalked.popleft(), None)
        renamed = self._front.renamed_fields()
        self.assigned |= {folded(new) for old, new in renamed if folded(old) in self.assigned}
        templates = (
            member(member(built, "spec"), "volumeClaimTemplates") for built in self._objects
        )
        claims = [
            slot.value
            for listed in templates
            if isinstance(listed, Series)
            for slot in listed.slots
        ]
        inner = {claim.literal for claim in claims if isinstance(claim, Struct)}
        return [built for built in self._objects if built.literal not in inner]

    def value(self, expr: Expr, scope: Variables) -> Value:
        value = super().value(expr, scope)
        if isinstance(expr, syntax.Record) and expr.type and isinstance(value, Struct):
            type_ = self.value(expr.type, scope)
            value = self._front.as_json(value, type_)
            is_api_type = isinstance(type_, Symbol) and self._front.is_api_type(type_)
            if is_api_type and value.slots and not self._depth:
                self.literals.append(value)
        is_new = isinstance(expr, syntax.Record) or (
            isinstance(value, Struct) and isinstance(expr, Call) and value.literal is expr.arguments
        )
        if is_new and isinstance(value, Struct) and _is_object(value) and not self._depth:
            self._objects.append(value)
        return value

    def decide(self, condition: Value) -> bool | None:
        return None

    def items_of(self, value: Value, written: Expr) -> tuple[Slot, ...]:
        return as_slots(opaque(value), written.span)

    def defined(self, closure: Closure) -> None:
        self._functions[closure.function.name] = closure
        if not self._depth:
            self._unwalked.append(closure)

    def assign_member(self, target: Member, slot: Slot, scope: Variables) -> None:
        self._note_mutation(target, scope, slot.value)
        if target.key:
            self.assigned.add(folded(target.key))
        else:
            self._hand_out(target.owner, scope)

    def invoke(
        self, called: CallTarget, call: Call, arguments: Arguments, scope: Variables
    ) -> Value:
        callee = called.callee
        if isinstance(callee, Symbol) and (
            found := self._front.library_call(callee, call, arguments)
        ):
            return found
        name = called.method or (call.callee.name if isinstance(call.callee, Name) else "")
        if self._front.may_change_arguments(name) and name not in self._functions:
            for item in call.arguments.items:
                self._hand_out(item.value, scope)
                if isinstance(item.value, syntax.Pointer):
                    self._note_mutation(item.value.target, scope, opaque(name, arguments))
        if _SETS_A_FIELD.fullmatch(name) and not self._depth:
            self.mutations.add((name, recipe_of(arguments, self.flow.condition)))
        if isinstance(callee, Closure):
            return self._result(callee, arguments)
        return opaque(callee, name, arguments, self._functions.get(name))

    def _note_mutation(self, place: Expr, scope: Variables, value: Value) -> None:
        """For a place within an object of this file, or within the `spec` of any."""
        steps: list[str | Value] = []
        while isinstance(place, Member):
            steps.insert(0, self.value(place.index, scope) if place.index else place.key or "")
            place = place.owner
        root = scope.get(place.name) if isinstance(place, Name) else None
        keys = [step for step in steps if isinstance(step, str)]
        is_own = isinstance(root, Struct) and (root in self._objects or root in self.literals)
        is_part = is_own or not _OBJECT_PARTS.isdisjoint(map(folded, keys))
        if keys and is_part and folded(keys[0]) != "status" and not self._depth:
            self.mutations.add((".".join(keys), recipe_of(*steps, value, self.flow.condition)))

    def _result(self, closure: Closure, arguments: Arguments) -> Value:
        span = closure.function.span
        is_small = span.end - span.start <= _MAX_FOLLOWED_CHARS
        if not (is_small and self._calls_left and self._depth < _MAX_CALL_DEPTH):
            return opaque(closure, arguments)
        self._calls_left -= 1
        self._depth += 1
        with self.memory.apart():
            result = self.follow(closure, arguments)
        self._depth -= 1
        return result

    def _hand_out(self, place: Expr, variables: Variables) -> None:
        if isinstance(place, syntax.Pointer):
            self._hand_out(place.target, variables)
        elif isinstance(place, Member) and place.key not in (None, "Object"):
            self.assigned.add(folded(place.key or ""))
        elif isinstance(place, Member):
            self._hand_out(place.owner, variables)
        elif isinstance(place, Name):
            value = variables.get(place.name)
            # An `Unstructured` only wraps the object.
            held = [value, member(value, "object")] if isinstance(value, Struct) else []
            self.handed_out.update(
                wrapped.literal
                for wrapped in held
                if isinstance(wrapped, Struct) and wrapped.literal
            )


def folded(name: str) -> str:
    """Equal for `APIVersion`, `api_version` and `apiVersion`."""
    return wording.folded(name).removeprefix("object")


def _is_object(struct: Struct) -> bool:
    """A literal with nothing but a name is only there to be read into."""
    has_type = all(
        isinstance(given := member(struct, key), Scalar) and given.value
        for key in ("apiVersion", "kind")
    )
    return (
        has_type
        and "metadata" in struct.slots
        and bool(struct.slots.keys() - {"apiVersion", "kind", "metadata"})
    )
