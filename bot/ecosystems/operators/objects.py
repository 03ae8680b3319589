"""Resources from the objects in a file of operator code, and the Source that edits them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from posixpath import splitext
from typing import Any

from bot.ecosystems.operators.files import may_be_operator
from bot.ecosystems.operators.finder import ObjectFinder, folded
from bot.ecosystems.operators.front import Front
from bot.files.paths import folder_of, folders_above, join
from bot.languages.programs.data import DataWriter, slots_along
from bot.languages.programs.syntax import Literal
from bot.languages.programs.values import Perhaps, Series, Slot, Struct, Value
from bot.model import Applier, FieldEdit, KubernetesObject, Maybe, OpenMap, Target, Unknown
from bot.model.kubernetes.objects import object_type
from bot.model.kubernetes.provenance import Provenance
from bot.model.paths import Address
from bot.model.resource import Action
from bot.model.text import Span, Splice

_FROM_CODE = Provenance(doubt="It is built in code, which may do more than can be read.")
_NEVER_LATER = (("apiVersion",), ("kind",))


def read_objects(front: Front) -> list[KubernetesObject]:
    finder = ObjectFinder(front)
    structs = finder.find()
    bodies = [_Body(finder).of(struct, (), False) for struct in structs]
    if not structs:
        return []
    target = _target(front)
    return [
        _object(body, _CodeSource(struct, front), target)
        for struct, body in zip(structs, bodies, strict=True)
    ]


def _object(body: dict[str, Any], source: "_CodeSource", target: Target) -> KubernetesObject:
    written = body.get("metadata")
    # Owner references, labels and the namespace are most often set by a call.
    metadata = body["metadata"] = OpenMap(written if isinstance(written, dict) else {})
    name, namespace = (
        given
        if isinstance(given, str)
        else given.shape.replace("{}", "*")
        if isinstance(given, Unknown)
        else "*"
        for given in (metadata.get("name"), metadata.get("namespace") or "")
    )
    type_ = object_type(body["apiVersion"], body["kind"])
    return KubernetesObject(type_, name, body, source, target, namespace, _FROM_CODE)


def _target(front: Front) -> Target:
    path, contents, text = front.file.path, front.contents, front.file.text
    if not (front.applies_server_side.search(text) or front.writes_otherwise.search(text)):
        # It only builds them, so a file beside it applies them.
        folder = folder_of(path)
        beside = (
            sibling
            for sibling in contents.under(folder)
            if folder_of(sibling) == folder and splitext(sibling)[1] == splitext(path)[1]
        )
        text = "\n".join(
            file.text for file in contents.texts(filter(may_be_operator, beside)).values()
        )
    applier = Applier(
        "operator", server_side=bool(front.applies_server_side.search(text)), prunes=False
    )
    roots = (
        above for above in folders_above(path) if contents.has(join(above, front.project_file))
    )
    return Target(join(next(roots, folder_of(path)), front.project_file), applier, is_program=True)


class _Body:
    """An object's data, in which whatever later code can set is unknown."""

    def __init__(self, finder: ObjectFinder) -> None:
        self._finder, self._writer = finder, DataWriter()

    def of(self, value: Value, above: Address, is_open: bool) -> Any:
        if isinstance(value, Perhaps):
            return Maybe(self.of(value.value, above, is_open))
        if not (isinstance(value, Struct | Series) and self._writer.spend()):
            return self._writer.data(value)
        if isinstance(value, Series):
            return [self.of(slot.value, (*above, n), is_open) for n, slot in enumerate(value.slots)]
        is_open = is_open or value.literal in self._finder.handed_out
        entries = {
            key: self._entry(slot.value, (*above, key), is_open)
            for key, slot in value.slots.items()
        }
        entries = {key: entry for key, entry in entries.items() if entry is not None}
        return (
            OpenMap(entries)
            if is_open or value.is_open
            else _Entries(entries, self._finder.assigned)
        )

    def _entry(self, value: Value, address: Address, is_open: bool) -> Any:
        data = self.of(value, address, is_open)
        is_assigned = (
            folded(str(address[-1])) in self._finder.assigned and address not in _NEVER_LATER
        )
        return Unknown() if is_assigned and data is not None else data


class _Entries(dict[str, Any]):
    """A complete map, but for the keys that an assignment somewhere in the file may add."""

    def __init__(self, entries: dict[str, Any], assigned: set[str]) -> None:
        super().__init__(entries)
        self._assigned = assigned

    def get(self, key: str, default: Any = None) -> Any:
        return super().get(key, Maybe() if folded(key) in self._assigned else default)


@dataclass(frozen=True, eq=False)
class _CodeSource:
    root: Struct
    front: Front

    @property
    def path(self) -> str:
        return self.front.file.path

    def extent(self) -> Span:
        return self.root.literal.span if self.root.literal else self.front.file.at(0)

    def locate(self, address: Address, earlier: Any = None) -> Span:
        slots = self._slots_along(address)
        if slots and len(slots) == len(address):
            return slots[-1].span
        holder = slots[-1].value if slots else self.root
        literal = holder.literal if isinstance(holder, Struct) else None
        return (
            literal.span if literal else slots[-1].span if slots else self.extent()
        ).first_line()

    def literal(self, address: Address) -> str | None:
        return None

    def spell(self, edits: Sequence[FieldEdit], earlier: Any = None) -> list[Splice] | None:
        spelled = [self._spell(edit) for edit in edits]
        splices = [splice for some in spelled for splice in some or ()]
        return (
            splices if all(spelled) and self.front.still_parses(self.front.file, splices) else None
        )

    def _spell(self, edit: FieldEdit) -> list[Splice] | None:
        address = edit.field.address
        slots = self._slots_along(address[:-1])
        holder = slots[-1].value if slots else self.root
        if len(slots) != len(address) - 1 or not (isinstance(holder, Struct) and holder.literal):
            return None
        key, is_scalar = str(address[-1]), isinstance(edit.value, str | int)
        home = holder.slots[key].home if key in holder.slots else None
        if (
            edit.action is Action.REMOVE
            and home
            and (not holder.type_name or self.front.may_omit_fields)
        ):
            return home[0].brackets.remove(home[1])
        if edit.action is not Action.SET or not is_scalar:
            return None
        written = home[0].items[home[1]].value if home else None
        if isinstance(written, Literal) and written.value is not None:
            is_same_type = isinstance(written.value, type(edit.value)) or not holder.type_name
            return [Splice(written.span, json.dumps(edit.value))] if is_same_type else None
        if not holder.type_name:
            return None if home else self.front.add_entry(holder.literal, key, edit.value)
        is_string = isinstance(edit.value, str) and edit.field.is_absent
        return self.front.add_field(holder, key, json.dumps(edit.value)) if is_string else None

    def _slots_along(self, address: Address) -> list[Slot]:
        return slots_along(self.root, address, lambda key, _: key)
