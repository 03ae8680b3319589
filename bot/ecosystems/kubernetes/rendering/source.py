"""The Source of a rendered object: the templates, patches and values in which it is written."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from bot.languages.yaml.documents import Document
from bot.languages.yaml.source import YamlSource
from bot.model import Field, FieldEdit, Resource, Target, same_value, walk
from bot.model.paths import Address
from bot.model.resource import Action
from bot.model.text import Span, Splice
from bot.model.values import dig

COMPUTED = "¤"
"""Stands for each character of a template's action, in the data of a Writing."""

_ITEM_KEYS = ("name", "containerPort", "port", "mountPath", "key")
_MAX_NAMESAKES = 3


class Writing(NamedTuple):
    """Text that spells an object, or the part of it at `mount`."""

    field: Field
    mount: Address = ()


def root_of(document: Document, target: Target) -> Field:
    """A document that is no object, such as a patch or a values file."""
    path = document.span.file.path
    return Resource("File", path, document.data, YamlSource(document), target).root


@dataclass(frozen=True, eq=False)
class RenderedSource:
    path: str
    body: Any
    find_writings: Callable[[], Sequence[Writing]]
    """The one that is applied last comes first."""
    fallback: Callable[[], Span]
    find_values: Callable[[], Sequence[Field]] = tuple
    """The values that a template may have copied, the strongest first."""
    output: YamlSource | None = None

    @cached_property
    def _writings(self) -> Sequence[Writing]:
        return self.find_writings()

    def extent(self) -> Span:
        whole = [writing.field.resource for writing in self._writings if not writing.mount]
        return whole[-1].source.extent() if whole else self.fallback()

    def locate(self, address: Address, earlier: Any = None) -> Span:
        for field, _ in self._places(address):
            is_aligned = field.address == address
            return field.resource.source.locate(field.address, earlier if is_aligned else None)
        return self.fallback()

    def is_written(self, address: Address) -> bool:
        """Whether `locate` finds the field itself, and not only something that holds it."""
        return any(depth == len(address) for _, depth in self._places(address))

    def literal(self, address: Address) -> str | None:
        written = (field.literal for field, depth in self._places(address) if depth == len(address))
        return next(written, None) or (self.output.literal(address) if self.output else None)

    def spell(self, edits: Sequence[FieldEdit], earlier: Any = None) -> list[Splice] | None:
        """Only a render can tell which of the `proposals` works."""
        return None

    def proposals(self, edits: Sequence[FieldEdit]) -> Iterator[list[Splice]]:
        options = [self._candidates(edit) for edit in edits]
        for fields in zip(*options, strict=False):
            resource = fields[0].resource
            if all(field.resource is resource for field in fields):
                moved = [
                    replace(edit, field=field) for edit, field in zip(edits, fields, strict=True)
                ]
                yield from proposals(resource, moved)

    def _candidates(self, edit: FieldEdit) -> list[Field]:
        address = edit.field.address
        places = self._places(address)
        copied = list(self._in_values(address))
        if edit.action is Action.REMOVE or edit.field.is_set:
            return [*(field for field, depth in places if depth == len(address)), *copied]
        return [*copied, *(field for field, _ in places)]

    def _places(self, address: Address) -> list[tuple[Field, int]]:
        """The field in each Writing, with how much of the address that spells, best first."""
        found = [
            (*self._translate(writing, address), order)
            for order, writing in enumerate(self._writings)
            if address[: len(writing.mount)] == writing.mount
        ]
        # What a patch leaves out is the declaration's.
        found.sort(
            key=lambda place: (-place[1], place[2] if 0 < place[1] == len(address) else -place[2])
        )
        return [(field, depth) for field, depth, _ in found]

    def _translate(self, writing: Writing, address: Address) -> tuple[Field, int]:
        field, depth = writing.field, len(writing.mount)
        for taken, step in enumerate(address[depth:], start=depth):
            holder = field.raw
            if isinstance(step, int) and isinstance(holder, list):
                step = _counterpart(dig(self.body, address[:taken]), step, holder)
            field = field[step]
            is_there = field.is_set or (isinstance(holder, dict) and step in holder)
            depth += depth == taken and is_there
        return field, depth

    def _in_values(self, address: Address) -> Iterator[Field]:
        """Where the values hold the field, or failing that, a copy of something that holds it."""
        for cut in range(len(address), 1, -1):
            wanted = dig(self.body, address[:cut])
            for values in self.find_values() if wanted not in (None, {}, []) else ():
                equal = (at for at, value in walk(values.raw) if same_value(value, wanted))
                for at in islice(equal, _MAX_NAMESAKES):
                    yield values.at((*at, *address[cut:]))


def proposals(resource: Resource, edits: Sequence[FieldEdit]) -> Iterator[list[Splice]]:
    """Each way to spell the edits, the likeliest first."""
    if isinstance(resource.source, RenderedSource):
        yield from resource.source.proposals(edits)
    elif splices := resource.source.spell(edits):
        yield splices


def _counterpart(rendered: Any, index: int, written: list[Any]) -> int:
    """Which written item gives a rendered one. It is past the end where none does."""
    item = dig(rendered, [index])
    if item is None:
        return len(written)
    key = next((name for name in _ITEM_KEYS if dig(item, [name]) is not None), None)
    marks = [dig(candidate, [key]) if key else candidate for candidate in written]
    twins = [n for n, sibling in enumerate(rendered) if key and dig(sibling, [key]) == item[key]]
    same = [n for n, mark in enumerate(marks) if mark == (item[key] if key else item)]
    if same:
        rank = twins.index(index) if twins else 0
        return same[rank] if rank < len(same) else len(written)
    if len(written) == len(rendered) and (not key or COMPUTED in str(marks[index])):
        return index
    computed = [n for n, mark in enumerate(marks) if COMPUTED in str(mark)]
    return computed[0] if len(computed) == 1 else len(written)
