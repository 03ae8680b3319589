"""Finds the literals that are objects, and what other code may still do to them."""

from bot.readers.operators.front import Front
from bot.readers.programs import syntax
from bot.readers.programs.evaluator import Evaluator
from bot.readers.programs.language import Arguments
from bot.readers.programs.syntax import Bracketed, Call, Expr, Member, Name
from bot.readers.programs.values import Scalar, Series, Slot, Struct, Value, member
from bot.readers.programs.variables import Variables


class ObjectFinder(Evaluator):
    def __init__(self, front: Front) -> None:
        super().__init__(front)
        self._front = front
        self._objects: list[Struct] = []
        self.assigned: set[str] = set()
        """The fields that the file sets anywhere outside a literal, folded."""
        self.handed_out: set[Bracketed] = set()
        """The literals that reach code which is not followed, and which may change them."""

    def find(self, program: Expr) -> list[Struct]:
        """A StatefulSet's claim template is no object of its own."""
        self.run(program)
        renamed = self._front.renamed_fields()
        self.assigned |= {folded(new) for old, new in renamed if folded(old) in self.assigned}
        templates = (member(member(it, "spec"), "volumeClaimTemplates") for it in self._objects)
        claims = [slot.value for it in templates if isinstance(it, Series) for slot in it.slots]
        inner = {it.literal for it in claims if isinstance(it, Struct)}
        return [it for it in self._objects if it.literal not in inner]

    def _value(self, expr: Expr, variables: Variables) -> Value:
        value = super()._value(expr, variables)
        if isinstance(expr, syntax.Record) and expr.type and isinstance(value, Struct):
            value = self._front.as_json(value, self._value(expr.type, variables))
        is_new = isinstance(expr, syntax.Record) or (
            isinstance(value, Struct) and isinstance(expr, Call) and value.literal is expr.arguments
        )
        if is_new and isinstance(value, Struct) and _is_object(value) and not self._results:
            self._objects.append(value)
        return value

    def _assign(self, target: Expr, slot: Slot, variables: Variables) -> None:
        if isinstance(target, Name):
            super()._assign(target, slot, variables)
        elif isinstance(target, Member) and target.key:
            self.assigned.add(folded(target.key))
        elif isinstance(target, Member):
            self._hand_out(target.owner, variables)

    def _apply_side_effects(self, call: Call, arguments: Arguments, variables: Variables) -> None:
        callee = call.callee
        name = (
            callee.key
            if isinstance(callee, Member)
            else callee.name
            if isinstance(callee, Name)
            else None
        )
        if self._front.may_change_arguments(name or "") and not self._defines(
            name or "", variables
        ):
            for item in call.arguments.items:
                self._hand_out(item.value, variables)

    def _hand_out(self, place: Expr, variables: Variables) -> None:
        if isinstance(place, Member) and place.key not in (None, "Object"):
            self.assigned.add(folded(place.key or ""))
        elif isinstance(place, Member):
            self._hand_out(place.owner, variables)
        elif isinstance(place, Name):
            value = variables.get(place.name)
            # An `Unstructured` only wraps the object.
            held = [value, member(value, "object")] if isinstance(value, Struct) else []
            self.handed_out.update(
                it.literal for it in held if isinstance(it, Struct) and it.literal
            )


def folded(name: str) -> str:
    """Equal for `APIVersion`, `api_version` and `apiVersion`."""
    return name.replace("_", "").lower().removeprefix("object")


def _is_object(struct: Struct) -> bool:
    """A literal with nothing but a name is only there to be read into."""
    has_type = all(
        isinstance(it := member(struct, key), Scalar) and it.value for key in ("apiVersion", "kind")
    )
    return (
        has_type
        and "metadata" in struct.slots
        and bool(struct.slots.keys() - {"apiVersion", "kind", "metadata"})
    )
