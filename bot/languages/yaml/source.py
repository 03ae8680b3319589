"""The Source of a Resource that is written in YAML or JSON."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bot.files.failures import Unreadable
from bot.languages.yaml.documents import Document, load_documents
from bot.languages.yaml.editing import Editor, rewriting
from bot.languages.yaml.nodes import Entry, Node, Shape
from bot.model import FieldEdit, same_value
from bot.model.paths import Address
from bot.model.resource import Action
from bot.model.text import Span, Splice, TextFile, spliced
from bot.model.values import dig

_BARE = re.compile(r"[\w.+-]+")


@dataclass(frozen=True)
class _Reached:
    """How far an address leads into a document."""

    node: Node
    entry: Entry | None
    """The entry whose value `node` is. None for the root."""
    rest: Address
    """The steps that lead nowhere."""


@dataclass(frozen=True)
class YamlSource:
    document: Document
    prefix: Address = ()
    """Where in the document the Resource's body is."""

    @property
    def path(self) -> str:
        return self.document.span.file.path

    def extent(self) -> Span:
        reached = self._follow(())
        return reached.entry.span if reached.entry else reached.node.span

    def locate(self, address: Address, earlier: Any = None) -> Span:
        reached = self._follow(address)
        span = reached.entry.span if reached.entry else reached.node.span
        if not reached.rest:
            return span if address else span.first_line()
        if neighbour := self._neighbour(reached, address, earlier):
            return neighbour.span.file.at(neighbour.span.end)
        alias_of = reached.entry.value.alias_of if reached.entry else None
        return (alias_of.span if alias_of else span).first_line()

    def literal(self, address: Address) -> str | None:
        reached = self._follow(address)
        is_scalar = reached.node.shape is Shape.SCALAR and not reached.rest
        return (
            reached.node.span.text
            if is_scalar and _BARE.fullmatch(reached.node.span.text)
            else None
        )

    def spell(self, edits: Sequence[FieldEdit], earlier: Any = None) -> list[Splice] | None:
        splices = [splice for edit in edits for splice in self._spell(edit, earlier)]
        if self._achieves(splices, edits):
            return splices
        splices = self._one_by_one(edits, earlier) if len(edits) > 1 else []
        return splices if self._achieves(splices, edits) else None

    def _one_by_one(self, edits: Sequence[FieldEdit], earlier: Any) -> list[Splice]:
        """For edits that claim the same line or comma, each made in the text that the last left."""
        source = self
        for edit in edits:
            if not (document := source._edited(source._spell(edit, earlier))):
                return []
            source = YamlSource(document, self.prefix)
        return [rewriting(self.document.span, source.document.span.file.text)]

    def _follow(self, address: Address) -> _Reached:
        node, entry, steps = self.document.root, None, (*self.prefix, *address)
        for taken, step in enumerate(steps):
            found = node.find(step)
            if found is None:
                return _Reached(node, entry, steps[taken:])
            node, entry = found.value.resolved, found
        return _Reached(node, entry, ())

    def _neighbour(self, reached: _Reached, address: Address, earlier: Any) -> Entry | None:
        """The entry that a missing key belongs after: its old neighbour, or a list item's name."""
        present = {entry.key: entry for entry in reached.node.entries}
        old = dig(earlier, address[: len(address) - len(reached.rest)])
        if isinstance(old, dict) and reached.rest[0] in old:
            keys = list(old)
            before = reversed(keys[: keys.index(reached.rest[0])])
            return next((present[key] for key in before if key in present), None)
        is_item = reached.entry and reached.entry.parent.shape is Shape.LIST
        return present.get("name") if is_item else None

    def _spell(self, edit: FieldEdit, earlier: Any) -> list[Splice]:
        editor = Editor(self.document.root, self.document.is_json)
        reached = self._follow(edit.field.address)
        node, entry = reached.node, reached.entry
        if edit.action is Action.RENAME:
            return [Splice(entry.key_span, edit.value)] if entry and not reached.rest else []
        if edit.action is Action.REMOVE:
            return self._removal(editor, edit.field.address)
        if edit.action is Action.APPEND and node.shape is Shape.LIST and not reached.rest:
            return editor.append(node, edit.value)
        value: Any = [edit.value] if edit.action is Action.APPEND else edit.value
        for key in reversed(reached.rest):
            value = {str(key): value}
        if not (reached.rest and node.shape is Shape.MAP and node.entries):
            return editor.replace(entry, value) if entry else []
        ((key, value),) = value.items()
        after = self._neighbour(reached, edit.field.address, earlier)
        is_under_key = entry and entry.parent.shape is Shape.MAP and entry.value is node
        if entry and is_under_key and not after and not node.is_flow:
            return editor.insert_below(entry, key, value)
        return editor.insert(node, after, key, value)

    def _removal(self, editor: Editor, address: Address) -> list[Splice]:
        reached = self._follow(address)
        if reached.rest or reached.entry is None:
            return []
        holder = reached.entry.parent
        if len(holder.entries) == 1 and not holder.is_flow and len(address) > 1:
            # What is left would read as null, so the holder goes too.
            return self._removal(editor, address[:-1])
        return editor.remove(reached.entry)

    def _achieves(self, splices: list[Splice], edits: Sequence[FieldEdit]) -> bool:
        """Whether the edited text parses and says what was meant. Odd layouts can defeat it."""
        if not (splices and (edited := self._edited(splices))):
            return False
        before, after = dig(self.document.data, self.prefix), dig(edited.data, self.prefix)
        return all(is_achieved(edit, before, after) for edit in edits)

    def _edited(self, splices: list[Splice]) -> Document | None:
        document = self.document
        file = TextFile(self.path, spliced(document.span, splices))
        try:
            return load_documents(file, document.dialect)[document.index]
        except (Unreadable, IndexError):
            return None


def is_achieved(edit: FieldEdit, before: Any, after: Any) -> bool:
    address = edit.field.address
    if edit.action is Action.SET:
        return same_value(dig(after, address), edit.value)
    if edit.action is Action.APPEND:
        old = dig(before, address) or []
        return isinstance(old, list) and same_value(dig(after, address), [*old, edit.value])
    if isinstance(address[-1], str) and dig(after, address) is None:
        return True
    # An item goes with its last entry, and the next one then has its address.
    lists = (address[:size] for size, step in enumerate(address) if isinstance(step, int))
    return any(len(dig(after, holder) or ()) < len(dig(before, holder) or ()) for holder in lists)
