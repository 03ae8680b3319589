"""What a file of operator code says of objects, beyond the values that the rules get to see."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from bot.ecosystems.operators.finder import ObjectFinder
from bot.ecosystems.operators.front import Front
from bot.languages.programs.recipes import recipe_of
from bot.languages.programs.unknowns import unknowns_in
from bot.languages.programs.values import Series, Struct, Value, member, possible, text_in


@dataclass(frozen=True)
class UnknownParts:
    objects: dict[str, list[int]] = field(default_factory=dict)
    """By kind, the recipes of each one's unknown parts."""
    pieces: frozenset[tuple[str, int]] = frozenset()
    """The name and recipe of each assignment, call and typed literal that shapes an object."""

    def edited_in(self, other: "UnknownParts") -> Iterator[str]:
        """An object that is only added, or only removed, shows as a Change."""
        for kind in sorted(self.objects.keys() & other.objects.keys()):
            old, new = set(self.objects[kind]), set(other.objects[kind])
            growth = len(other.objects[kind]) - len(self.objects[kind])
            if (growth >= 0 and old - new) or (growth <= 0 and new - old):
                yield kind
        yield from sorted({name for name, _ in self.pieces ^ other.pieces})


def unknown_parts_of(front: Front) -> UnknownParts:
    finder = ObjectFinder(front)
    structs = finder.find()
    objects: dict[str, list[int]] = {}
    for struct in structs:
        unknowns = sorted(unknowns_in(struct, is_known=lambda _: False).items())
        hidden = finder.hidden_in(struct)
        kind = text_in(member(struct, "kind")) or ""
        objects.setdefault(kind, []).append(recipe_of(*unknowns, *hidden))
    inside = {held.literal for held in _structs_in(list(structs))}
    loose = [literal for literal in finder.literals if literal.literal not in inside]
    nested = {
        held.literal
        for held in _structs_in([slot.value for outer in loose for slot in outer.slots.values()])
    }
    outermost = ((one.type_name, recipe_of(one)) for one in loose if one.literal not in nested)
    return UnknownParts(objects, frozenset((*finder.mutations, *outermost)))


def _structs_in(pending: list[Value]) -> Iterator[Struct]:
    seen: set[Value] = set()
    while pending:
        value = possible(pending.pop())
        if isinstance(value, Struct | Series) and value not in seen:
            seen.add(value)
            if isinstance(value, Series):
                pending += value.items
            else:
                pending += (slot.value for slot in value.slots.values())
                yield value
